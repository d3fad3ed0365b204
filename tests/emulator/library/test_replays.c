/* A graph may run at any time, and queued work may have failed unseen. */
#include "workload.h"

#include <math.h>

static void spoil(Workload *work) {
    const Scene good = work->scene;
    work->scene = scene_clone(&good);
    work->scene.x[0][0] = NAN;
    queue_positions(work);
    work->scene = good;
}

TEST(ON_GPU, replays_after_another_build_are_noticed) {
    Workload work = open_workload(random, nbor_emulator_create_stream(), 0);
    void *stream = work.run->options.stream;
    nbor_context *context = work.run->context;
    work.run->list_memory = NBOR_HOST;
    OK(nbor_build(context, work.system));
    const int64_t generation = list_of(work.run).generation;
    nbor_emulator_begin_capture(stream);
    const nbor_status status = nbor_enqueue(context, work.system, 0);
    void *graph = nbor_emulator_end_capture(stream);
    OK(status);
    OK(nbor_build(context, work.system));
    EXPECT_EQUAL(list_of(work.run).generation, generation);

    jiggle(random, &work.scene, 0.15);
    queue_positions(&work);
    nbor_emulator_launch_graph(graph, stream);
    expect_covering(work.run, &work.scene);
    spoil(&work);
    nbor_emulator_launch_graph(graph, stream);
    INVALID(nbor_wait(context), "finite");
    nbor_emulator_destroy_graph(graph);
    close_runs();
    nbor_emulator_destroy_stream(stream);
}

TEST(ON_GPU, whatever_outdates_a_graph_changes_the_generation) {
    const Workload work = open_workload(random, NULL, 0);
    nbor_context *context = work.run->context;
    OK(nbor_build(context, work.system));
    const int64_t first = list_of(work.run).generation;
    OK(nbor_build_index(context, work.system));
    OK(nbor_build(context, work.system));
    const int64_t second = list_of(work.run).generation;
    apply_options(work.run);
    EXPECT(second != first && list_of(work.run).generation != second);
}

TEST(ON_GPU, an_update_reports_that_queued_work_failed) {
    Workload work = open_workload(random, NULL, 0);
    OK(nbor_build(work.run->context, work.system));
    spoil(&work);
    OK(nbor_enqueue(work.run->context, work.system, 0));
    queue_positions(&work);
    INVALID(nbor_update(work.run->context, work.system, NULL), "finite");
}

TEST(ON_GPU, a_new_stream_waits_for_the_old_one) {
    Workload work = open_workload(random, NULL, 0);
    OK(nbor_build(work.run->context, work.system));
    spoil(&work);
    OK(nbor_enqueue(work.run->context, work.system, 0));
    void *stream = work.run->options.stream = nbor_emulator_create_stream();
    apply_options(work.run);
    EXPECT_EQUAL(nbor_emulator_pending(NULL), 0);
    INVALID(nbor_wait(work.run->context), "finite");
    close_runs();
    nbor_emulator_destroy_stream(stream);
}

TEST(ON_GPU, a_fault_on_the_device_spares_a_later_list_on_the_host) {
    Run *run = open_run_as_given((nbor_options){.struct_size = sizeof(nbor_options), .cutoff = 2});
    const double good[] = {0, 1};
    const double bad[] = {0, NAN};
    nbor_system system = {.struct_size = sizeof system,
                          .count = 2,
                          .dimensions = 1,
                          .memory = NBOR_DEVICE,
                          .positions = put(run, NBOR_DEVICE, good, sizeof good)};
    OK(nbor_build(run->context, &system));
    system.positions = put(run, NBOR_DEVICE, bad, sizeof bad);
    OK(nbor_enqueue(run->context, &system, 0));
    INVALID(nbor_wait(run->context), "finite");

    system.positions = good;
    system.memory = NBOR_HOST;
    OK(nbor_build(run->context, &system));
    nbor_export_target sizes = {.struct_size = sizeof sizes};
    OK(nbor_export(run->context, &sizes));
    EXPECT_EQUAL(sizes.needed_capacity, 2);
}
