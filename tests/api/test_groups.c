/* Groups as large as a warp. Left to itself, a GPU gives small systems groups of four. */
#include "verify.h"

#include <math.h>

static nbor_options with_full_groups(Random *random, nbor_options options) {
    options.group_size = 32;
    options.block_size = 64 << random_integer(random, 0, 2);
    return options;
}

/* The float test's error grows with the square of a group's size, and is largest for the members
 * that are furthest from its centre. */
PROPERTY(ON_FAST, 60, pairs_on_the_cutoff_in_groups_much_longer_than_it) {
    const double edge = random_magnitude(random, 3, 3000);
    nbor_options options = with_full_groups(random, random_options(random, 1));
    options.cell_size = edge;
    Scene scene = gas_scene(random, 120, edge);
    if (random_chance(random, 0.5))
        add_any_cutoff_rule(random, &scene, &options);
    place_on_cutoff(random, &scene, &options);
    check_scene(options, &scene);
}

/* Each row has more hits than a warp's shared memory holds, from more ranges than its table does.
 */
PROPERTY(ON_FAST, 10, long_rows_under_every_rule_and_filter) {
    nbor_options options = with_full_groups(random, random_options(random, 1));
    Scene scene = gas_scene(random, 150, random_uniform(random, 0.7, 0.9));
    deform(random, &scene, 0.2);
    unwrap(random, &scene, random_integer(random, 0, 2));
    add_any_cutoff_rule(random, &scene, &options);
    add_any_filters(random, &scene, &options);
    check_scene(options, &scene);
}

/* More pencils than a warp has lanes. Some are empty, and some end exactly with a group. */
PROPERTY(ON_FAST, 6, pencils_of_any_length) {
    nbor_options options = random_options(random, 1);
    options.group_size = random_integer(random, 2, 6);
    options.cell_size = 1;
    options.ghost_rows = random_chance(random, 0.5);
    Scene scene = gas_scene(random, 900, 7.5);
    for (int32_t i = 0; i < scene.count; i++)
        scene.x[i][2] = pow(scene.x[i][2] / 7.5, 0.3) * 7.5;
    if (random_chance(random, 0.5)) {
        options.pairs = random_chance(random, 0.5) ? NBOR_FULL : NBOR_HALF_BY_INDEX;
        scene.periodic[0] = scene.periodic[1] = scene.periodic[2] = NBOR_OPEN;
        scene.ghost_count = 300;
        scene.count -= scene.ghost_count;
    }
    check_scene(options, &scene);
}

/* The clumps leave a sparse index behind, which can serve the gas too. */
TEST(ON_FAST, groups_do_not_depend_on_an_index_that_an_earlier_build_chose) {
    const Scene gas = gas_scene(random, 1500, 8);
    Scene clumps = scene_clone(&gas);
    for (int axis = 0; axis < 3; axis++) {
        clumps.cell[axis][axis] = 400;
        for (int32_t i = 0; i < clumps.count; i += 2)
            clumps.x[i][axis] += 190;
    }
    const nbor_options options = {.cutoff = 1, .method = NBOR_CELLS};
    Run *run = built_run(options, &clumps);
    OK(try_build(run, &gas));
    expect_same_order(in_list_order(run), in_list_order(built_run(options, &gas)));
}
