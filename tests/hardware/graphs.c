/* nbor_enqueue captured in a CUDA graph and replayed. */
#include "rig.h"

#include <math.h>
#include <string.h>

static void check_replays(Rig *rig) {
    rig_start(rig);
    const nbor_list before = rig_list(rig);
    const nbor_statistics start = rig_statistics(rig);
    rig_capture(rig, 0);

    for (int round = 0; round < 2; round++) {
        jiggle(&rig->random, &rig->scene, 0.4 * rig->options.skin);
        assert_nbor(rig_replay(rig));
        assert_int_equal(rig_statistics(rig).builds, start.builds + round);
        assert_sufficient_list(rig);

        jiggle(&rig->random, &rig->scene, 0.5);
        assert_nbor(rig_replay(rig));
        assert_int_equal(rig_statistics(rig).builds, start.builds + round + 1);
        assert_exact_list(rig);
    }

    const nbor_list after = rig_list(rig);
    assert_int_equal(after.generation, before.generation);
    assert_ptr_equal(after.counts, before.counts);
    assert_ptr_equal(after.offsets, before.offsets);
    assert_ptr_equal(after.neighbors, before.neighbors);
    assert_int_equal(after.stride, before.stride);
    assert_int_equal(rig_statistics(rig).allocations, start.allocations);
}

static void for_each_layout(void **state, void (*check)(Rig *rig)) {
    for (int32_t layout = NBOR_ROWS; layout <= NBOR_TRANSPOSED; layout++) {
        Rig *rig = rig_open(state);
        print_message("layout %d\n", layout);
        rig->options.layout = layout;
        check(rig);
        rig_teardown(state);
    }
}

static void replay_follows_moved_positions(void **state) {
    for_each_layout(state, check_replays);
}

static void replay_of_bare_indices(void **state) {
    Rig *rig = rig_open(state);
    rig->options.outputs = 0;
    check_replays(rig);
}

static void replay_of_a_sorted_half_list_over_sparse_cells(void **state) {
    Rig *rig = rig_open(state);
    rig->options.pairs = NBOR_HALF_BY_INDEX;
    rig->options.sorted = 1;
    rig->options.sparse_cells = 1;
    check_replays(rig);
}

static void replay_of_a_tree(void **state) {
    for (int32_t refits = 0; refits <= 1; refits++) {
        Rig *rig = rig_open(state);
        rig->options.method = NBOR_TREE;
        rig->options.refits = refits;
        check_replays(rig);
        assert_int_equal(rig_statistics(rig).refits, refits);
        rig_teardown(state);
    }
}

static void replay_of_nearest_neighbors(void **state) {
    Rig *rig = rig_open(state);
    rig->options.cutoff = rig->options.skin = 0;
    rig->options.nearest = 12;
    rig_start(rig);
    rig_capture(rig, 0);
    jiggle(&rig->random, &rig->scene, 0.5);
    assert_nbor(rig_replay(rig));
    assert_exact_list(rig);
}

static void forced_replay_always_builds(void **state) {
    Rig *rig = rig_open(state);
    rig_start(rig);
    const int64_t builds = rig_statistics(rig).builds;
    rig_capture(rig, 1);
    for (int round = 1; round <= 2; round++) {
        jiggle(&rig->random, &rig->scene, 0.1 * rig->options.skin);
        assert_nbor(rig_replay(rig));
        assert_int_equal(rig_statistics(rig).builds, builds + round);
        assert_exact_list(rig);
    }
}

static void replay_reads_the_cell_from_device_memory(void **state) {
    Rig *rig = rig_open(state);
    memset(rig->system.cell, 0, sizeof rig->system.cell);
    rig->system.cell_array = rig->live;
    rig_start(rig);
    rig_capture(rig, 0);

    scene_transform(&rig->scene, (double[3][3]){{0.99, 0, 0}, {0.01, 1, 0}, {0, 0, 1.01}});
    assert_nbor(rig_replay(rig));
    assert_sufficient_list(rig);

    scene_transform(&rig->scene, (double[3][3]){{0.8, 0, 0}, {0.3, 1.2, 0}, {0, -0.2, 1.1}});
    assert_nbor(rig_replay(rig));
    assert_exact_list(rig);
}

/* Reads the list as a kernel would, through the pointers from before the failure. */
static void assert_failed_list(Rig *rig, const nbor_list *list, nbor_status status) {
    const int64_t bytes = list->rows * 4;
    assert_int_equal(*(nbor_status *)rig_peek(rig, list->status, sizeof status), status);
    assert_memory_equal(rig_peek(rig, list->counts, bytes), scratch_bytes(bytes), bytes);
}

static void assert_build_recovers(Rig *rig, const nbor_list *failed) {
    assert_nbor(nbor_build(rig->context, &rig->system));
    assert_exact_list(rig);
    const nbor_list list = rig_list(rig);
    assert_int_equal(*(nbor_status *)rig_peek(rig, list.status, sizeof(nbor_status)), NBOR_OK);

    if (list.generation != failed->generation)
        rig_capture(rig, 0);
    translate(&rig->random, &rig->scene, 1);
    jiggle(&rig->random, &rig->scene, rig->options.skin);
    assert_nbor(rig_replay(rig));
    assert_exact_list(rig);
}

static void check_overflow(Rig *rig) {
    rig->options.outputs = NBOR_SHIFTS;
    rig_start(rig);
    const nbor_list list = rig_list(rig);
    rig_capture(rig, 0);

    const Scene gas = rig->scene;
    Scene droplet = scene_clone(&gas);
    for (int32_t i = 0; i < droplet.count; i++)
        add_scaled(droplet.x[i], -0.6, gas.x[i]);

    rig->scene = droplet;
    assert_int_equal(rig_replay(rig), NBOR_TOO_SMALL);
    assert_failed_list(rig, &list, NBOR_TOO_SMALL);

    /* The status sticks, even when the list would fit again. */
    rig->scene = gas;
    assert_int_equal(rig_replay(rig), NBOR_TOO_SMALL);
    assert_failed_list(rig, &list, NBOR_TOO_SMALL);

    rig->scene = droplet;
    rig_stage(rig);
    rig_publish(rig);
    assert_build_recovers(rig, &list);
    assert_int_not_equal(rig_list(rig).generation, list.generation);
}

static void overflow_in_a_graph_sticks_until_a_build(void **state) {
    for_each_layout(state, check_overflow);
}

static void bad_input_in_a_graph_sticks_until_a_build(void **state) {
    Rig *rig = rig_open(state);
    rig_start(rig);
    const nbor_list list = rig_list(rig);
    rig_capture(rig, 0);

    const double values[] = {NAN, 1};
    for (int32_t k = 0; k < LENGTH(values); k++) {
        rig->scene.x[5][1] = values[k];
        assert_int_equal(rig_replay(rig), NBOR_INVALID_ARGUMENT);
        assert_failed_list(rig, &list, NBOR_INVALID_ARGUMENT);
    }
    assert_build_recovers(rig, &list);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(replay_follows_moved_positions),
        RIG_TEST(replay_of_bare_indices),
        RIG_TEST(replay_of_a_sorted_half_list_over_sparse_cells),
        RIG_TEST(replay_of_a_tree),
        RIG_TEST(replay_of_nearest_neighbors),
        RIG_TEST(forced_replay_always_builds),
        RIG_TEST(replay_reads_the_cell_from_device_memory),
        RIG_TEST(overflow_in_a_graph_sticks_until_a_build),
        RIG_TEST(bad_input_in_a_graph_sticks_until_a_build),
    };
    return rig_main(tests, LENGTH(tests), argc, argv);
}
