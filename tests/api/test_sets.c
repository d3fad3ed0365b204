/* Two point sets: nbor_build_index, then nbor_search. The sources' arrays are always overwritten
 * between the two. */
#include "verify.h"

#include <math.h>

static nbor_options search_options(Random *random, double r) {
    nbor_options options = random_options(random, r);
    options.pairs = NBOR_FULL;
    if (random_chance(random, 0.3))
        random_tuning(random, &options, r);
    return options;
}

static Scene gas_among(Random *random, const Scene *sources, int32_t count) {
    Scene points = gas_scene(random, count, sources->cell[0][0]);
    points.sources = sources;
    return points;
}

PROPERTY(ON_ALL, 60, every_rule_with_pairs_on_the_cutoff) {
    const double r = random_magnitude(random, 0.01, 100);
    Scene whole = random_scene(random, r, 200);
    nbor_options options = search_options(random, r);
    add_any_cutoff_rule(random, &whole, &options);
    if (whole.radii && random_chance(random, 0.3))
        spread_radii(random, &whole, 1000);
    /* Limits follow the largest r, which the split may give to neither set. */
    if (!whole.radii && !whole.types && random_chance(random, 0.5))
        disguise(random, &whole, r);
    place_on_cutoff(random, &whole, &options);
    Scene points = split_into_sets(random, &whole);
    Scene sources = *points.sources;
    points.sources = &sources;
    if (options.radius_rule == NBOR_RADIUS_OWN && random_chance(random, 0.5))
        sources.radii = NULL;
    check_scene(options, &points);
}

PROPERTY(ON_ALL, 30, bodies_exclusions_and_ghost_sources) {
    Scene whole = random_box(random, 1, 4);
    scatter(random, &whole, 60);
    nbor_options options = search_options(random, 1);
    options.outputs |= random_chance(random, 0.2) ? NBOR_IMAGES : 0;
    options.ghost_rows = random_chance(random, 0.3);
    add_any_cutoff_rule(random, &whole, &options);
    if (random_chance(random, 0.5))
        add_bodies(random, &whole);
    if (random_chance(random, 0.5))
        add_tags(random, &whole);
    Scene points = split_into_sets(random, &whole);
    Scene sources = *points.sources;
    points.sources = &sources;
    if (random_chance(random, 0.7))
        add_exclusions(random, &points, &options);
    if (random_chance(random, 0.3)) {
        sources.count -= sources.ghost_count = random_integer(random, 0, sources.count);
        sources.periodic[0] = NBOR_THROUGH_GHOSTS;
    }
    check_scene(options, &points);
}

TEST(ON_ALL, a_set_searched_with_itself_lists_each_particle_in_its_own_row) {
    const Scene sources = gas_scene(random, 100, 3);
    Scene points = sources;
    points.sources = &sources;
    nbor_options options = {.cutoff = 1, .outputs = NBOR_SHIFTS};
    const Entries entries = check_scene(options, &points);
    options.self_pairs = 1;
    expect_same(entries, check_scene(options, &sources));
}

PROPERTY(ON_ALL, 30, points_far_outside_the_sources) {
    Scene whole = random_box(random, 2, 8);
    scatter(random, &whole, 100);
    nbor_options options = search_options(random, 1);
    place_on_cutoff(random, &whole, &options);
    Scene points = split_into_sets(random, &whole);
    Run *run = built_run(options, &points);
    if (random_chance(random, 0.5))
        unwrap(random, &points, (int32_t)random_magnitude(random, 1, 1e6));
    for (int32_t i = 0; i < points.count; i += random_integer(random, 1, 3)) {
        Point step;
        random_vector(random, points.dimensions, random_magnitude(random, 0.5, 1e7), step);
        add_scaled(points.x[i], 1, step);
    }
    search_exact(run, &points);
}

