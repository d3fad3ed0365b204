/* A gas in device memory, with a context on a non-blocking stream. It talks to CUDA directly, as an
 * engine would, so it needs a real GPU. */
#ifndef NBOR_TEST_RIG_H
#define NBOR_TEST_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda_runtime_api.h>

#include "entries.h"
#include "generators.h"
#include "scratch.h"

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")
#define assert_nbor(call) assert_string_equal((call) == NBOR_OK ? "" : nbor_last_error(), "")

typedef struct Rig {
    Random random;
    Scene scene;          /* what the device holds once the stream is done */
    nbor_options options; /* may be changed until rig_start */
    nbor_system system;
    nbor_context *context;
    cudaStream_t stream;
    cudaStream_t reader; /* ordered with no other stream */
    cudaGraphExec_t graph;
    double *live; /* what system points to: the cell, then the positions */
    double *staged;
    void *spare; /* as large as the other two */
} Rig;

/* Skips the test if there is no GPU. */
Rig *rig_open(void **state);

/* Closes the rig, if one is open. */
int rig_teardown(void **state);

#define RIG_TEST(test) cmocka_unit_test_teardown(test, rig_teardown)

/* Runs the tests, or those that match the pattern in argv[1], and returns the exit status. */
int rig_main(const struct CMUnitTest *tests, size_t count, int argc, char **argv);

/* Makes the context and builds the first list. */
void rig_start(Rig *rig);

/* Sends the scene to `staged`, and waits. */
void rig_stage(Rig *rig);

/* Queues the copy from `staged` to `live` on options.stream. */
void rig_publish(Rig *rig);

/* Captures nbor_enqueue, in the mode that forbids allocating and waiting. */
void rig_capture(Rig *rig, int32_t force);

/* Sends the scene and replays the graph. Returns what nbor_wait does. */
nbor_status rig_replay(Rig *rig);

/* Copies device memory to scratch memory, without waiting for the context's stream. */
void *rig_peek(Rig *rig, const void *on_device, int64_t bytes);

nbor_list rig_list(Rig *rig);
nbor_statistics rig_statistics(Rig *rig);

/* The list in device memory equals that of NBOR_REFERENCE for the scene. */
void assert_exact_list(Rig *rig);

/* It holds at least the pairs within the cutoff, with the right outputs. */
void assert_sufficient_list(Rig *rig);

#endif
