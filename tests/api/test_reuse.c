/* What nbor_check and nbor_update decide, case by case. */
#include "verify.h"

#include <math.h>

static const nbor_options plain = {
    .cutoff = 1, .skin = 0.2, .outputs = NBOR_SHIFTS | NBOR_VECTORS | NBOR_DISTANCES};

static Scene pair_just_out_of_reach(void) {
    return scene_cube(10, 2, (Point[]){{9.5, 5, 5}, {0.701, 5, 5}});
}

TEST(ON_ALL, two_particles_approaching_head_on) {
    Scene scene = pair_just_out_of_reach();
    Run *run = built_run(plain, &scene);
    for (int step = 1; step <= 3; step++) {
        scene.x[0][0] += 0.049;
        scene.x[1][0] -= 0.049;
        EXPECT_EQUAL(check_update(run, &scene), step == 3);
    }
    EXPECT_EQUAL(list_of(run).entries, 2);
}

TEST(ON_ALL, one_particle_may_use_the_whole_skin_unless_other_ranks_exist) {
    for (int hint = 0; hint < 4; hint++) {
        Scene scene = pair_just_out_of_reach();
        scene.subdomain = hint == 1;
        scene.periodic[2] = hint == 2 ? NBOR_THROUGH_GHOSTS : NBOR_PERIODIC;
        scene.count -= scene.ghost_count = hint == 3;
        Run *run = built_run(plain, &scene);
        scene.x[1][0] -= 0.099;
        EXPECT(!is_stale(run, &scene));
        scene.x[1][0] -= 0.099;
        EXPECT_EQUAL(is_stale(run, &scene), hint != 0);
        scene.x[1][0] -= 0.004;
        EXPECT(is_stale(run, &scene));
    }
}

/* How far the only particle of a subdomain may move once the cell has shrunk by `scale`. */
static double allowed_move(int32_t radius_rule, double radius, double scale) {
    Scene scene = scene_cube(10, 1, (Point[]){{0, 0, 0}});
    scene.subdomain = 1;
    scene.radii = &radius;
    Run *run = built_run((nbor_options){.radius_rule = radius_rule, .skin = 0.3}, &scene);
    scene.cell[0][0] *= scale;
    double move = 0;
    while (!is_stale(run, &scene)) {
        move = scene.x[0][0];
        scene.x[0][0] += 0.005;
    }
    return move;
}

/* They start just out of reach, so neither rank holds the other's particle or knows its radius. */
TEST(ON_ALL, a_large_and_a_small_particle_on_two_ranks_of_a_shrinking_box) {
    for (int32_t rule = NBOR_RADIUS_MAX; rule <= NBOR_RADIUS_OWN; rule++) {
        const double large = allowed_move(rule, 1, 0.95), small = allowed_move(rule, 0.1, 0.95);
        EXPECT(large > 0.05 && small > 0.05);
        EXPECT(0.95 * 1.3 - large - small >= 1);
    }
}

TEST(ON_ALL, a_jump_along_an_axis_through_ghosts_is_motion) {
    Scene scene = pair_just_out_of_reach();
    scene.periodic[0] = NBOR_THROUGH_GHOSTS;
    scene.x[1][0] = 0.2;
    Run *run = built_run(plain, &scene);
    scene.x[1][0] += 10;
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 2);
}

TEST(ON_ALL, a_box_that_shrinks_by_more_than_the_skin_under_still_particles) {
    Scene scene = pair_just_out_of_reach();
    Run *run = built_run(plain, &scene);
    scene.cell[0][0] -= 0.21;
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 2);
}

TEST(ON_ALL, a_change_of_tilt_alone) {
    Scene scene = scene_cube(10, 2, (Point[]){{5, 9.8, 5}, {3.85, 0.2, 5}});
    Run *run = built_run(plain, &scene);
    EXPECT_EQUAL(list_of(run).entries, 0);
    scene.cell[1][0] = 0.3;
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 2);
}

/* The edges hardly change in length, so only the whole deformation shows the squeeze. */
TEST(ON_ALL, shear_that_keeps_the_edge_lengths) {
    Scene scene = scene_cube(10, 2, (Point[]){{5, 5, 5}, {5.85, 4.15, 5}});
    Run *run = built_run(plain, &scene);
    const double keep = sqrt(1 - 0.2 * 0.2);
    scene_transform(&scene, (double[3][3]){{keep, 0.2, 0}, {0.2, keep, 0}, {0, 0, 1}});
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 2);
}

