#include "rig.h"

#include <stdio.h>

enum { PARTICLES = 700, CELL_VALUES = 9, SKIPPED = 77 };

static const size_t cell_bytes = CELL_VALUES * sizeof(double);
static const size_t position_bytes = PARTICLES * sizeof(Point);

static bool has_gpu(void) {
    int devices = 0;
    return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

int rig_main(const struct CMUnitTest *tests, size_t count, int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (_cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0)
        return 1;
    if (has_gpu())
        return 0;
    puts("skipped: these tests need a CUDA GPU");
    return SKIPPED;
}

Rig *rig_open(void **state) {
    if (!has_gpu())
        skip();
    Rig *rig = *state = SCRATCH(Rig, 1);
    rig->scene = gas_scene(&rig->random, PARTICLES, 6);
    assert_cuda(cudaStreamCreateWithFlags(&rig->stream, cudaStreamNonBlocking));
    assert_cuda(cudaStreamCreateWithFlags(&rig->reader, cudaStreamNonBlocking));
    assert_cuda(cudaMalloc((void **)&rig->live, cell_bytes + position_bytes));
    assert_cuda(cudaMalloc((void **)&rig->staged, cell_bytes + position_bytes));
    assert_cuda(cudaMalloc(&rig->spare, cell_bytes + position_bytes));
    rig->system = scene_geometry(&rig->scene);
    rig->system.memory = NBOR_DEVICE;
    rig->system.positions = rig->live + CELL_VALUES;
    /* The longest row of a gas varies much from one draw to the next, hence the headroom. */
    rig->options = (nbor_options){.struct_size = sizeof(nbor_options),
                                  .backend = NBOR_CUDA,
                                  .stream = rig->stream,
                                  .cutoff = 1,
                                  .skin = 0.2,
                                  .outputs = NBOR_SHIFTS | NBOR_VECTORS | NBOR_DISTANCES,
                                  .headroom = 1};
    return rig;
}

int rig_teardown(void **state) {
    Rig *rig = *state;
    if (!rig)
        return 0;
    *state = NULL;
    assert_cuda(cudaDeviceSynchronize());
    if (rig->graph)
        assert_cuda(cudaGraphExecDestroy(rig->graph));
    nbor_free(rig->context);
    assert_cuda(cudaFree(rig->spare));
    assert_cuda(cudaFree(rig->staged));
    assert_cuda(cudaFree(rig->live));
    assert_cuda(cudaStreamDestroy(rig->reader));
    assert_cuda(cudaStreamDestroy(rig->stream));
    scratch_release();
    return 0;
}

void rig_start(Rig *rig) {
    rig_stage(rig);
    rig_publish(rig);
    assert_nbor(nbor_init(&rig->options, &rig->context));
    assert_nbor(nbor_build(rig->context, &rig->system));
}

void rig_stage(Rig *rig) {
    assert_cuda(cudaMemcpyAsync(rig->staged, rig->scene.cell, cell_bytes, cudaMemcpyHostToDevice,
                                rig->options.stream));
    assert_cuda(cudaMemcpyAsync(rig->staged + CELL_VALUES, rig->scene.x, position_bytes,
                                cudaMemcpyHostToDevice, rig->options.stream));
    assert_cuda(cudaStreamSynchronize(rig->options.stream));
}

void rig_publish(Rig *rig) {
    assert_cuda(cudaMemcpyAsync(rig->live, rig->staged, cell_bytes + position_bytes,
                                cudaMemcpyDeviceToDevice, rig->options.stream));
}

void rig_capture(Rig *rig, int32_t force) {
    if (rig->graph)
        assert_cuda(cudaGraphExecDestroy(rig->graph));
    rig->graph = NULL;

    /* The capture ends before any assertion: left open, it would fail all later tests. */
    cudaGraph_t graph = NULL;
    assert_cuda(cudaStreamBeginCapture(rig->stream, cudaStreamCaptureModeGlobal));
    const nbor_status enqueued = nbor_enqueue(rig->context, &rig->system, force);
    const cudaError_t captured = cudaStreamEndCapture(rig->stream, &graph);
    assert_nbor(enqueued);
    assert_cuda(captured);
    assert_cuda(cudaGraphInstantiate(&rig->graph, graph, 0));
    assert_cuda(cudaGraphDestroy(graph));
}

nbor_status rig_replay(Rig *rig) {
    rig_stage(rig);
    rig_publish(rig);
    assert_cuda(cudaGraphLaunch(rig->graph, rig->stream));
    return nbor_wait(rig->context);
}

void *rig_peek(Rig *rig, const void *on_device, int64_t bytes) {
    if (!on_device)
        return NULL;
    void *copy = scratch_bytes(bytes);
    assert_cuda(
        cudaMemcpyAsync(copy, on_device, (size_t)bytes, cudaMemcpyDeviceToHost, rig->reader));
    assert_cuda(cudaStreamSynchronize(rig->reader));
    return copy;
}

nbor_list rig_list(Rig *rig) {
    nbor_list list = {.struct_size = sizeof list};
    assert_nbor(nbor_get(rig->context, NBOR_DEVICE, &list));
    return list;
}

nbor_statistics rig_statistics(Rig *rig) {
    nbor_statistics statistics = {.struct_size = sizeof statistics};
    assert_nbor(nbor_get_statistics(rig->context, &statistics));
    return statistics;
}

static Entries device_entries(Rig *rig) {
    nbor_list list = rig_list(rig);
    list.counts = rig_peek(rig, list.counts, list.rows * 4);
    list.total_counts = rig_peek(rig, list.total_counts, list.rows * 4);
    list.offsets = rig_peek(rig, list.offsets, list.rows * 8);
    list.neighbors = rig_peek(rig, list.neighbors, list.slots * 4);
    list.shifts = rig_peek(rig, list.shifts, list.slots * 3 * 4);
    list.vectors = rig_peek(rig, list.vectors, list.slots * 3 * 8);
    list.distances = rig_peek(rig, list.distances, list.slots * 8);
    const Entries entries = entries_of_list(&list, 0);
    assert_int_equal(entries.count, list.entries);
    return entries;
}

static Entries reference_entries(const Rig *rig, double skin) {
    const nbor_options options = {.struct_size = sizeof options,
                                  .backend = NBOR_REFERENCE,
                                  .cutoff = rig->options.cutoff,
                                  .skin = skin,
                                  .pairs = rig->options.pairs,
                                  .nearest = rig->options.nearest,
                                  .outputs = rig->options.outputs};
    const nbor_system system = scene_geometry(&rig->scene);
    nbor_list list = {.struct_size = sizeof list};
    nbor_context *context = NULL;
    assert_nbor(nbor_init(&options, &context));
    assert_nbor(nbor_build(context, &system));
    assert_nbor(nbor_get(context, NBOR_HOST, &list));
    const Entries entries = entries_of_list(&list, 0);
    nbor_free(context);
    assert_true(entries.count > PARTICLES);
    return entries;
}

static void assert_holds(Entries found, Entries expected) {
    const Entry *missing = entries_first_missing(expected, found);
    if (missing)
        fail_msg("the device's list lacks %s", entry_text(missing));
}

void assert_exact_list(Rig *rig) {
    const Entries found = device_entries(rig);
    const Entries expected = reference_entries(rig, rig->options.skin);
    assert_holds(found, expected);
    assert_int_equal(found.count, expected.count);
}

void assert_sufficient_list(Rig *rig) {
    assert_holds(device_entries(rig), reference_entries(rig, 0));
}
