/* The library's work keeps its place in the caller's stream, and touches no other. */
#include "rig.h"

#include <stdatomic.h>
#include <threads.h>

/* Slow work that ends when told to, or else after a number of milliseconds. */
static struct {
    int milliseconds;
    atomic_bool released;
    atomic_bool ended;
} stall;

enum { BRIEFLY = 100, UNTIL_RELEASED = 3000 };

static void CUDART_CB run_stall(void *unused) {
    (void)unused;
    for (int waited = 0; waited < stall.milliseconds && !stall.released; waited++)
        (void)thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    stall.ended = true;
}

static void stall_stream(cudaStream_t stream, int milliseconds) {
    stall.milliseconds = milliseconds;
    stall.released = false;
    stall.ended = false;
    assert_cuda(cudaLaunchHostFunc(stream, run_stall, NULL));
}

static void assert_stalled_and_release(void) {
    const bool ended = stall.ended;
    stall.released = true;
    if (ended)
        fail_msg("%s", "the call waited for the slow work");
}

/* Work that jumps the queue sees the old positions. */
static void move_behind_stall(Rig *rig, int milliseconds) {
    jiggle(&rig->random, &rig->scene, 0.5);
    rig_stage(rig);
    stall_stream(rig->options.stream, milliseconds);
    rig_publish(rig);
}

/* CUDA loads a kernel at its first launch, and may then wait for the whole device. That would hide
 * a wrong order, and look like a wait by the library. */
static void start_and_load_kernels(Rig *rig) {
    rig_start(rig);
    assert_nbor(nbor_enqueue(rig->context, &rig->system, 0));
    assert_nbor(nbor_wait(rig->context));
    assert_nbor(nbor_build(rig->context, &rig->system));
}

static void check_build_behind_stall(Rig *rig) {
    start_and_load_kernels(rig);
    move_behind_stall(rig, BRIEFLY);
    assert_nbor(nbor_build(rig->context, &rig->system));
    assert_exact_list(rig);
}

static void build_follows_slow_work(void **state) {
    check_build_behind_stall(rig_open(state));
}

static void build_follows_slow_work_on_the_default_stream(void **state) {
    Rig *rig = rig_open(state);
    rig->options.stream = NULL;
    check_build_behind_stall(rig);
}

static void build_follows_slow_work_on_the_per_thread_stream(void **state) {
    Rig *rig = rig_open(state);
    rig->options.stream = cudaStreamPerThread;
    check_build_behind_stall(rig);
}

static void check_and_update_follow_slow_work(void **state) {
    Rig *rig = rig_open(state);
    start_and_load_kernels(rig);
    int32_t flag = 1;
    assert_nbor(nbor_check(rig->context, &rig->system, &flag));
    assert_false(flag);

    move_behind_stall(rig, BRIEFLY);
    assert_nbor(nbor_check(rig->context, &rig->system, &flag));
    assert_true(flag);

    assert_nbor(nbor_build(rig->context, &rig->system));
    move_behind_stall(rig, BRIEFLY);
    assert_nbor(nbor_update(rig->context, &rig->system, &flag));
    assert_true(flag);
    assert_exact_list(rig);
}

static void enqueue_keeps_its_place_and_does_not_wait(void **state) {
    Rig *rig = rig_open(state);
    start_and_load_kernels(rig);
    const nbor_list list = rig_list(rig);
    const int64_t bytes = list.rows * 4;

    move_behind_stall(rig, UNTIL_RELEASED);
    assert_nbor(nbor_enqueue(rig->context, &rig->system, 0));
    assert_stalled_and_release();
    assert_cuda(cudaMemcpyAsync(rig->spare, list.counts, (size_t)bytes, cudaMemcpyDeviceToDevice,
                                rig->stream));
    assert_nbor(nbor_wait(rig->context));
    assert_exact_list(rig);
    assert_memory_equal(rig_peek(rig, rig->spare, bytes), rig_peek(rig, list.counts, bytes), bytes);
}

static void reorder_and_copy_follow_slow_work(void **state) {
    Rig *rig = rig_open(state);
    rig_start(rig);
    const nbor_reordering identity = {.struct_size = sizeof identity,
                                      .count = rig->scene.count,
                                      .element_bytes = sizeof(Point),
                                      .memory = NBOR_DEVICE,
                                      .source = rig->system.positions,
                                      .destination = rig->spare};
    const int64_t bytes = identity.count * identity.element_bytes;
    void *copy = scratch_bytes(bytes);
    assert_nbor(nbor_reorder(rig->context, &identity)); /* loads its kernel */

    move_behind_stall(rig, BRIEFLY);
    assert_nbor(nbor_reorder(rig->context, &identity));
    assert_nbor(nbor_copy(rig->context, NBOR_HOST, copy, NBOR_DEVICE, rig->spare, bytes));
    assert_memory_equal(copy, rig->scene.x, bytes);
}

/* A stall on the default stream holds up both its use and a wait for the whole device. */
static void steady_build_ignores_other_streams(void **state) {
    Rig *rig = rig_open(state);
    start_and_load_kernels(rig);
    stall_stream(cudaStreamLegacy, UNTIL_RELEASED);
    assert_nbor(nbor_build(rig->context, &rig->system));
    assert_stalled_and_release();
    assert_exact_list(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(build_follows_slow_work),
        RIG_TEST(build_follows_slow_work_on_the_default_stream),
        RIG_TEST(build_follows_slow_work_on_the_per_thread_stream),
        RIG_TEST(check_and_update_follow_slow_work),
        RIG_TEST(enqueue_keeps_its_place_and_does_not_wait),
        RIG_TEST(reorder_and_copy_follow_slow_work),
        RIG_TEST(steady_build_ignores_other_streams),
    };
    return rig_main(tests, LENGTH(tests), argc, argv);
}
