/* Cutoffs by type and by radius, bodies, and exclusions. */
#include "verify.h"

#include <math.h>

typedef struct Problem {
    Scene scene;
    nbor_options options;
    double r;
} Problem;

static Problem random_problem(Random *random) {
    Problem problem = {.r = random_magnitude(random, 1e-3, 1e3)};
    problem.options = random_options(random, problem.r);
    if (random_chance(random, 0.3))
        random_tuning(random, &problem.options, problem.r);
    problem.scene = random_scene(random, problem.r, 150);
    return problem;
}

static void check_near_the_cutoffs(Random *random, Problem *problem) {
    if (random_chance(random, 0.5))
        disguise(random, &problem->scene, problem->r);
    place_on_cutoff(random, &problem->scene, &problem->options);
    check_scene(problem->options, &problem->scene);
}

PROPERTY(ON_ALL, 50, cutoffs_by_type) {
    Problem problem = random_problem(random);
    add_types(random, &problem.scene, &problem.options);
    check_near_the_cutoffs(random, &problem);
}

PROPERTY(ON_ALL, 90, cutoffs_by_radius) {
    Problem problem = random_problem(random);
    add_radii(random, &problem.scene, &problem.options,
              random_integer(random, NBOR_RADIUS_SUM, NBOR_RADIUS_OWN));
    check_near_the_cutoffs(random, &problem);
}

/* r is what is left of large terms that cancel, and carries their rounding. */
PROPERTY(ON_ALL, 20, radii_that_cancel_most_of_the_cutoff) {
    Problem problem = random_problem(random);
    add_radii(random, &problem.scene, &problem.options, NBOR_RADIUS_SUM);
    const double offset = random_magnitude(random, 1e8, 0x1p38) * problem.r;
    problem.options.cutoff += 2 * offset;
    for (int32_t i = 0; i < problem.scene.count; i++)
        problem.scene.radii[i] -= i % 16 == 15 ? 1e200 : offset;
    check_near_the_cutoffs(random, &problem);
}

PROPERTY(ON_ALL, 25, bodies) {
    Problem problem = random_problem(random);
    add_bodies(random, &problem.scene);
    check_near_the_cutoffs(random, &problem);
}

/* Far from the origin, rounding would make two images equally near. */
PROPERTY(ON_ALL, 90, exclusions_mixed_with_all_other_rules) {
    Problem problem = random_problem(random);
    Scene *scene = &problem.scene;
    scene->precision = NBOR_F64;
    jiggle(random, scene, 0.01 * problem.r);
    if (random_chance(random, 0.3))
        unwrap(random, scene, 3);
    if (random_chance(random, 0.3))
        unreduce_cell(random, scene);
    add_any_cutoff_rule(random, scene, &problem.options);
    if (random_chance(random, 0.2))
        add_bodies(random, scene);
    if (random_chance(random, 0.6))
        add_tags(random, scene);
    add_exclusions(random, scene, &problem.options);
    check_scene(problem.options, scene);
}

/* From about a thousand particles on, the plan samples the density and threads share the work. */
PROPERTY(ON_FAST, 4, larger_systems_with_any_rules) {
    Scene scene = random_box(random, 3, 40);
    while (scene.dimensions != 3)
        scene = random_box(random, 3, 40);
    scatter(random, &scene, random_integer(random, 1100, 2200));
    const int32_t clumped = random_chance(random, 0.5) ? 0 : 200;
    for (int32_t i = 0; i < clumped; i++)
        random_vector(random, 3, random_uniform(random, 0, 2), scene.x[5L * i]);
    nbor_options options = random_options(random, 1);
    if (random_chance(random, 0.3))
        random_tuning(random, &options, 1);
    add_any_cutoff_rule(random, &scene, &options);
    place_on_cutoff(random, &scene, &options);
    add_tags(random, &scene);
    if (random_chance(random, 0.3))
        add_exclusions(random, &scene, &options);
    else
        disguise(random, &scene, 1);
    if (random_chance(random, 0.3))
        scene.count -= scene.ghost_count = scene.count / 2;
    check_scene(options, &scene);
}