/* In a large box these move particles by far more than the skin. */
TEST(ON_ALL, affine_motion_within_the_bound_forces_no_build) {
    double matrices[][3][3] = {{{0.84, 0, 0}, {0, 0.84, 0}, {0, 0, 0.84}},
                               {{2, 0, 0}, {0, 1, 0}, {0, 0, 3}},
                               {{1, 0, 0}, {0.3, 1, 0}, {0, 0, 1}},
                               {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}};
    const Scene start = gas_scene(random, 150, 6);
    Run *run = built_run(plain, &start);
    for (int k = 0; k < LENGTH(matrices); k++) {
        Scene scene = scene_clone(&start);
        scene_transform(&scene, matrices[k]);
        EXPECT(!check_update(run, &scene));
    }
}

/* As when LAMMPS flips a sheared box: the lattice stays, and every shift changes its meaning. */
TEST(ON_ALL, a_flip_of_the_cell) {
    Scene scene = gas_scene(random, 60, 4);
    scene.cell[1][0] = 2;
    Run *run = built_run(plain, &scene);
    scene.cell[1][0] = -2;
    check_update(run, &scene);
}

TEST(ON_ALL, other_counts_axes_and_precision_are_noticed) {
    const Scene start = gas_scene(random, 60, 4);
    Run *run = open_run(plain);
    EXPECT(check_update(run, &start));
    for (int change = 0; change < 5; change++) {
        note("change %d", change);
        Scene scene = scene_clone(&start);
        scene.count -= change < 2;
        scene.ghost_count = change == 1;
        scene.periodic[0] = change != 2;
        if (change == 3) {
            scene.dimensions = 2;
            scene_transform(&scene, (double[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 0}});
        }
        scene.precision = change == 4 ? NBOR_F32 : NBOR_F64;
        scene_round(&scene);
        EXPECT(check_update(run, &scene) || change == 4);
        check_update(run, &start);
    }
}

TEST(ON_ALL, growth_of_radii_is_charged_against_the_skin) {
    Scene scene = pair_just_out_of_reach();
    scene.radii = (double[]){0.5, 0.5};
    Run *run = built_run((nbor_options){.radius_rule = NBOR_RADIUS_SUM, .skin = 0.2}, &scene);
    scene.radii = (double[]){0.25, 0.5};
    EXPECT(!check_update(run, &scene));
    scene.radii = (double[]){0.5625, 0.5625};
    EXPECT(!check_update(run, &scene));
    scene.x[1][0] -= 0.08;
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 2);
}

TEST(ON_ALL, growth_of_radii_is_scaled) {
    for (int32_t rule = NBOR_RADIUS_MAX; rule <= NBOR_RADIUS_OWN; rule++) {
        Scene scene = pair_just_out_of_reach();
        scene.radii = (double[]){0.25, 0.25};
        Run *run =
            built_run((nbor_options){.radius_rule = rule, .radius_scale = 4, .skin = 0.2}, &scene);
        scene.radii[1] = 0.28125;
        EXPECT(!check_update(run, &scene));
        scene.radii[1] = 0.3125;
        EXPECT(check_update(run, &scene));
    }
}

/* Here one particle is both ends of the pair, so its growth counts twice. */
TEST(ON_ALL, a_particle_that_grows_into_its_own_image) {
    Scene scene = scene_cube(1.25, 1, NULL);
    scene.radii = (double[]){0.5};
    Run *run = built_run((nbor_options){.radius_rule = NBOR_RADIUS_SUM, .skin = 0.2}, &scene);
    scene.radii = (double[]){0.65625};
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 6);
}

TEST(ON_ALL, without_a_skin_any_motion_is_noticed) {
    Scene scene = scene_cube(10, 2, (Point[]){{1, 1, 1}, {2, 1, 1}});
    Run *run = built_run((nbor_options){.cutoff = 1}, &scene);
    scene.x[1][0] = nextafter(2, 0);
    EXPECT(check_update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 2);
}

TEST(ON_ALL, a_check_changes_nothing) {
    const Scene start = gas_scene(random, 60, 4);
    Run *run = built_run(plain, &start);
    const Entries before = in_list_order(run);
    const nbor_list view = list_of(run);
    for (int step = 0; step < 2; step++) {
        Scene scene = scene_clone(&start);
        jiggle(random, &scene, step ? 1 : 0.05);
        unwrap(random, &scene, 2);
        EXPECT_EQUAL(is_stale(run, &scene), step);
        expect_oracle(read_list(run, view, &run->options, &start), &run->options, &start);
        expect_same_order(in_list_order(run), before);
    }
    EXPECT(!check_update(run, &start));
    EXPECT_EQUAL(statistics_of(run).reuses, 1);
}

