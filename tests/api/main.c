#include "harness.h"
#include "run.h"

#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: %s [OPTION]...\n"
    "  --variant GLOB  reference, cpu-portable, cpu-sse4, cpu-avx2, cpu-avx512, cpu-neon,\n"
    "                  cuda, hip (default: all)\n"
    "  --method NAME   cells, tree or auto, for tests that name none (default: cells)\n"
    "  --test GLOB     run these tests, named as topic/test; may be repeated (default: all)\n"
    "  --exclude GLOB  leave these out; may be repeated\n"
    "  --scale X       multiply the number of cases of each property test (default: 1)\n"
    "  --seed N        other random cases (default: 0)\n"
    "  --case N        only this case of each test\n"
    "  --list          print the names of the tests\n"
    "NBOR_SHARED_DIR names the folder with nist/ and geometry-cases.json.\n"
    "The exit status is 0 if all passed, 77 if no chosen variant is present, and else 1.\n";

static const Variant variants[] = {
    {"reference", NBOR_REFERENCE, 0, ON_REFERENCE},
    {"cpu-portable", NBOR_CPU, NBOR_PORTABLE, ON_CPU},
    {"cpu-sse4", NBOR_CPU, NBOR_SSE4, ON_CPU},
    {"cpu-avx2", NBOR_CPU, NBOR_AVX2, ON_CPU},
    {"cpu-avx512", NBOR_CPU, NBOR_AVX512, ON_CPU},
    {"cpu-neon", NBOR_CPU, NBOR_NEON, ON_CPU},
    {"cuda", NBOR_CUDA, 0, ON_GPU},
    {"hip", NBOR_HIP, 0, ON_GPU},
};

/* By the value of nbor_options.method. */
static const char *const methods[] = {"auto", "cells", "tree"};

enum { MAX_GLOBS = 32, NAME_ROOM = 128, EXIT_SKIPPED = 77 };

typedef struct Globs {
    const char *items[MAX_GLOBS];
    int count;
} Globs;

static struct {
    Globs variants;
    Globs tests;
    Globs excluded;
    double scale;
    uint64_t seed;
    long only_case;
    bool list;
} settings = {.scale = 1, .only_case = -1};

static Test *first_test;
static size_t test_count;

static struct {
    const char *name;
    long index;
    Random storage;
    char note[256];
} current;

Variant variant;
int32_t suite_method = NBOR_CELLS;

void register_test(Test *test) {
    Test **end = &first_test;
    while (*end)
        end = &(*end)->next;
    *end = test;
    test_count++;
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n%s%srepeat with: --variant %s --method %s --test %s --seed %" PRIu64
                " --case %ld\n",
                current.note, current.note[0] ? "\n" : "", variant.name, methods[suite_method],
                current.name, settings.seed, current.index);
    _fail(file, line);
    abort();
}

void skip_because(const char *reason) {
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(current.note, sizeof current.note, format, arguments);
    va_end(arguments);
}

Random *storage_random(void) {
    return &current.storage;
}

/* "topic/test" for a test in test_topic.c. */
static const char *full_name(const Test *test, char name[NAME_ROOM]) {
    const char *slash = strrchr(test->file, '/');
    const char *topic = (slash ? slash + 1 : test->file) + strlen("test_");
    (void)snprintf(name, NAME_ROOM, "%.*s/%s", (int)strcspn(topic, "."), topic, test->name);
    return name;
}

static Random random_for_case(void) {
    Random random = {settings.seed};
    for (const char *letter = current.name; *letter; letter++)
        random.state = random_bits(&random) + (unsigned char)*letter;
    random.state = random_bits(&random) + (uint64_t)current.index;
    return (Random){random_bits(&random)};
}

static int release_case(void **state) {
    (void)state;
    close_runs();
    scratch_release();
    return 0;
}

static void run_cases(void **state) {
    const Test *test = *state;
    static char name[NAME_ROOM];
    current.name = full_name(test, name);
    const bool alone = settings.only_case >= 0;
    const long end = alone ? settings.only_case + 1 : lround(fmax(1, test->cases * settings.scale));
    for (current.index = alone ? settings.only_case : 0; current.index < end; current.index++) {
        Random random = random_for_case();
        current.storage.state = random_bits(&random);
        current.note[0] = '\0';
        test->body(&random);
        release_case(state);
    }
}