/* In these cells rounding the fractional coordinates often gives an image that is not nearest. */
PROPERTY(ON_ALL, 30, exclusions_in_small_skewed_cells) {
    Scene scene = random_box(random, 0.4, 1.8);
    scatter(random, &scene, 12);
    unreduce_cell(random, &scene);
    nbor_options options = random_options(random, 1);
    add_exclusions(random, &scene, &options);
    check_scene(options, &scene);
}

static int64_t count_with_radii(nbor_options options, double first, double second) {
    Scene scene = scene_cube(0, 2, (Point[]){{0, 0, 0}, {0, 3, 0}});
    scene.radii = (double[]){first, second};
    return check_scene(options, &scene).count;
}

TEST(ON_ALL, radius_rules_on_one_pair) {
    nbor_options options = {.radius_rule = NBOR_RADIUS_SUM};
    EXPECT_EQUAL(count_with_radii(options, 1, 2), 0);
    EXPECT_EQUAL(count_with_radii(options, 1, 2.001), 2);
    options.cutoff = 3.5;
    EXPECT_EQUAL(count_with_radii(options, -0.25, -0.25), 0);
    EXPECT_EQUAL(count_with_radii(options, -0.25, -0.125), 2);
    options = (nbor_options){.radius_rule = NBOR_RADIUS_MAX};
    EXPECT_EQUAL(count_with_radii(options, 2, 3), 0);
    EXPECT_EQUAL(count_with_radii(options, 0, 3.001), 2);
    options.radius_scale = 2;
    EXPECT_EQUAL(count_with_radii(options, 1.6, 0.1), 2);
    options.radius_rule = NBOR_RADIUS_OWN;
    EXPECT_EQUAL(count_with_radii(options, 1.6, 0.1), 1);
    options.skin = 2.9;
    EXPECT_EQUAL(count_with_radii(options, 1.6, 0.1), 2);
}

TEST(ON_ALL, a_negative_r_lists_nothing_though_its_square_is_large) {
    Scene scene = scene_cube(0, 3, (Point[]){{0, 0, 0}, {1, 0, 0}, {20, 0, 0}});
    scene.radii = (double[]){-3, -3, 4};
    const nbor_options options = {.radius_rule = NBOR_RADIUS_SUM, .cutoff = 1, .self_pairs = 1};
    EXPECT_EQUAL(check_scene(options, &scene).count, 1);
}

TEST(ON_ALL, the_skin_does_not_switch_a_pair_of_types_on) {
    Scene scene = scene_cube(0, 4, NULL);
    scene.types = (int32_t[]){0, 0, 1, 1};
    const nbor_options options = {
        .skin = 2, .inclusive = 1, .type_count = 2, .type_cutoffs = (double[]){1, 0, 0, -0.5}};
    EXPECT_EQUAL(check_scene(options, &scene).count, 2);
}

TEST(ON_ALL, the_table_of_cutoffs_is_copied) {
    Scene scene = gas_scene(random, 50, 3);
    nbor_options options = {.cutoff = 1};
    add_types(random, &scene, &options);
    const int64_t count = (int64_t)options.type_count * options.type_count;
    double *table = scratch_copy(options.type_cutoffs, 8 * count);
    const double *kept = options.type_cutoffs;
    options.type_cutoffs = table;
    Run *run = open_run(options);
    for (int64_t k = 0; k < count; k++)
        table[k] = NAN;
    run->options.type_cutoffs = kept;
    build_exact(run, &scene);
}

TEST(ON_ALL, one_giant_among_grains) {
    Scene scene = gas_scene(random, 300, 12);
    scene.radii = SCRATCH(double, scene.count);
    for (int32_t i = 0; i < scene.count; i++)
        scene.radii[i] = i == 150 ? 5 : 0.4;
    check_scene((nbor_options){.radius_rule = NBOR_RADIUS_SUM, .pairs = NBOR_HALF}, &scene);
}

