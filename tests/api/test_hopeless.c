/* Inputs that could keep a search busy for hours. Each is answered cheaply or refused at once, so a
 * test that fails here is one that does not end. */
#include "verify.h"

#include <float.h>

static const int64_t gigabyte = 1 << 30;

static Scene in_bodies_of(int32_t size, Scene scene) {
    scene.bodies = SCRATCH(int32_t, scene.count);
    for (int32_t i = 0; i < scene.count; i++)
        scene.bodies[i] = i / size;
    return scene;
}

static void expect_empty(nbor_options options, const Scene *scene) {
    options = for_variant(options);
    options.max_bytes = 16 << 20;
    for (options.method = 0; options.method <= NBOR_TREE; options.method++) {
        Run *run = open_run_as_given(options);
        OK(try_build(run, scene));
        EXPECT_EQUAL(statistics_of(run).entries, 0);
        EXPECT(statistics_of(run).candidates < 100L * scene->count);
    }
}

TEST(ON_ALL, one_body_in_a_million_images_has_an_empty_list) {
    const Scene scene = in_bodies_of(200, gas_scene(random, 200, 1));
    expect_empty((nbor_options){.cutoff = 100}, &scene);
    expect_empty((nbor_options){.cutoff = 100, .pairs = NBOR_HALF, .layout = NBOR_CSR}, &scene);
    expect_empty((nbor_options){.cutoff = 50, .nearest = 4}, &scene);
    expect_empty((nbor_options){.cutoff = 1e30, .nearest = 4}, &scene);
}

TEST(ON_ALL, a_type_that_is_off_in_a_million_images_has_an_empty_list) {
    const double table[4] = {0, 100, 100, 100};
    Scene scene = gas_scene(random, 200, 1);
    scene.types = SCRATCH(int32_t, scene.count);
    expect_empty((nbor_options){.type_count = 2, .type_cutoffs = table}, &scene);
    expect_empty((nbor_options){.type_count = 2, .type_cutoffs = table, .nearest = 4}, &scene);
}

/* The oracle could not visit the images of these cutoffs, so it gets one that is just long enough.
 */
PROPERTY(ON_ALL, 12, nearest_within_a_cutoff_that_stands_for_none) {
    Scene scene = random_box(random, 1, 1.5);
    scatter(random, &scene, random_integer(random, 1, 7));
    nbor_options options = {
        .nearest = random_integer(random, 1, 4), .cutoff = 1, .outputs = NBOR_SHIFTS};
    if (random_chance(random, 0.5))
        add_bodies(random, &scene);
    if (random_chance(random, 0.5))
        add_exclusions(random, &scene, &options);
    for (int level = 0; level < 3; level++)
        options.exclusion_actions[level] %= NBOR_MOVE_TO_END;
    options.layout = random_integer(random, NBOR_ROWS, NBOR_CSR);
    options.cutoff = 7;
    const Entries expected = check_scene(options, &scene);
    const double cutoffs[] = {300, 1e8, 1e30, DBL_MAX};
    for (int k = 0; k < LENGTH(cutoffs); k++) {
        note("cutoff %g", cutoffs[k]);
        options.cutoff = cutoffs[k];
        Run *run = built_run(options, &scene);
        expect_same(listed(run, &scene), expected);
    }
}

TEST(ON_ALL, filters_do_not_hide_a_billion_images) {
    const nbor_options options = {.cutoff = 500, .max_bytes = 3 * gigabyte};
    Scene scene = gas_scene(random, 2, 1);
    const Scene bodies = in_bodies_of(1, scene);
    REFUSED(try_build(open_run(options), &bodies), NBOR_LIMIT_EXCEEDED, "at least", "max_bytes");
    scene_exclude(&scene, 0, 1, 1);
    Run *run = built_run((nbor_options){.cutoff = 2, .max_bytes = options.max_bytes}, &scene);
    run->options.cutoff = options.cutoff;
    apply_options(run);
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "at least", "max_bytes");
    index_sources(run, &scene);
    nbor_cells cells = {.struct_size = sizeof cells};
    REFUSED(nbor_get_cells(run->context, NBOR_HOST, &cells), NBOR_LIMIT_EXCEEDED, "max_bytes");

    scene.periodic[2] = NBOR_OPEN;
    run->options.cutoff = 15000;
    apply_options(run);
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "at least", "max_bytes");
}

/* The list of 0.5 GB would fit, but not beside the candidates of its rows. */
TEST(ON_CPU, the_scratch_of_a_row_is_judged_before_the_search) {
    const Scene scene = gas_scene(random, 2, 1);
    Run *run = open_run((nbor_options){.cutoff = 200, .max_bytes = 2 * gigabyte});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "max_bytes");
    EXPECT(statistics_of(run).host_bytes < 1 << 20);
}

TEST(ON_ALL, nearest_that_cannot_fit_are_not_searched) {
    Scene scene = in_bodies_of(3, gas_scene(random, 20000, 1));
    scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
    Run *run = open_run((nbor_options){.nearest = 1000, .cutoff = 10, .max_bytes = 32 << 20});
    REFUSED(try_build(run, &scene), NBOR_LIMIT_EXCEEDED, "at least 19");
}
