/* A program built against shorter structs. Each ends at a page that cannot be read or written. */
#include "older_nbor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(nbor_options) == 48 && sizeof(nbor_system) == 152 &&
                   sizeof(nbor_list) == 88 && sizeof(nbor_tree_request) == 16 &&
                   sizeof(nbor_tree) == 136,
               "the structs were not cut where they should be");

static void require(int condition, const char *text) {
    if (condition)
        return;
    (void)fprintf(stderr, "expected %s; last error: %s\n", text, nbor_last_error());
    exit(EXIT_FAILURE);
}

#define REQUIRE(condition) require(condition, #condition)

static void *before_guard_page(uint64_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - size, &size, sizeof size);
}

int main(void) {
    static const double x[3][3] = {{0.25, 0, 0}, {9.75, 0, 0}, {5, 0, 0}};
    static const double masses[3] = {1, 2, 4};
    nbor_options *options = before_guard_page(sizeof *options);
    nbor_system *system = before_guard_page(sizeof *system);
    nbor_list *list = before_guard_page(sizeof *list);
    nbor_tree_request *request = before_guard_page(sizeof *request);
    nbor_tree *tree = before_guard_page(sizeof *tree);
    options->cutoff = 1;
    system->count = 3;
    system->positions = x;
    system->periodic[0] = NBOR_PERIODIC;
    system->cell[0][0] = 10;
    request->masses = masses;

    nbor_context *context = NULL;
    REQUIRE(nbor_init(options, &context) == NBOR_OK);
    REQUIRE(nbor_autotune(context, system, options) == NBOR_OK);
    REQUIRE(nbor_build(context, system) == NBOR_OK);
    REQUIRE(nbor_get(context, NBOR_HOST, list) == NBOR_OK);
    REQUIRE(list->struct_size == sizeof *list && list->entries == 2);
    REQUIRE(list->neighbors[list->offsets[0]] == 1 && list->neighbors[list->offsets[1]] == 0);
    REQUIRE(nbor_build_tree(context, system, request) == NBOR_OK);
    REQUIRE(nbor_get_tree(context, NBOR_HOST, tree) == NBOR_OK);
    REQUIRE(tree->particles == 3 && tree->masses[0] == 7);
    nbor_free(context);
    return EXIT_SUCCESS;
}
