/* Systems made to be hard on cells, bounding boxes and float coordinates. */
#include "verify.h"

/* A box of a whole number of cutoffs, give or take an ulp, is where a grid gains a cell. */
PROPERTY(ON_FAST, 40, boxes_that_are_multiples_of_the_cutoff) {
    const double r = random_chance(random, 0.5) ? 1 : random_uniform(random, 0.5, 2);
    Scene scene = scene_cube(1, 60, NULL);
    for (int axis = 0; axis < 3; axis++) {
        const int32_t steps = random_integer(random, 2, 12);
        const double edge = steps * r / 2 * (1 + random_integer(random, -2, 2) * 0x1p-52);
        scene.cell[axis][axis] = edge;
        scene.periodic[axis] = random_chance(random, 0.8);
        for (int32_t i = 0; i < scene.count; i++) {
            const double site = edge * random_integer(random, 0, steps) / steps;
            scene.x[i][axis] = site + random_integer(random, -1, 1) * 0x1p-52 * edge;
        }
    }
    nbor_options options = random_options(random, r);
    options.cell_size = r * random_integer(random, 0, 2) / 2;
    options.sparse_cells = random_chance(random, 0.3);
    check_scene(options, &scene);
}

/* Groups of consecutive particles span many cutoffs here, which is hard on float coordinates. */
PROPERTY(ON_FAST, 30, dimers_on_the_cutoff_in_a_vast_box) {
    Scene scene = random_box(random, 30, random_magnitude(random, 100, 1e9));
    scatter(random, &scene, 120);
    nbor_options options = random_options(random, 1);
    if (random_chance(random, 0.5))
        options.cell_size = random_magnitude(random, 1, 1e9);
    place_on_cutoff(random, &scene, &options);
    check_scene(options, &scene);
}

/* Hundreds of images along one axis, next to axes of several cells. */
PROPERTY(ON_ALL, 12, one_very_thin_axis) {
    Scene scene = random_box(random, 1, 6);
    const int32_t axis = random_integer(random, 0, scene.dimensions - 1);
    const double factor = random_magnitude(random, 0.003, 0.03);
    scene.periodic[axis] = NBOR_PERIODIC;
    for (int c = 0; c < 3; c++)
        scene.cell[axis][c] *= factor;
    scatter(random, &scene, 6);
    nbor_options options = random_options(random, 1);
    if (random_chance(random, 0.5))
        random_tuning(random, &options, 1);
    place_on_cutoff(random, &scene, &options);
    check_scene(options, &scene);
}

/* Here the formula's own rounding, in S * cell, is larger than that of a float. */
PROPERTY(ON_ALL, 12, pairs_on_the_cutoff_unwrapped_to_near_the_limit) {
    Scene scene = random_box(random, 700, 1000);
    scatter(random, &scene, 100);
    nbor_options options = random_options(random, 1);
    options.cell_size = random_integer(random, 0, 1);
    place_on_cutoff(random, &scene, &options);
    unwrap(random, &scene, 1 << 23);
    check_scene(options, &scene);
}

/* The bounding box and r together just span the cell, so rounding decides if images are needed. */
PROPERTY(ON_ALL, 40, a_lone_pair_on_the_cutoff_across_a_face) {
    const double r = random_uniform(random, 0.5, 2);
    Scene scene = scene_cube(random_magnitude(random, 2, 1000) * r, 2, NULL);
    const int32_t axis = random_integer(random, 0, 2);
    scene.x[0][axis] = random_uniform(random, -1, 1) * r;
    scene.x[1][axis] = scene.x[0][axis] + (scene.cell[axis][axis] - r);
    Entry pair = {.j = 1};
    pair.shift[axis] = -1;
    oracle_measure(&scene, &pair);
    const nbor_options options = {.cutoff = pair.distance, .inclusive = 1};
    EXPECT_EQUAL(check_scene(options, &scene).count, 2);
}

/* No pair crosses the long axes, but the short, leaning ones carry images along them. */
PROPERTY(ON_ALL, 20, a_column_in_a_wide_leaning_cell) {
    Scene scene = gas_scene(random, 120, 4);
    scene.cell[0][0] = 300;
    scene.cell[1][1] = random_chance(random, 0.5) ? 4 : 200;
    scene.cell[2][2] = random_uniform(random, 1.5, 4);
    scene.periodic[0] = random_chance(random, 0.5);
    for (int32_t lower = 0; lower < 2; lower++)
        for (int32_t axis = lower + 1; axis < 3; axis++)
            scene.cell[axis][lower] = random_uniform(random, -2, 2);
    nbor_options options = random_options(random, 1);
    options.cell_size = random_uniform(random, 0.3, 1);
    check_scene(options, &scene);
}

/* More cells than 64 bits can number. */
PROPERTY(ON_ALL, 6, droplets_scattered_over_the_largest_volume) {
    Scene scene = gas_scene(random, 120, 3e10);
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = random_chance(random, 0.5);
    for (int32_t i = 10; i < scene.count; i++) {
        random_vector(random, 3, random_uniform(random, 0, 1.5), scene.x[i]);
        add_scaled(scene.x[i], 1, scene.x[i % 10]);
    }
    nbor_options options = random_options(random, 1);
    options.cell_size = 1;
    EXPECT(check_scene(options, &scene).count > 0);
}
