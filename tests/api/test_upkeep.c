/* Sorting, trimming and refreshing, on lists large enough for every path and for several threads.
 */
#include "verify.h"

static int32_t particles_for_threads(void) {
    return variant.kind == ON_CPU ? 1500 : 120;
}

/* Long rows have many images of each particle, and unwrapped ones have shifts of over ten bits. */
PROPERTY(ON_FAST, 10, long_rows_are_sorted) {
    const bool many_images = random_chance(random, 0.5);
    Scene scene = gas_scene(random,
                            many_images              ? 9
                            : variant.kind == ON_CPU ? 300
                                                     : 70,
                            many_images ? 0.35 : 0.9);
    nbor_options options = random_options(random, 1);
    options.sorted = 1;
    add_any_filters(random, &scene, &options);
    if (random_chance(random, 0.3))
        unwrap(random, &scene, 600);
    check_scene(options, &scene);
}

/* A batch's system of up to 96 particles is one group, which has more members than a word bits. */
PROPERTY(ON_FAST, 6, large_groups_with_many_marks_are_sorted) {
    Scene scene = gas_batch(random, 2, random_integer(random, 33, 96), 2.5);
    nbor_options options = random_options(random, 1);
    options.sorted = 1;
    for (int32_t i = 0; i < 30; i++)
        for (int32_t j = 0; j < i; j++)
            scene_exclude(&scene, i, j, 1 + (i + j) % 3);
    for (int level = 0; level < 3; level++)
        options.exclusion_actions[level] = random_integer(random, NBOR_KEEP, NBOR_MOVE_TO_END);
    check_scene(options, &scene);
}

PROPERTY(ON_FAST, 8, updates_on_threads_trim_and_refresh_exactly) {
    Scene scene = gas_scene(random, particles_for_threads(), variant.kind == ON_CPU ? 7 : 3);
    nbor_options options = random_options(random, 1);
    options.skin = 0.2;
    options.trim = random_chance(random, 0.7);
    options.threads = random_integer(random, 1, 3);
    add_any_cutoff_rule(random, &scene, &options);
    Run *run = built_run(options, &scene);
    jiggle(random, &scene, 0.04);
    deform(random, &scene, 0.005);
    unwrap(random, &scene, 1);
    EXPECT(!check_update(run, &scene));
}

PROPERTY(ON_ALL, 40, pairs_on_the_cutoff_are_trimmed_by_the_formula) {
    Scene scene = random_scene(random, 1, 60);
    nbor_options options = random_options(random, 1);
    add_any_cutoff_rule(random, &scene, &options);
    disguise(random, &scene, 1);
    options.skin = 0;
    place_on_cutoff(random, &scene, &options);
    options.skin = 0.1;
    options.trim = 1;
    check_scene(options, &scene);
}

/* Threads take slots in chunks, long rows get their own, and empty rows lie at a chunk's end. */
PROPERTY(ON_CPU, 6, row_order_follows_uneven_rows_on_threads) {
    Scene scene = gas_scene(random, 3000, 30);
    for (int32_t i = 0; i < scene.count; i += random_integer(random, 1, 12))
        for (int axis = 0; axis < 3; axis++)
            scene.x[i][axis] = 15 + scene.x[i][axis] / 10;
    Run *run = open_run((nbor_options){.cutoff = 1,
                                       .pairs = random_integer(random, NBOR_FULL, NBOR_HALF),
                                       .index_base = random_integer(random, 0, 1),
                                       .threads = random_integer(random, 2, 5)});
    for (int build = 0; build < 3; build++) {
        OK(try_build(run, &scene));
        EXPECT(statistics_of(run).threads > 1);
        listed(run, &scene);
    }
}
