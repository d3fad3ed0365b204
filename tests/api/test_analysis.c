/* Counts, histograms and clusters, against the same sums over the oracle's full list. */
#include "sums.h"
#include "verify.h"

#include <math.h>

static const nbor_analysis no_bins = {0};

static const int64_t *analyze(Run *run, const Scene *scene, SumKind kind, nbor_analysis request) {
    Sum sum = stage_sum(run, scene, kind, request);
    OK(try_sum(run, &sum));
    return results_of(run, &sum);
}

static void check_sum(Run *run, const Scene *scene, SumKind kind, nbor_analysis request,
                      Entries entries) {
    Sum sum = stage_sum(run, scene, kind, request);
    OK(try_sum(run, &sum));
    expect_sum(run, &sum, entries);
}

static Entries full_list(const Run *run, const Scene *scene) {
    nbor_options options = run->options;
    options.pairs = NBOR_FULL;
    return oracle_entries(scene, &options);
}

static void check_all(Random *random, nbor_options options, const Scene *scene, double r) {
    Run *run = open_run(options);
    if (scene->sources)
        index_sources(run, scene->sources);
    const Entries entries = full_list(run, scene);
    check_sum(run, scene, HISTOGRAM,
              random_histogram(random, scene, options.index_base, r, entries), entries);
    check_sum(run, scene, COUNTS, no_bins, entries);
    if (!scene->sources)
        check_sum(run, scene, CLUSTERS, no_bins, entries);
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
            analyze(run, &scene, HISTOGRAM, (nbor_analysis){.edges = edges, .bins = 3});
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
    const int64_t *counts = analyze(run, &scene, COUNTS, no_bins);
    int64_t entries = 0;
    for (int32_t i = 0; i < scene.count; i++)
        entries += counts[i];
    run = open_run(run->options);
    EXPECT(entries > 700L * 699);
    EXPECT_EQUAL(*analyze(run, &scene, HISTOGRAM, (nbor_analysis){.edges = edges, .bins = 1}),
                 entries);
}

TEST(ON_FAST, works_where_the_list_would_not_fit) {
    const Scene scene = lattice_scene(1, 10, 1);
    Run *run = open_run(
        (nbor_options){.cutoff = 4.9, .outputs = NBOR_SHIFTS, .threads = 1, .max_bytes = 2 << 20});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "max_bytes");
    const double edges[] = {0, 4.9};
    EXPECT_EQUAL(*analyze(run, &scene, HISTOGRAM, (nbor_analysis){.edges = edges, .bins = 1}),
                 484L * scene.count);
}

TEST(ON_ALL, lists_and_sums_take_turns_in_one_context) {
    const Scene scene = gas_scene(random, 100, 4), empty = scene_cube(4, 0, NULL);
    Scene points = gas_scene(random, 30, 4);
    points.sources = &scene;
    for (int32_t layout = NBOR_CSR; layout <= NBOR_TILES; layout += 3) {
        Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.1, .layout = layout}, &scene);
        check_sum(run, &scene, CLUSTERS, no_bins, full_list(run, &scene));
        expect_no_list(run);
        OK(nbor_shrink(run->context));
        nbor_cells cells = {.struct_size = sizeof cells};
        REFUSED(nbor_get_cells(run->context, NBOR_HOST, &cells), NBOR_NO_LIST, "no cells");
        EXPECT(check_update(run, &scene));
        check_sum(run, &empty, CLUSTERS, no_bins, (Entries){0});
        index_sources(run, &scene);
        check_sum(run, &points, COUNTS, no_bins, full_list(run, &points));
        if (layout != NBOR_TILES)
            search_exact(run, &points);
        const int64_t index_builds = statistics_of(run).index_builds;
        check_sum(run, &points, COUNTS, no_bins, full_list(run, &points));
        EXPECT_EQUAL(statistics_of(run).index_builds, index_builds);
    }
}

/* The search finds the index ready, but not the table, which holds an earlier cell's vectors. */
TEST(ON_ALL, a_search_after_a_sum_has_its_image_vectors) {
    const Scene earlier = gas_scene(random, 30, 2), sources = gas_scene(random, 30, 3);
    Scene points = gas_scene(random, 30, 3);
    points.sources = &sources;
    Run *run = built_run((nbor_options){.cutoff = 1, .outputs = NBOR_IMAGES}, &earlier);
    index_sources(run, &sources);
    analyze(run, &points, COUNTS, no_bins);
    search_exact(run, &points);
}

TEST(ON_ALL, edges_may_pass_the_cutoffs_of_types_even_if_those_are_equal) {
    Scene scene = gas_scene(random, 50, 4);
    scene.types = (int32_t[50]){0};
    Run *run = open_plain_run((nbor_options){.type_count = 1, .type_cutoffs = (double[]){1}});
    check_sum(run, &scene, HISTOGRAM, (nbor_analysis){.edges = (double[]){0, 0.7, 2}, .bins = 2},
              full_list(run, &scene));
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
