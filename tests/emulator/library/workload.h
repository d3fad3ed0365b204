/* What the tests of the library's use of the runtime share. They join the C API suite. */
#ifndef NBOR_EMULATOR_WORKLOAD_H
#define NBOR_EMULATOR_WORKLOAD_H

#include "tests/api/verify.h"
#include "tests/emulator/hooks.h"

/* A gas in packed device arrays, with any layout, outputs and filters. */
typedef struct Workload {
    Scene scene;
    Run *run;
    const nbor_system *system;
} Workload;

/* `stream` and `gpu` are as in nbor_options. */
Workload open_workload(Random *random, void *stream, int32_t gpu);

/* Queues a copy of the scene's positions over the system's, as a caller's kernel would. */
void queue_positions(const Workload *work);

/* The counts since `before`; those of what is held now are differences too. */
nbor_emulator_counters counted_since(nbor_emulator_counters before);

#endif