/* Nothing among the sources tells that images, or cells this wide, will be needed. */
PROPERTY(ON_ALL, 12, later_points_need_images_or_a_longer_reach) {
    const Scene droplet = gas_scene(random, 80, 2);
    Scene sources = scene_cube(9, droplet.count, droplet.x);
    nbor_options options = search_options(random, 0.5);
    add_radii(random, &sources, &options, random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_OWN));
    Run *run = open_run(options);
    index_sources(run, &sources);
    for (int step = 0; step < 5; step++) {
        note("step %d", step);
        Scene points = gas_scene(random, 25, step % 2 ? 9 : 2);
        points.sources = &sources;
        points.radii = SCRATCH(double, points.count);
        for (int32_t i = 0; i < points.count; i++)
            points.radii[i] = random_uniform(random, 0.1, 0.3);
        points.radii[3] = step == 2 || step == 3 ? random_uniform(random, 2, 5) : 0.3;
        search_exact(run, &points);
    }
}

TEST(ON_ALL, like_searches_share_one_sort) {
    for (int32_t periodic = 0; periodic <= 1; periodic++) {
        Scene sources = gas_scene(random, 300, 5);
        sources.periodic[0] = sources.periodic[1] = sources.periodic[2] = periodic;
        Run *run = open_run((nbor_options){.cutoff = 1, .outputs = NBOR_VECTORS});
        index_sources(run, &sources);
        static const int32_t counts[] = {100, 7, 0, 400, 1};
        for (int k = 0; k < LENGTH(counts); k++) {
            note("periodic %d, %d points", periodic, counts[k]);
            const Scene points = gas_among(random, &sources, counts[k]);
            search_exact(run, &points);
            if (variant.kind != ON_REFERENCE)
                EXPECT_EQUAL(statistics_of(run).index_builds, 1);
        }
    }
}

TEST(ON_ALL, new_options_apply_to_the_same_sources) {
    const Scene sources = gas_scene(random, 100, 5);
    const Scene points = gas_among(random, &sources, 40);
    Run *run = built_run((nbor_options){.cutoff = 0.5}, &points);
    OK(nbor_set_cutoff(run->context, run->options.cutoff = 2, 0));
    search_exact(run, &points);
    run->options.method = run->options.method == NBOR_TREE ? NBOR_CELLS : NBOR_TREE;
    run->options.layout = NBOR_TRANSPOSED;
    run->options.outputs = NBOR_SHIFTS;
    apply_options(run);
    search_exact(run, &points);
}

TEST(ON_ALL, either_set_may_be_empty) {
    const Scene gas = gas_scene(random, 30, 3);
    const Scene empty = scene_cube(3, 0, NULL);
    for (int k = 0; k < 3; k++) {
        const Scene points = gas_among(random, k == 0 ? &gas : &empty, k == 1 ? 30 : 0);
        const nbor_options options = {.cutoff = 1, .layout = k + 1, .outputs = NBOR_SHIFTS};
        EXPECT_EQUAL(check_scene(options, &points).count, 0);
    }
}

TEST(ON_ALL, searches_and_builds_take_turns_in_one_context) {
    const Scene sources = gas_scene(random, 80, 4);
    const Scene points = gas_among(random, &sources, 80);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.3, .refits = 3}, &sources);
    build_exact(run, &points);
    nbor_cells cells = {.struct_size = sizeof cells};
    OK(nbor_get_cells(run->context, run->list_memory, &cells));
    EXPECT_EQUAL(cells.particles, sources.count);
    expect_exact(run, &points);
    search_exact(run, &points);

    Scene alone = points;
    alone.sources = NULL;
    EXPECT(is_stale(run, &sources));
    EXPECT(check_update(run, &alone));
    EXPECT(try_search(run, &points) != NBOR_OK);
    build_exact(run, &points);
}

