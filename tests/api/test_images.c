/* NBOR_IMAGES. read_list checks each entry's index and its row of the table. */
#include "verify.h"

PROPERTY(ON_ALL, 25, images_follow_the_shifts_through_updates) {
    Scene scene = random_box(random, 0.6, 5);
    scene.precision = random_integer(random, NBOR_F64, NBOR_F32);
    scatter(random, &scene, 30);
    nbor_options options = random_options(random, 1);
    options.outputs |= NBOR_IMAGES;
    options.trim = random_chance(random, 0.2);
    Run *run = open_run(options);
    build_exact(run, &scene);
    deform(random, &scene, 0.01);
    unwrap(random, &scene, 2);
    check_update(run, &scene);
}

static Scene pair_apart_by(int32_t cells, int axis) {
    Scene scene = scene_cube(4, 2, (Point[]){{1, 1, 1}, {1.5, 1, 1}});
    scene.x[1][axis] += 4 * cells;
    return scene;
}

TEST(ON_ALL, shifts_of_fifteen_cells_fit_and_sixteen_do_not) {
    Run *run = open_run((nbor_options){.cutoff = 1, .skin = 0.1, .outputs = NBOR_IMAGES});
    for (int axis = 0; axis < 3; axis++) {
        const Scene fits = pair_apart_by(NBOR_IMAGE_MAX_SHIFT, axis);
        const Scene too_far = pair_apart_by(NBOR_IMAGE_MAX_SHIFT + 1, axis);
        REFUSED(try_build(run, &too_far), NBOR_LIMIT_EXCEEDED, "NBOR_IMAGES");
        EXPECT_EQUAL(build_exact(run, &fits).count, 2);
        REFUSED(nbor_update(run->context, stage(run, &too_far), NULL), NBOR_LIMIT_EXCEEDED,
                "NBOR_IMAGES");
    }
}

/* A half list has each shift with one sign only, so each end of the table is met alone. */
TEST(ON_ALL, both_ends_of_the_table_hold_far_from_the_cell) {
    Run *run =
        open_run((nbor_options){.cutoff = 1, .pairs = NBOR_HALF_BY_INDEX, .outputs = NBOR_IMAGES});
    for (int k = 0; k < 6; k++) {
        const int axis = k / 2;
        const int32_t sign = k % 2 ? 1 : -1;
        Scene scene = pair_apart_by(sign * NBOR_IMAGE_MAX_SHIFT, axis);
        scene.x[0][axis] += 400;
        scene.x[1][axis] += 400;
        EXPECT_EQUAL(build_exact(run, &scene).count, 1);
        scene.x[1][axis] += 4 * sign;
        REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "NBOR_IMAGES");
    }
}

static void expect_whole_table(Run *run, uint64_t struct_size, const Scene *scene) {
    nbor_list list = {.struct_size = struct_size};
    OK(nbor_get(run->context, run->list_memory, &list));
    const Point *table =
        take(run, list.memory, list.image_vectors, NBOR_IMAGE_COUNT * sizeof(Point));
    for (int32_t row = 0; row < NBOR_IMAGE_COUNT; row++) {
        Point exact = {0};
        scene_shift(scene, (int32_t[]){row % 31 - 15, row / 31 % 31 - 15, row / 961 - 15}, exact);
        EXPECT(table[row][0] == exact[0] && table[row][1] == exact[1] && table[row][2] == exact[2]);
    }
}

TEST(ON_ALL, builds_and_older_callers_get_every_row_of_the_table) {
    Scene scene = gas_scene(random, 30, 4);
    Run *run = built_run((nbor_options){.cutoff = 1, .skin = 0.3, .outputs = NBOR_IMAGES}, &scene);
    deform(random, &scene, 0.002);
    EXPECT(!check_update(run, &scene));
    OK(try_build(run, &scene));
    expect_whole_table(run, sizeof(nbor_list), &scene);
    for (int step = 0; step < 2; step++) {
        deform(random, &scene, 0.002);
        EXPECT(!update(run, &scene));
        expect_whole_table(run, offsetof(nbor_list, row_order), &scene);
    }
}

/* The cell stays as it is in the last step, in which entries reach rows that were left out. */
TEST(ON_ALL, wrapping_reaches_further_rows_of_the_table) {
    for (int32_t trim = 0; trim < 2; trim++) {
        Scene scene = pair_apart_by(0, 0);
        Run *run = built_run((nbor_options){.cutoff = 1,
                                            .skin = 0.2,
                                            .trim = trim,
                                            .trim_skin = 0.1 * trim,
                                            .outputs = NBOR_IMAGES},
                             &scene);
        scene.cell[0][0] = 4.01;
        EXPECT(!check_update(run, &scene));
        scene.x[0][0] -= 5 * 4.01;
        scene.x[1][0] += 5 * 4.01;
        EXPECT(!check_update(run, &scene));
    }
}
