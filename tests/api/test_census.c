/* Rare types, large bodies and sparse rows, which the tree sets apart so that it can skip them. */
#include "verify.h"

#include <math.h>

/* Each type is far rarer than the one before, under a random numbering. Entries are off, short or
 * up to `longest`. */
static void add_skewed_types(Random *random, Scene *scene, nbor_options *options, double longest) {
    const int32_t count = random_integer(random, 2, random_chance(random, 0.8) ? 4 : 70);
    const int32_t *names = random_permutation(random, count);
    const double next = random_magnitude(random, 0.01, 0.95);
    const double off = random_uniform(random, 0, 0.9);
    double *table = SCRATCH(double, count *count);
    for (int32_t p = 0; p < count; p++)
        for (int32_t q = 0; q <= p; q++)
            table[names[p] * count + names[q]] = table[names[q] * count + names[p]] =
                random_chance(random, off) ? 0 : random_magnitude(random, 0.5, p > 0 ? longest : 1);
    scene->types = SCRATCH(int32_t, scene_size(scene));
    for (int32_t i = 0; i < scene_size(scene); i++) {
        int32_t rank = 0;
        while (rank + 1 < count && random_chance(random, next))
            rank++;
        scene->types[i] = names[rank];
    }
    options->type_count = count;
    options->type_cutoffs = table;
}

/* A few bodies, side by side or mixed, with free particles among them. */
static void add_large_bodies(Random *random, Scene *scene) {
    const int32_t bodies = random_integer(random, 1, 5);
    const bool mixed = random_chance(random, 0.4);
    const double free = random_magnitude(random, 1e-3, 0.3);
    scene->bodies = SCRATCH(int32_t, scene_size(scene));
    for (int32_t i = 0; i < scene_size(scene); i++)
        scene->bodies[i] = random_chance(random, free)
                               ? -random_integer(random, 1, 3)
                               : (mixed ? i : (int32_t)fabs(scene->x[i][0] / 2)) % bodies;
}

static Scene skewed_scene(Random *random, nbor_options *options, double longest) {
    Scene scene = random_box(random, 4, 9);
    scatter(random, &scene, random_integer(random, 100, scene.dimensions == 3 ? 500 : 300));
    options->method = NBOR_TREE;
    options->leaf_size = random_chance(random, 0.7) ? random_integer(random, 1, 24) : 0;
    const int32_t kind = random_integer(random, 0, 2);
    if (kind != 0)
        add_skewed_types(random, &scene, options, longest);
    if (kind != 1)
        add_large_bodies(random, &scene);
    return scene;
}

static void check_in_some_form(Random *random, nbor_options options, Scene scene) {
    const int32_t form = random_integer(random, 0, 3);
    if (form == 0 && options.pairs == NBOR_FULL) {
        bool *is_point = SCRATCH(bool, scene.count);
        for (int32_t i = 0; i < scene.count; i++)
            is_point[i] = random_chance(random, 0.05);
        const Scene sources = scene_select(&scene, is_point, false);
        Scene points = scene_select(&scene, is_point, true);
        points.sources = &sources;
        check_scene(options, &points);
        return;
    }
    if (form == 1) {
        add_tags(random, &scene);
        scene.count -= scene.ghost_count = random_integer(random, 0, scene.count);
    }
    options.refits = form == 2;
    Run *run = open_run(options);
    build_exact(run, &scene);
    if (form != 2)
        return;
    /* The refit keeps an order that was made for other types and bodies. */
    for (int32_t i = 0; i < scene.count; i += 3) {
        if (scene.types)
            scene.types[i] = random_integer(random, 0, options.type_count - 1);
        if (scene.bodies)
            scene.bodies[i] = random_integer(random, -1, 2);
    }
    build_exact(run, &scene);
}

PROPERTY(ON_FAST, 30, lists_with_rare_types_and_large_bodies) {
    nbor_options options = random_options(random, 1);
    const Scene scene = skewed_scene(random, &options, 4);
    check_in_some_form(random, options, scene);
}

PROPERTY(ON_FAST, 30, nearest_with_rare_types_and_large_bodies) {
    nbor_options options = {.nearest = random_integer(random, 1, 20),
                            .cutoff = random_magnitude(random, 0.5, 6),
                            .layout = random_integer(random, NBOR_ROWS, NBOR_TRANSPOSED),
                            .self_pairs = random_chance(random, 0.3),
                            .outputs = random_chance(random, 0.5) ? NBOR_SHIFTS : 0};
    Scene scene = skewed_scene(random, &options, 6);
    const int32_t sites = random_chance(random, 0.3) ? random_integer(random, 2, 12) : scene.count;
    for (int32_t k = 3 * sites; k < 3 * scene.count; k++)
        scene.x[k / 3][k % 3] = scene.x[k / 3 % sites][k % 3];
    check_in_some_form(random, options, scene);
}

/* The emulator is slow, so a GPU gets a smaller system. */
static Scene unit_gas(Random *random) {
    return variant.kind == ON_GPU ? gas_scene(random, 4096, 16) : gas_scene(random, 27000, 30);
}

