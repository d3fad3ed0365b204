/* When the library waits, and on which stream and device it works. */
#include "workload.h"

PROPERTY(ON_GPU, 12, a_steady_build_waits_once_and_allocates_nothing) {
    Workload work = open_workload(random, NULL, 0);
    OK(nbor_build(work.run->context, work.system));
    for (int step = 0; step < 2; step++) {
        jiggle(random, &work.scene, 0.01);
        queue_positions(&work);
        const nbor_emulator_counters before = nbor_emulator_count();
        OK(nbor_build(work.run->context, work.system));
        list_of(work.run);
        const nbor_emulator_counters used = counted_since(before);
        EXPECT_EQUAL(used.synchronizations, 1);
        EXPECT_EQUAL(used.pageable_copies + used.allocations + used.events_recorded, 0);
        EXPECT(used.ranges >= 3 && used.open_ranges == 0);
        EXPECT_EQUAL(nbor_emulator_pending(NULL), 0);
    }
    expect_covering(work.run, &work.scene);
}

PROPERTY(ON_GPU, 12, enqueue_never_waits_or_allocates) {
    Workload work = open_workload(random, NULL, 0);
    work.run->options.time_gpu_phases = 1;
    apply_options(work.run);
    OK(nbor_build(work.run->context, work.system));
    for (int32_t force = 0; force <= 1; force++) {
        jiggle(random, &work.scene, 0.15);
        queue_positions(&work);
        const nbor_emulator_counters before = nbor_emulator_count();
        OK(nbor_enqueue(work.run->context, work.system, force));
        const nbor_emulator_counters used = counted_since(before);
        EXPECT_EQUAL(used.synchronizations + used.pageable_copies, 0);
        EXPECT_EQUAL(used.allocations + used.events_recorded, 0);
        EXPECT(used.launches > 0 && nbor_emulator_pending(NULL) > used.launches);
    }
    OK(nbor_wait(work.run->context));
    expect_covering(work.run, &work.scene);
}

PROPERTY(ON_GPU, 6, an_export_is_captured_on_another_stream_than_the_build) {
    Workload work = open_workload(random, NULL, 0);
    nbor_context *context = work.run->context;
    OK(nbor_build(context, work.system));
    nbor_export_target target = {.struct_size = sizeof target,
                                 .memory = NBOR_DEVICE,
                                 .entries = put(work.run, NBOR_DEVICE, &(int64_t){0}, 8)};
    OK(nbor_enqueue_export(context, &target));
    OK(nbor_wait(context));

    void *stream = nbor_emulator_create_stream();
    nbor_emulator_begin_capture(stream);
    const bool queued = !nbor_set_stream(context, stream) &&
                        !nbor_enqueue(context, work.system, 0) &&
                        !nbor_enqueue_export(context, &target);
    void *graph = nbor_emulator_end_capture(stream);
    EXPECT(queued && graph != NULL);

    jiggle(random, &work.scene, 0.15);
    work.run->options.stream = stream;
    queue_positions(&work);
    nbor_emulator_launch_graph(graph, stream);
    OK(nbor_wait(context));
    const int64_t *entries = take(work.run, NBOR_DEVICE, target.entries, 8);
    EXPECT_EQUAL(*entries, expect_covering(work.run, &work.scene).count);
    nbor_emulator_destroy_graph(graph);
    close_runs();
    nbor_emulator_destroy_stream(stream);
}

PROPERTY(ON_GPU, 12, a_captured_enqueue_replays_with_new_positions) {
    void *stream = nbor_emulator_create_stream();
    Workload work = open_workload(random, stream, 0);
    OK(nbor_build(work.run->context, work.system));
    const nbor_list first = list_of(work.run);
    const int32_t force = random_chance(random, 0.3);

    nbor_emulator_begin_capture(stream);
    const nbor_status status = nbor_enqueue(work.run->context, work.system, force);
    void *graph = nbor_emulator_end_capture(stream);
    OK(status);
    EXPECT(graph != NULL);

    const struct {
        double distance;
        bool stale;
    } steps[] = {{0.01, false}, {0.15, true}, {0.01, false}, {0.15, true}};
    for (int k = 0; k < LENGTH(steps); k++) {
        const int64_t builds = statistics_of(work.run).builds;
        jiggle(random, &work.scene, steps[k].distance);
        queue_positions(&work);
        nbor_emulator_launch_graph(graph, stream);
        OK(nbor_wait(work.run->context));
        EXPECT_EQUAL(statistics_of(work.run).builds - builds, force || steps[k].stale);
        expect_covering(work.run, &work.scene);
        const nbor_list list = list_of(work.run);
        EXPECT(list.neighbors == first.neighbors && list.generation == first.generation);
    }
    nbor_emulator_destroy_graph(graph);
    close_runs();
    nbor_emulator_destroy_stream(stream);
}