static bool matches(const Globs *globs, const char *name, bool if_none) {
    for (int k = 0; k < globs->count; k++)
        if (fnmatch(globs->items[k], name, 0) == 0)
            return true;
    return globs->count == 0 && if_none;
}

/* Returns whether all passed. */
static bool run_variant(void) {
    struct CMUnitTest chosen[test_count];
    char names[test_count][NAME_ROOM];
    size_t count = 0;
    for (Test *test = first_test; test; test = test->next) {
        const char *name = full_name(test, names[count]);
        if (!(test->kinds & variant.kind) || !matches(&settings.tests, name, true) ||
            matches(&settings.excluded, name, false))
            continue;
        chosen[count++] = (struct CMUnitTest){name, run_cases, NULL, release_case, test};
    }
    printf("variant %s: %zu tests\n", variant.name, count);
    return _cmocka_run_group_tests(variant.name, chosen, count, NULL, NULL) == 0;
}

static bool add_glob(Globs *globs, const char *glob) {
    if (globs->count == MAX_GLOBS)
        return false;
    globs->items[globs->count++] = glob;
    return true;
}

static bool choose_method(const char *name) {
    for (suite_method = 0; suite_method < LENGTH(methods); suite_method++)
        if (strcmp(name, methods[suite_method]) == 0)
            return true;
    return false;
}

static bool apply_option(int letter, const char *value) {
    char *end = NULL;
    switch (letter) {
    case 'v':
        return add_glob(&settings.variants, value);
    case 'm':
        return choose_method(value);
    case 't':
        return add_glob(&settings.tests, value);
    case 'x':
        return add_glob(&settings.excluded, value);
    case 'l':
        return settings.list = true;
    case 's':
        settings.scale = strtod(value, &end);
        break;
    case 'r':
        settings.seed = strtoull(value, &end, 10);
        break;
    case 'c':
        settings.only_case = strtol(value, &end, 10);
        break;
    default:
        return false;
    }
    return end != value && *end == '\0';
}

static bool parse_arguments(int argc, char **argv) {
    static const struct option options[] = {{"variant", required_argument, NULL, 'v'},
                                            {"test", required_argument, NULL, 't'},
                                            {"exclude", required_argument, NULL, 'x'},
                                            {"scale", required_argument, NULL, 's'},
                                            {"seed", required_argument, NULL, 'r'},
                                            {"case", required_argument, NULL, 'c'},
                                            {"method", required_argument, NULL, 'm'},
                                            {"list", no_argument, NULL, 'l'},
                                            {NULL, 0, NULL, 0}};
    for (int letter = 0; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (!apply_option(letter, optarg))
            return false;
    return optind == argc;
}

/* A misspelt name must not pass as a run of no tests. */
static bool globs_choose_something(void) {
    char name[NAME_ROOM];
    bool any_test = false;
    bool any_variant = false;
    for (const Test *test = first_test; test; test = test->next)
        any_test |= matches(&settings.tests, full_name(test, name), true);
    for (int k = 0; k < LENGTH(variants); k++)
        any_variant |= matches(&settings.variants, variants[k].name, true);
    return any_test && any_variant;
}

int main(int argc, char **argv) {
    if (!parse_arguments(argc, argv) || !globs_choose_something()) {
        (void)fprintf(stderr, usage, argv[0]);
        return EXIT_FAILURE;
    }
    if (settings.list) {
        char name[NAME_ROOM];
        for (const Test *test = first_test; test; test = test->next)
            puts(full_name(test, name));
        return EXIT_SUCCESS;
    }
    bool ran = false;
    bool passed = true;
    for (int k = 0; k < LENGTH(variants); k++) {
        variant = variants[k];
        if (!matches(&settings.variants, variant.name, true))
            continue;
        if (nbor_query_backend(variant.backend, NULL) != NBOR_OK ||
            (variant.instruction_set && nbor_query_instruction_set(variant.instruction_set))) {
            printf("variant %s: skipped: %s\n", variant.name, nbor_last_error());
            continue;
        }
        ran = true;
        passed &= run_variant();
    }
    if (!ran)
        return EXIT_SKIPPED;
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
