/* A context keeps to its own GPU, and leaves the caller's current one alone. */
#include "rig.h"

#include <threads.h>

static int device_count(void) {
    int devices = 0;
    assert_cuda(cudaGetDeviceCount(&devices));
    return devices;
}

static int current_device(void) {
    int device = -1;
    assert_cuda(cudaGetDevice(&device));
    return device;
}

static void calls_leave_another_gpu_current(void **state) {
    Rig *rig = rig_open(state);
    if (device_count() < 2) {
        print_message("this test needs two GPUs\n");
        skip();
    }
    rig_stage(rig);
    rig_publish(rig);
    rig->options.gpu = NBOR_GPU(0);
    assert_cuda(cudaSetDevice(1));

    assert_nbor(nbor_init(&rig->options, &rig->context));
    assert_int_equal(current_device(), 1);
    assert_nbor(nbor_build(rig->context, &rig->system));
    assert_int_equal(current_device(), 1);
    assert_nbor(nbor_enqueue(rig->context, &rig->system, 1));
    assert_nbor(nbor_wait(rig->context));
    assert_int_equal(current_device(), 1);

    struct cudaPointerAttributes attributes;
    assert_cuda(cudaPointerGetAttributes(&attributes, rig_list(rig).neighbors));
    assert_int_equal(attributes.device, 0);
    assert_exact_list(rig);

    rig->system.count = -1;
    assert_int_equal(nbor_build(rig->context, &rig->system), NBOR_INVALID_ARGUMENT);
    assert_int_equal(current_device(), 1);
    nbor_free(rig->context);
    rig->context = NULL;
    assert_int_equal(current_device(), 1);
    assert_cuda(cudaSetDevice(0));
}

static void a_missing_gpu_is_refused_and_harms_nothing(void **state) {
    Rig *rig = rig_open(state);
    nbor_options options = rig->options;
    options.gpu = NBOR_GPU(device_count());
    assert_int_equal(nbor_init(&options, &rig->context), NBOR_NO_DEVICE);
    assert_cuda(cudaGetLastError());
    rig_start(rig);
    assert_exact_list(rig);
}

static int build_in_thread(void *rig_pointer) {
    Rig *rig = rig_pointer;
    return nbor_build(rig->context, &rig->system);
}

static void a_thread_new_to_cuda_can_use_the_context(void **state) {
    Rig *rig = rig_open(state);
    rig_start(rig);
    jiggle(&rig->random, &rig->scene, 0.5);
    rig_stage(rig);
    rig_publish(rig);

    thrd_t thread;
    int status = -1;
    assert_int_equal(thrd_create(&thread, build_in_thread, rig), thrd_success);
    assert_int_equal(thrd_join(thread, &status), thrd_success);
    assert_int_equal(status, NBOR_OK);
    assert_exact_list(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_missing_gpu_is_refused_and_harms_nothing),
        RIG_TEST(a_thread_new_to_cuda_can_use_the_context),
        RIG_TEST(calls_leave_another_gpu_current),
    };
    return rig_main(tests, LENGTH(tests), argc, argv);
}
