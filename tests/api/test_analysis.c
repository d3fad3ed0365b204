/* Counts, histograms and clusters, against the same sums over the oracle's full list. */
#include "verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef nbor_status Call(nbor_context *, const nbor_system *, nbor_analysis *);

/* The arrays of `analysis` are on the host. Returns `count` results. */
static const int64_t *analyze(Call *call, Run *run, const Scene *scene, nbor_analysis *analysis,
                              int64_t count) {
    const int32_t memory = run->storage.memory;
    nbor_analysis staged = *analysis;
    staged.struct_size = sizeof staged;
    staged.two_sets = scene->sources != NULL;
    staged.capacity = count;
    staged.results = put(run, memory, memset(scratch_bytes(8 * count), 0xFF, 8 * count), 8 * count);
    staged.types = put(run, memory, analysis->types, 4L * scene_size(scene));
    staged.source_types =
        put(run, memory, analysis->source_types, 4L * scene_size(scene_partners(scene)));
    OK(call(run->context, stage(run, scene), &staged));
    analysis->clusters = staged.clusters;
    return take(run, memory, staged.results, 8 * count);
}

static Entries full_list(const Run *run, const Scene *scene) {
    nbor_options options = run->options;
    options.pairs = NBOR_FULL;
    return oracle_entries(scene, &options);
}

static void expect_results(const int64_t *results, const int64_t *expected, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        if (results[k] != expected[k])
            FAIL("result %ld is %ld, not %ld", (long)k, (long)results[k], (long)expected[k]);
}

static void check_counts(Run *run, const Scene *scene, Entries entries) {
    const int64_t rows = run->options.ghost_rows ? scene_size(scene) : scene->count;
    int64_t *expected = SCRATCH(int64_t, rows);
    for (int64_t k = 0; k < entries.count; k++)
        expected[entries.items[k].i]++;
    expect_results(analyze(nbor_count_neighbors, run, scene, &(nbor_analysis){0}, rows), expected,
                   rows);
}

static void check_clusters(Run *run, const Scene *scene, Entries entries) {
    const int32_t count = scene_size(scene);
    int64_t *labels = SCRATCH(int64_t, count);
    for (int32_t i = 0; i < count; i++)
        labels[i] = i;
    for (bool changed = true; changed;) {
        changed = false;
        for (int64_t k = 0; k < entries.count; k++) {
            int64_t *p = labels + entries.items[k].i, *q = labels + entries.items[k].j;
            changed |= *p != *q;
            *p = *q = *p < *q ? *p : *q;
        }
    }
    int64_t clusters = 0;
    for (int32_t i = 0; i < count; i++)
        labels[i] = labels[i] == i ? run->options.index_base + clusters++ : labels[labels[i]];
    nbor_analysis analysis = {0};
    expect_results(analyze(nbor_find_clusters, run, scene, &analysis, count), labels, count);
    EXPECT_EQUAL(analysis.clusters, clusters);
}

static bool lists_at(double edge, const Entry *entry, const nbor_options *options) {
    const double d2 = dot(entry->vector, entry->vector);
    return edge > 0 && (options->inclusive ? d2 <= edge * edge : d2 < edge * edge);
}

static int32_t system_of(const Scene *scene, int32_t i) {
    int32_t system = 0;
    while (scene->system_count && scene_start(scene, system + 1) <= i)
        system++;
    return system;
}