static void use_everything(Random *random, Workload *work) {
    nbor_context *context = work->run->context;
    jiggle(random, &work->scene, 0.3);
    const int32_t callers_device = nbor_emulator_device();
    nbor_emulator_set_device(work->run->options.gpu - 1);
    queue_positions(work);
    nbor_emulator_set_device(callers_device);

    OK(nbor_build(context, work->system));
    expect_covering(work->run, &work->scene);
    OK(nbor_enqueue(context, work->system, 1));
    OK(nbor_wait(context));
    work->run->list_memory = NBOR_HOST;
    EXPECT(!update(work->run, &work->scene));
    expect_covering(work->run, &work->scene);
    nbor_cells cells = {.struct_size = sizeof cells};
    OK(nbor_get_cells(context, NBOR_DEVICE, &cells));
    EXPECT_EQUAL(nbor_emulator_device(), callers_device);
}

PROPERTY(ON_GPU, 3, all_work_goes_to_the_callers_stream) {
    void *streams[] = {nbor_emulator_create_stream(), nbor_emulator_create_stream()};
    const int64_t on_default = nbor_emulator_queued(NULL);
    Workload work = open_workload(random, streams[0], NBOR_GPU(0));
    use_everything(random, &work);

    const int64_t on_first = nbor_emulator_queued(streams[0]);
    work.run->options.stream = streams[1];
    apply_options(work.run);
    use_everything(random, &work);
    EXPECT_EQUAL(nbor_emulator_queued(streams[0]), on_first);
    EXPECT_EQUAL(nbor_emulator_queued(NULL), on_default);
    close_runs();
    nbor_emulator_destroy_stream(streams[0]);
    nbor_emulator_destroy_stream(streams[1]);
}

PROPERTY(ON_GPU, 3, the_chosen_device_works_and_the_callers_stays_current) {
    const int64_t on_callers = nbor_emulator_queued(NULL);
    Workload work = open_workload(random, NULL, NBOR_GPU(1));
    use_everything(random, &work);

    nbor_system bad = *work.system;
    bad.precision = 7;
    INVALID(nbor_build(work.run->context, &bad), "precision");
    close_runs();
    EXPECT_EQUAL(nbor_emulator_device(), 0);
    EXPECT_EQUAL(nbor_emulator_queued(NULL), on_callers);
}

TEST(ON_GPU, a_context_keeps_the_device_that_was_current) {
    nbor_emulator_set_device(1);
    Workload work = open_workload(random, NULL, 0);
    nbor_emulator_set_device(0);
    const int64_t on_callers = nbor_emulator_queued(NULL);
    OK(nbor_build(work.run->context, work.system));
    expect_covering(work.run, &work.scene);
    EXPECT_EQUAL(nbor_emulator_queued(NULL), on_callers);
    EXPECT_EQUAL(nbor_emulator_device(), 0);
}

TEST(ON_GPU, a_device_past_the_last_is_refused) {
    const nbor_options options = for_variant((nbor_options){.cutoff = 1, .gpu = NBOR_GPU(2)});
    nbor_context *context = NULL;
    REFUSED(nbor_init(&options, &context), NBOR_NO_DEVICE, "NBOR_GPU(2)", "0 to 1");
}

TEST(ON_GPU, a_context_can_outlive_its_stream) {
    const nbor_emulator_counters before = nbor_emulator_count();
    void *stream = nbor_emulator_create_stream();
    const Scene scene = gas_scene(random, 50, 3);
    const nbor_system system = scene_geometry(&scene);
    Run *run = open_run((nbor_options){.cutoff = 1, .stream = stream, .time_gpu_phases = 1});
    OK(nbor_build(run->context, &system));
    nbor_emulator_destroy_stream(stream);
    close_runs();
    const nbor_emulator_counters left = counted_since(before);
    EXPECT_EQUAL(left.live_allocations + left.live_events + left.unread_error, 0);
}
