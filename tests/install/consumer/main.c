/* Uses nbor as an outside C99 program does. Its argument is the version to expect. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nbor.h>

static void expect(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "expected %s (last error: %s)\n", what, nbor_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    expect(argc == 2 && strcmp(argv[1], nbor_version()) == 0, "the version given");

    /* A body-centered cubic cell: 8 neighbors at 0.87 and 6 at 1. */
    double x[2][3] = {{0, 0, 0}, {0.5, 0.5, 0.5}};
    const nbor_options options = {.struct_size = sizeof options, .cutoff = 1.1};
    const nbor_system system = {.struct_size = sizeof system,
                                .count = 2,
                                .positions = x,
                                .cell = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                .periodic = {1, 1, 1}};
    nbor_list list = {.struct_size = sizeof list};
    nbor_context *context = NULL;
    expect(!nbor_init(&options, &context) && !nbor_build(context, &system) &&
               !nbor_get(context, NBOR_HOST, &list),
           "a list");
    expect(list.rows == 2 && list.counts[0] == 14 && list.counts[1] == 14, "14 neighbors each");

    /* Both of these fail if -ffast-math has reached the library. */
    x[1][1] = NAN;
    expect(nbor_build(context, &system) == NBOR_INVALID_ARGUMENT, "NaN to be refused");
    const volatile double smallest = DBL_MIN;
    expect(smallest / 2 > 0, "subnormal numbers to survive");

    nbor_free(context);
    return EXIT_SUCCESS;
}