static void check_histogram(Run *run, const Scene *scene, Entries entries, nbor_analysis analysis) {
    const int64_t types = analysis.type_count ? analysis.type_count : 1;
    const int64_t size =
        (scene->system_count ? scene->system_count : 1) * types * types * analysis.bins;
    const int32_t *source_types = scene->sources ? analysis.source_types : analysis.types;
    int64_t *expected = SCRATCH(int64_t, size);
    for (int64_t k = 0; k < entries.count; k++) {
        const Entry *entry = &entries.items[k];
        int64_t histogram = system_of(scene, entry->i) * types * types;
        if (analysis.types)
            histogram += (analysis.types[entry->i] - run->options.index_base) * types +
                         source_types[entry->j] - run->options.index_base;
        for (int64_t bin = 0; bin < analysis.bins; bin++)
            expected[histogram * analysis.bins + bin] +=
                lists_at(analysis.edges[bin + 1], entry, &run->options) &&
                !lists_at(analysis.edges[bin], entry, &run->options);
    }
    expect_results(analyze(nbor_histogram, run, scene, &analysis, size), expected, size);
}

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Some edges are even, some crowd together, and some lie within an ulp of a pair. */
static nbor_analysis random_edges(Random *random, double r, Entries entries) {
    const int32_t count = random_integer(random, 1, 40);
    double *edges = SCRATCH(double, count + 1);
    for (int32_t k = 0; k < count; k++) {
        const int kind = random_integer(random, 0, entries.count ? 3 : 1);
        const double pair =
            kind > 1 ? entries.items[random_integer(random, 0, (int32_t)entries.count - 1)].distance
                     : 0;
        const double choices[] = {r * k / count, r * random_magnitude(random, 1e-3, 1), pair,
                                  nextafter(pair, random_chance(random, 0.5) ? 0 : INFINITY)};
        edges[k] = fmin(choices[kind], r * (1 - 1e-9));
    }
    edges[count] = random_chance(random, 0.7) ? r : r / 2;
    qsort(edges, count + 1, sizeof *edges, compare_reals);
    int32_t bins = 0;
    for (int32_t k = 1; k <= count; k++)
        if (edges[k] > edges[bins])
            edges[++bins] = edges[k];
    if (bins == 0)
        edges[0] = 0, edges[++bins] = r;
    return (nbor_analysis){.edges = edges, .bins = bins};
}

static const int32_t *random_types(Random *random, int32_t count, int32_t types, int32_t base) {
    int32_t *values = SCRATCH(int32_t, count);
    for (int32_t i = 0; i < count; i++)
        values[i] = base + random_integer(random, 0, types - 1);
    return values;
}

static void check_all(Random *random, nbor_options options, const Scene *scene, double r) {
    Run *run = open_run(options);
    if (scene->sources)
        index_sources(run, scene->sources);
    const Entries entries = full_list(run, scene);
    nbor_analysis histogram = random_edges(random, r, entries);
    if (random_chance(random, 0.5)) {
        /* With so many types, neither a thread nor a warp has bins of its own. */
        const int32_t types =
            random_chance(random, 0.2) && !scene->system_count ? 60 : random_integer(random, 1, 3);
        histogram.type_count = types;
        histogram.types = random_types(random, scene_size(scene), types, options.index_base);
        if (scene->sources)
            histogram.source_types =
                random_types(random, scene_size(scene->sources), types, options.index_base);
    }
    check_histogram(run, scene, entries, histogram);
    check_counts(run, scene, entries);
    if (!scene->sources)
        check_clusters(run, scene, entries);
}

PROPERTY(ON_ALL, 50, every_rule_with_pairs_on_the_cutoff) {
    const double scale = random_magnitude(random, 0.01, 100);
    nbor_options options = random_options(random, scale);
    const double r = options.cutoff + options.skin;
    Scene scene = random_scene(random, scale, 120);
    if (random_chance(random, 0.5)) {
        disguise(random, &scene, scale);
        place_on_cutoff(random, &scene, &options);
    } else {
        add_any_cutoff_rule(random, &scene, &options);
        add_any_filters(random, &scene, &options);
    }
    const bool is_uniform = !scene.types && !scene.radii;
    check_all(random, options, &scene, is_uniform ? r : r / 1000);
}

PROPERTY(ON_ALL, 15, radii_batches_and_two_sets) {
    nbor_options options = random_options(random, 1);
    const double r = options.cutoff + options.skin;
    Scene scene =
        random_chance(random, 0.5) ? random_batch(random, 1, 6, 40) : random_scene(random, 1, 150);
    if (random_chance(random, 0.5))
        add_radii(random, &scene, &options,
                  random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_MAX));
    if (random_chance(random, 0.6))
        scene = split_into_sets(random, &scene);
    check_all(random, options, &scene, r);
}

