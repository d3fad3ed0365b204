/* How batches, refits and nearest neighbors use the runtime. */
#include "workload.h"

static Workload open_built(nbor_options options, Scene scene) {
    Workload work = {.scene = scene, .run = open_plain_run(options)};
    work.run->storage.memory = work.run->list_memory = NBOR_DEVICE;
    work.run->storage.cell_array = work.run->storage.periodic_array = true;
    work.system = stage(work.run, &work.scene);
    OK(nbor_build(work.run->context, work.system));
    return work;
}

static int64_t launches_of_a_steady_build(nbor_options options, Scene batch) {
    const Workload work = open_built(options, batch);
    const nbor_emulator_counters before = nbor_emulator_count();
    OK(nbor_build(work.run->context, work.system));
    const nbor_emulator_counters used = counted_since(before);
    EXPECT_EQUAL(used.synchronizations, 1);
    EXPECT_EQUAL(used.pageable_copies + used.allocations, 0);
    expect_exact(work.run, &work.scene);
    return used.launches;
}

PROPERTY(ON_GPU, 2, a_larger_batch_takes_no_more_launches_or_waits) {
    const nbor_options options = random_options(random, 1);
    const int64_t launches = launches_of_a_steady_build(options, gas_batch(random, 2, 4, 2));
    EXPECT_EQUAL(launches_of_a_steady_build(options, gas_batch(random, 200, 4, 2)), launches);
    /* Up to six loops start a launch of their own once they outgrow one block. */
    EXPECT(launches_of_a_steady_build(options, gas_batch(random, 1500, 2, 2)) <= launches + 6);
}

/* A capture fails at any wait or allocation. */
static void check_replays(Random *random, nbor_options options, Scene scene) {
    void *stream = options.stream = nbor_emulator_create_stream();
    options.headroom = 2;
    Workload work = open_built(options, scene);
    nbor_emulator_begin_capture(stream);
    const nbor_status status = nbor_enqueue(work.run->context, work.system, 0);
    void *graph = nbor_emulator_end_capture(stream);
    OK(status);
    EXPECT(graph != NULL);
    for (int step = 1; step <= 4; step++) {
        note("step %d", step);
        jiggle(random, &work.scene, 0.3);
        queue_positions(&work);
        nbor_emulator_launch_graph(graph, stream);
        OK(nbor_wait(work.run->context));
        EXPECT_EQUAL(statistics_of(work.run).builds, 1 + step);
        expect_exact(work.run, &work.scene);
    }
    nbor_emulator_destroy_graph(graph);
    close_runs();
    nbor_emulator_destroy_stream(stream);
}

PROPERTY(ON_GPU, 3, a_batch_replays) {
    check_replays(random, random_options(random, 1), gas_batch(random, 5, 25, 2));
}

PROPERTY(ON_GPU, 3, a_tree_with_refits_replays) {
    nbor_options options = random_options(random, 1);
    options.method = NBOR_TREE;
    options.refits = 2;
    check_replays(random, options, gas_scene(random, 120, 3.5));
}

TEST(ON_GPU, nearest_neighbors_replay) {
    check_replays(random, (nbor_options){.nearest = 6, .outputs = NBOR_SHIFTS},
                  gas_scene(random, 120, 3.5));
}