TEST(ON_ALL, a_body_excludes_all_images_and_a_negative_one_none) {
    Scene scene = scene_cube(1, 2, (Point[]){{0, 0, 0}, {0.25, 0, 0}});
    const nbor_options options = {.cutoff = 1.01};
    scene.bodies = (int32_t[]){0, 0};
    EXPECT_EQUAL(check_scene(options, &scene).count, 0);
    scene.bodies = (int32_t[]){-1, -1};
    EXPECT_EQUAL(check_scene(options, &scene).count, 16);
    scene.bodies = (int32_t[]){INT32_MAX, INT32_MIN};
    EXPECT_EQUAL(check_scene(options, &scene).count, 10);
}

TEST(ON_ALL, each_action_in_each_storage_form) {
    Scene chain = scene_cube(0, 5, NULL);
    for (int32_t i = 0; i < chain.count; i++)
        for (int32_t level = 1; level <= 3 && i + level < chain.count; level++)
            scene_exclude(&chain, i, i + level, level);
    for (int form = 0; form < 4; form++) {
        Run *run =
            open_run((nbor_options){.cutoff = 1,
                                    .sorted = 1,
                                    .index_base = 1,
                                    .exclusion_actions = {NBOR_MOVE_TO_END, NBOR_DROP, NBOR_MARK}});
        run->storage.exclusion_rows = form & 1;
        run->storage.narrow_tags = form & 2;
        build_exact(run, &chain);
        const nbor_list list = copy_to_host(run, list_of(run));
        const int32_t *row = list.neighbors + list.offsets[0];
        EXPECT(list.counts[0] == 2 && list.total_counts[0] == 3);
        EXPECT((uint32_t)row[0] == (4U | 3U << 30) && row[1] == 5 && row[2] == 2);
    }
}

TEST(ON_ALL, only_the_nearest_image_is_excluded) {
    Scene scene = scene_cube(2, 2, (Point[]){{0.1, 0, 0}, {7.3, 0, 0}});
    scene_exclude(&scene, 0, 1, 1);
    const nbor_options options = {
        .cutoff = 1.5, .pairs = NBOR_HALF_BY_INDEX, .outputs = NBOR_SHIFTS};
    const Entries entries = check_scene(options, &scene);
    EXPECT_EQUAL(entries.count, 1);
    EXPECT_EQUAL(entries.items[0].shift[0], -3);
}

/* Whichever images count as nearest, a force loop needs both rows to agree on them. */
TEST(ON_ALL, equally_near_images_are_treated_alike_in_both_rows) {
    Scene scene = lattice_scene(4, 1, 2);
    for (int32_t j = 1; j < scene.count; j++)
        scene_exclude(&scene, 0, j, 1);
    Run *run = open_run((nbor_options){.cutoff = 1.5, .outputs = NBOR_SHIFTS});
    OK(try_build(run, &scene));
    const Entries entries = listed(run, &scene);
    EXPECT(entries.count <= 48 - 6);
    for (int64_t k = 0; k < entries.count; k++) {
        Entry mirror = entry_mirror(entries.items[k]);
        expect_within((Entries){&mirror, 1, 1}, entries, "no mirror");
    }
}

TEST(ON_ALL, exclusion_rows_longer_than_a_wave) {
    Scene scene = scene_cube(0, 100, NULL);
    jiggle(random, &scene, 0.4);
    add_tags(random, &scene);
    for (int32_t j = 1; j <= MAX_EXCLUSIONS; j++)
        scene_exclude(&scene, 0, j, 1 + j % 3);
    nbor_options options = {.cutoff = 1, .exclusion_actions = {NBOR_MARK, NBOR_MOVE_TO_END}};
    for (options.pairs = NBOR_FULL; options.pairs <= NBOR_HALF_BY_INDEX; options.pairs++)
        check_scene(options, &scene);
}

/* Which of the two rows meets the pair differs between backends, so either must notice. */
TEST(ON_ALL, one_sided_exclusions_are_refused_in_a_half_list) {
    for (int32_t silent = 0; silent < 2; silent++) {
        Scene scene = scene_cube(0, 2, (Point[]){{0, 0, 0}, {0.5, 0, 0}});
        scene_exclude(&scene, 0, 1, 1);
        scene.exclusions[silent].count = 0;
        INVALID(try_build(open_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF}), &scene),
                "exclu");
    }
}