PROPERTY(ON_ALL, 8, ghosts_are_counted_and_joined) {
    nbor_options options = random_options(random, 1);
    options.pairs = NBOR_FULL;
    options.ghost_rows = random_chance(random, 0.5);
    Scene scene = gas_scene(random, 120, 6);
    scene.count -= scene.ghost_count = 50;
    check_all(random, options, &scene, options.cutoff + options.skin);
}

/* Near the threshold of percolation, clusters are long and threads meet in them. */
TEST(ON_FAST, thousands_of_particles_on_several_threads) {
    const Scene scene = gas_scene(random, 3000, 16.4);
    check_all(random, (nbor_options){.cutoff = 1, .threads = 4}, &scene, 1);
}

TEST(ON_ALL, shells_of_a_lattice_on_the_edges) {
    const Scene scene = lattice_scene(1, 4, 1);
    const double edges[] = {0, 1, 1.5, 2};
    const int64_t expected[2][3] = {{0, 18, 8}, {6, 12, 14}};
    for (int32_t inclusive = 0; inclusive < 2; inclusive++) {
        Run *run = open_run((nbor_options){.cutoff = 2, .inclusive = inclusive});
        const int64_t *bins =
            analyze(nbor_histogram, run, &scene, &(nbor_analysis){.edges = edges, .bins = 3}, 3);
        for (int bin = 0; bin < 3; bin++)
            EXPECT_EQUAL(bins[bin], expected[inclusive][bin] * scene.count);
    }
}

/* The clump has more candidates than the first guess, after other rows have been counted. */
TEST(ON_FAST, a_search_that_starts_again_counts_each_pair_once) {
    Scene scene = gas_scene(random, 4000, 30);
    for (int32_t i = 0; i < 700; i++)
        for (int axis = 0; axis < 3; axis++)
            scene.x[i][axis] = 28 + scene.x[i][axis] / 60;
    Run *run = open_run((nbor_options){.cutoff = 1, .method = NBOR_TREE});
    const double edges[] = {0, 1};
    const int64_t *counts = analyze(nbor_count_neighbors, run, &scene, &(nbor_analysis){0}, 4000);
    int64_t entries = 0;
    for (int32_t i = 0; i < scene.count; i++)
        entries += counts[i];
    run = open_run(run->options);
    EXPECT(entries > 700L * 699);
    EXPECT_EQUAL(
        *analyze(nbor_histogram, run, &scene, &(nbor_analysis){.edges = edges, .bins = 1}, 1),
        entries);
}

TEST(ON_FAST, works_where_the_list_would_not_fit) {
    const Scene scene = lattice_scene(1, 10, 1);
    Run *run = open_run(
        (nbor_options){.cutoff = 4.9, .outputs = NBOR_SHIFTS, .threads = 1, .max_bytes = 2 << 20});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "max_bytes");
    const double edges[] = {0, 4.9};
    EXPECT_EQUAL(
        *analyze(nbor_histogram, run, &scene, &(nbor_analysis){.edges = edges, .bins = 1}, 1),
        484L * scene.count);
}

TEST(ON_ALL, lists_and_sums_take_turns_in_one_context) {
    const Scene scene = gas_scene(random, 100, 4), empty = scene_cube(4, 0, NULL);
    Scene points = gas_scene(random, 30, 4);
    points.sources = &scene;
    for (int32_t layout = NBOR_CSR; layout <= NBOR_TILES; layout += 3) {
        Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.1, .layout = layout}, &scene);
        check_clusters(run, &scene, full_list(run, &scene));
        expect_no_list(run);
        OK(nbor_shrink(run->context));
        nbor_cells cells = {.struct_size = sizeof cells};
        REFUSED(nbor_get_cells(run->context, NBOR_HOST, &cells), NBOR_NO_LIST, "no cells");
        EXPECT(check_update(run, &scene));
        check_clusters(run, &empty, (Entries){0});
        index_sources(run, &scene);
        check_counts(run, &points, full_list(run, &points));
        if (layout != NBOR_TILES)
            search_exact(run, &points);
        const int64_t index_builds = statistics_of(run).index_builds;
        check_counts(run, &points, full_list(run, &points));
        EXPECT_EQUAL(statistics_of(run).index_builds, index_builds);
    }
}