/* A NaN compares false with every bound, and so could pass for no motion. */
TEST(ON_ALL, a_nan_that_arrives_in_a_check) {
    Scene start = gas_scene(random, 70, 4);
    nbor_options options = plain;
    add_radii(random, &start, &options, NBOR_RADIUS_SUM);
    Run *run = built_run(options, &start);
    for (int place = 0; place < 4; place++) {
        note("place %d", place);
        Scene scene = scene_clone(&start);
        double *values[] = {&scene.x[0][0], &scene.x[69][2], &scene.radii[33], &scene.cell[1][1]};
        *values[place] = NAN;
        int32_t stale = 0;
        const nbor_status status = nbor_check(run->context, stage(run, &scene), &stale);
        EXPECT(status == NBOR_INVALID_ARGUMENT || (status == NBOR_OK && stale));
        INVALID(nbor_update(run->context, stage(run, &scene), NULL), "nan");
        EXPECT(check_update(run, &start));
    }
}

TEST(ON_ALL, trimming_filters_again_without_a_search) {
    Scene scene = gas_scene(random, 150, 4);
    nbor_options options = plain;
    options.skin = 0.5;
    options.trim = 1;
    options.trim_skin = 0.1;
    options.layout = NBOR_CSR;
    Run *run = open_run(options);
    build_exact(run, &scene);
    nbor_list outer = {.struct_size = sizeof outer};
    OK(nbor_get_outer(run->context, run->list_memory, &outer));
    EXPECT(outer.entries > list_of(run).entries);
    options = run->options;
    options.outputs = NBOR_SHIFTS;
    expect_oracle(read_list(run, outer, &options, &scene), &options, &scene);

    const int64_t trims = statistics_of(run).trims;
    jiggle(random, &scene, 0.04);
    EXPECT(!check_update(run, &scene));
    EXPECT_EQUAL(statistics_of(run).trims, trims);
    jiggle(random, &scene, 0.15);
    EXPECT(!update(run, &scene));
    expect_exact(run, &scene);
    EXPECT_EQUAL(statistics_of(run).trims, trims + 1);
    EXPECT_EQUAL(statistics_of(run).builds, 1);
}

TEST(ON_ALL, without_trimming_the_outer_list_is_the_list) {
    const Scene scene = gas_scene(random, 50, 3);
    Run *run = built_run(plain, &scene);
    nbor_list outer = {.struct_size = sizeof outer};
    OK(nbor_get_outer(run->context, run->list_memory, &outer));
    expect_oracle(read_list(run, outer, &run->options, &scene), &run->options, &scene);
}

TEST(ON_ALL, motion_that_changes_the_nearest_image_of_an_excluded_pair) {
    Scene scene = scene_cube(8, 2, (Point[]){{0, 0, 0}, {3.5, 0, 0}});
    scene_exclude(&scene, 0, 1, 1);
    Run *run = built_run((nbor_options){.cutoff = 6, .skin = 1, .outputs = NBOR_SHIFTS}, &scene);
    scene.x[1][0] = 3.75;
    EXPECT(!check_update(run, &scene));
    scene.x[1][0] = 4.25;
    EXPECT(check_update(run, &scene));
}

TEST(ON_ALL, trimming_in_a_cell_as_small_as_the_skins) {
    Scene scene = scene_cube(1, 2, (Point[]){{0, 0, 0}, {0.65, 0, 0}});
    scene.dimensions = 1;
    scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    Run *run = built_run(
        (nbor_options){
            .cutoff = 2, .skin = 0.6, .trim = 1, .trim_skin = 0.3, .outputs = NBOR_SHIFTS},
        &scene);
    scene.x[1][0] = 0.2;
    check_update(run, &scene);
    scene.x[1][0] = -0.05;
    check_update(run, &scene);
}

TEST(ON_ALL, a_list_trimmed_to_the_cutoff_follows_shrinking_radii) {
    Scene scene = scene_cube(0, 2, (Point[]){{0, 0, 0}, {0.875, 0, 0}});
    scene.radii = (double[]){1, 1};
    Run *run =
        built_run((nbor_options){.radius_rule = NBOR_RADIUS_MAX, .skin = 0.1, .trim = 1}, &scene);
    EXPECT_EQUAL(list_of(run).entries, 2);
    scene.radii = (double[]){0.5, 0.5};
    EXPECT(!update(run, &scene));
    EXPECT_EQUAL(list_of(run).entries, 0);
}
