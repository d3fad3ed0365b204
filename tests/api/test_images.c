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