TEST(ON_GPU, the_sets_may_lie_in_different_memories) {
    const int32_t backends[] = {variant.backend, NBOR_AUTO, NBOR_CPU};
    const Scene sources = gas_scene(random, 60, 3);
    const Scene points = gas_among(random, &sources, 20);
    for (int k = 0; k < 2 * LENGTH(backends); k++) {
        note("backend %d, sources in memory %d", backends[k / 2], k % 2);
        nbor_options options = for_variant((nbor_options){.cutoff = 1, .outputs = NBOR_VECTORS});
        options.backend = backends[k / 2];
        Run *run = open_run_as_given(options);
        run->storage.memory = k % 2;
        index_sources(run, &sources);
        for (run->storage.memory = 0; run->storage.memory <= 1; run->storage.memory++)
            search_exact(run, &points);
    }
}

TEST(ON_CPU, thread_count_changes_no_row) {
    const Scene sources = gas_scene(random, 12000, 22);
    const Scene points = gas_among(random, &sources, 12000);
    expect_order_independent_of_threads((nbor_options){.cutoff = 1}, &points);
}

TEST(ON_ALL, a_search_needs_sources_and_a_plain_full_list) {
    const Scene sources = gas_scene(random, 40, 3);
    const Scene points = gas_among(random, &sources, 10);
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.2, .pairs = NBOR_HALF});
    INVALID(try_build(run, &points), "NBOR_FULL");
    run->options.pairs = NBOR_FULL;
    run->options.trim = 1;
    apply_options(run);
    INVALID(try_build(run, &points), "trim");

    run = open_run((nbor_options){.cutoff = 1});
    REFUSED(try_search(run, &points), NBOR_NO_LIST, "nbor_build_index");
    index_sources(run, &sources);
    OK(try_build(run, &sources));
    REFUSED(try_search(run, &points), NBOR_NO_LIST, "nbor_build_index");
    index_sources(run, &sources);
    Scene bad = scene_clone(&sources);
    bad.x[17][0] = NAN;
    INVALID(nbor_build_index(run->context, stage(run, &bad)), "17", "nan");
    REFUSED(try_search(run, &points), NBOR_NO_LIST, "nbor_build_index");
    INVALID(nbor_search(NULL, stage(run, &points)), "context");
    INVALID(nbor_search(run->context, NULL), "points");
}

/* There is no list then, but the sources are still there. */
#define WITH_POINTS(assignment, status, ...)                                                       \
    do {                                                                                           \
        Scene bad = scene_clone(&points);                                                          \
        bad.assignment;                                                                            \
        note("%s", #assignment);                                                                   \
        REFUSED(try_search(run, &bad), status, __VA_ARGS__);                                       \
        expect_no_list(run);                                                                       \
        search_exact(run, &points);                                                                \
    } while (0)

TEST(ON_ALL, a_failed_search_keeps_the_sources) {
    Scene sources = gas_scene(random, 60, 3);
    Scene points = gas_among(random, &sources, 30);
    sources.radii = SCRATCH(double, sources.count);
    points.radii = SCRATCH(double, points.count);
    Run *run = open_run((nbor_options){.cutoff = 1,
                                       .radius_rule = NBOR_RADIUS_SUM,
                                       .index_base = 1,
                                       .outputs = NBOR_SHIFTS | NBOR_VECTORS,
                                       .threads = 1,
                                       .max_bytes = 2 << 20});
    index_sources(run, &sources);
    WITH_POINTS(x[22][1] = NAN, NBOR_INVALID_ARGUMENT, "23", "nan");
    WITH_POINTS(radii[22] = INFINITY, NBOR_INVALID_ARGUMENT, "23", "inf");
    WITH_POINTS(radii = NULL, NBOR_INVALID_ARGUMENT, "radii");
    WITH_POINTS(precision = NBOR_F32, NBOR_INVALID_ARGUMENT, "precision");
    WITH_POINTS(dimensions = 2, NBOR_INVALID_ARGUMENT, "dimensions");
    WITH_POINTS(count -= bad.ghost_count = 5, NBOR_INVALID_ARGUMENT, "ghost");
    WITH_POINTS(x[22][1] = 1e15, NBOR_LIMIT_EXCEEDED, "2^");
    WITH_POINTS(radii[22] = 20, NBOR_LIMIT_EXCEEDED, "max_bytes");
}