static int32_t *all_but_every(const Scene *scene, int32_t step, int32_t most, int32_t rest) {
    int32_t *values = SCRATCH(int32_t, scene->count);
    for (int32_t i = 0; i < scene->count; i++)
        values[i] = i % step == step - 1 ? rest : most;
    return values;
}

static nbor_statistics statistics_for(nbor_options options, const Scene *scene) {
    nbor_options given = for_variant(options);
    given.method = options.method;
    Run *run = open_run_as_given(given);
    OK(try_build(run, scene));
    return statistics_of(run);
}

TEST(ON_FAST, a_rare_type_with_a_long_reach_costs_few_candidates_under_any_numbering) {
    Scene scene = unit_gas(random);
    const double reach = scene.cell[0][0] / 2;
    const int64_t plain =
        statistics_for((nbor_options){.cutoff = 1.5, .method = NBOR_TREE}, &scene).candidates;
    for (int32_t k = 0; k < 4; k++) {
        const int32_t rare = k % 2;
        double table[4] = {1.5, reach, reach, 1.5};
        table[3 * rare] = k < 2 ? 1.5 : 0;
        scene.types = all_but_every(&scene, scene.count / 2, 1 - rare, rare);
        const nbor_statistics typed =
            statistics_for((nbor_options){.type_count = 2, .type_cutoffs = table}, &scene);
        note("case %d: %ld candidates against %ld", k, typed.candidates, plain);
        EXPECT(typed.candidates < plain + plain / 5);
    }
}

TEST(ON_ALL, a_table_of_equal_entries_still_checks_and_keeps_the_types) {
    const double equal[4] = {1, 1, 1, 1};
    const double unequal[4] = {1, 0.5, 0.5, 0};
    Scene whole = gas_scene(random, 80, 3);
    whole.types = all_but_every(&whole, 3, 0, 1);
    Run *run = open_run((nbor_options){.type_count = 2, .type_cutoffs = equal});
    const Scene points = split_into_sets(random, &whole);
    build_exact(run, &points);
    run->options.type_cutoffs = unequal;
    apply_options(run);
    search_exact(run, &points);

    run->options.type_cutoffs = equal;
    apply_options(run);
    build_exact(run, &whole);
    whole.types[17] = 2;
    INVALID(try_build(run, &whole), "particle 17", "out of range");
    whole.types = NULL;
    INVALID(try_build(run, &whole), "system.types");
}

TEST(ON_FAST, one_body_within_the_cutoff_costs_few_candidates) {
    Scene scene = gas_scene(random, 16000, 30);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    scene.bodies = all_but_every(&scene, scene.count / 2, 7, -1);
    for (int32_t pairs = NBOR_FULL; pairs <= NBOR_HALF; pairs++) {
        const nbor_statistics found =
            statistics_for((nbor_options){.cutoff = 1000, .pairs = pairs}, &scene);
        note("method %d, %ld candidates", found.method, found.candidates);
        EXPECT_EQUAL(found.entries, (2 - pairs) * (2L * scene.count - 3));
        EXPECT(found.candidates < 100L * scene.count);
    }
}

TEST(ON_FAST, filtered_and_coincident_nearest_cost_few_candidates) {
    const Scene gas = variant.kind == ON_GPU ? gas_scene(random, 1000, 10) : unit_gas(random);
    const int32_t step = variant.kind == ON_GPU ? 50 : 1000;
    const double table[4] = {0, 100, 100, 100};
    const nbor_options options = {.nearest = 16, .cutoff = 100};
    const int64_t plain = statistics_for(options, &gas).candidates;
    for (int kind = 0; kind < 3; kind++) {
        Scene scene = scene_clone(&gas);
        nbor_options filtered = options;
        if (kind == 0) {
            scene.types = all_but_every(&scene, step, 0, 1);
            filtered.type_count = 2;
            filtered.type_cutoffs = table;
        }
        if (kind == 1)
            scene.bodies = all_but_every(&scene, step, 0, 1);
        for (int32_t k = 0; kind == 2 && k < 3 * scene.count; k++)
            scene.x[k / 3][k % 3] = gas.x[k / 3 / 500][k % 3];
        const nbor_statistics found = statistics_for(filtered, &scene);
        note("kind %d: %ld candidates against %ld", kind, found.candidates, plain);
        EXPECT_EQUAL(found.entries, 16L * scene.count);
        EXPECT(found.candidates < plain);
    }
}

TEST(ON_FAST, a_few_scattered_points_do_not_gather_what_lies_between_them) {
    const Scene sources = gas_scene(random, 27000, 30);
    Scene points = gas_scene(random, 10, 30);
    points.sources = &sources;
    for (int32_t method = NBOR_CELLS; method <= NBOR_TREE; method++) {
        Run *run = open_run((nbor_options){.cutoff = 2, .method = method});
        build_exact(run, &points);
        search_exact(run, &points);
        EXPECT_EQUAL(statistics_of(run).index_builds, 1);
        EXPECT(statistics_of(run).candidates < 3000);
    }
}