TEST(ON_ALL, edges_may_pass_the_cutoffs_of_types_even_if_those_are_equal) {
    Scene scene = gas_scene(random, 50, 4);
    scene.types = (int32_t[50]){0};
    Run *run = open_plain_run((nbor_options){.type_count = 1, .type_cutoffs = (double[]){1}});
    check_histogram(run, &scene, full_list(run, &scene),
                    (nbor_analysis){.edges = (double[]){0, 0.7, 2}, .bins = 2});
}

TEST(ON_ALL, bad_requests_are_named_and_write_nothing) {
    const Scene scene = gas_scene(random, 3, 4);
    Run *run = open_plain_run((nbor_options){.cutoff = 1});
    build_exact(run, &scene);
    const nbor_system *system = stage(run, &scene);
    int64_t results[8] = {-1};
    const double good[] = {0, 0.5, 1};
    const int32_t types[] = {0, 2, 1};
    const struct {
        nbor_analysis analysis;
        nbor_status status;
        const char *word;
    } cases[] = {
        {{.edges = good}, NBOR_INVALID_ARGUMENT, "bins"},
        {{.bins = 2}, NBOR_INVALID_ARGUMENT, "edges is NULL"},
        {{.edges = (double[]){0, 0.5, 0.5}, .bins = 2}, NBOR_INVALID_ARGUMENT, "index 2"},
        {{.edges = (double[]){-1, 0.5}, .bins = 1}, NBOR_INVALID_ARGUMENT, "index 0"},
        {{.edges = (double[]){0, NAN}, .bins = 1}, NBOR_INVALID_ARGUMENT, "nan"},
        {{.edges = (double[]){0, 1.5}, .bins = 1}, NBOR_INVALID_ARGUMENT, "options.cutoff"},
        {{.edges = good, .bins = 2, .type_count = 2}, NBOR_INVALID_ARGUMENT, "analysis.types"},
        {{.edges = good, .bins = 2, .types = types}, NBOR_INVALID_ARGUMENT, "type_count"},
        {{.edges = good, .bins = 2, .type_count = 3, .types = types}, NBOR_TOO_SMALL, "18"},
        {{.edges = good, .bins = 2, .type_count = 20000, .types = types},
         NBOR_LIMIT_EXCEEDED,
         "2^28"},
        {{.edges = good, .bins = 2, .two_sets = 1}, NBOR_NO_LIST, "nbor_build_index"},
        {{.edges = good, .bins = 2, .type_count = 2, .types = types},
         NBOR_INVALID_ARGUMENT,
         "particle 1 has type 2"}};
    for (int k = 0; k < LENGTH(cases); k++) {
        /* Only the last is found after the list has been given up. */
        list_of(run);
        nbor_analysis analysis = cases[k].analysis;
        analysis.struct_size = sizeof analysis;
        analysis.results = results;
        analysis.capacity = LENGTH(results);
        REFUSED(nbor_histogram(run->context, system, &analysis), cases[k].status, cases[k].word);
        EXPECT_EQUAL(results[0], -1);
    }
    nbor_analysis analysis = {.struct_size = sizeof analysis, .capacity = 3};
    INVALID(nbor_count_neighbors(run->context, system, &analysis), "results");
    analysis.results = results;
    analysis.two_sets = 1;
    INVALID(nbor_find_clusters(run->context, system, &analysis), "two_sets");
    analysis.two_sets = 0;
    scene.x[1][2] = NAN;
    INVALID(nbor_find_clusters(run->context, stage(run, &scene), &analysis), "particle 1");
    run = open_plain_run((nbor_options){.nearest = 2});
    INVALID(nbor_count_neighbors(run->context, system, &analysis), "nearest");
    EXPECT_EQUAL(results[0], -1);
}
