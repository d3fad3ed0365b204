/* What the emulated library offers tests beyond nbor.h: the calls that a program would make to its
 * GPU runtime, counters, and failures on request. Both backends share the two emulated devices. */
#ifndef NBOR_EMULATOR_HOOKS_H
#define NBOR_EMULATOR_HOOKS_H

#include "nbor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nbor_emulator_counters {
    /* Since the process began. */
    int64_t launches;         /* a scan or a sort counts as one */
    int64_t synchronizations; /* of a stream or an event, and the one in freeing memory */
    int64_t pageable_copies;  /* a real runtime may wait in these too */
    int64_t allocations;      /* on a device, or pinned */
    int64_t events_recorded;
    int64_t ranges; /* for profilers */

    /* Now. */
    int64_t live_allocations;
    int64_t live_events;
    int64_t open_ranges;
    int64_t unread_error; /* nonzero: the runtime would report an old failure to this thread */
} nbor_emulator_counters;

NBOR_API nbor_emulator_counters nbor_emulator_count(void);

/* The nth from now fails, counted from 1; 0: none. Both return what was left of the last wish. */
NBOR_API int64_t nbor_emulator_fail_allocation(int64_t nth);
NBOR_API int64_t nbor_emulator_fail_call(int64_t nth); /* of any kind that does not free */

/* The calling thread's current device, 0 or 1. */
NBOR_API int32_t nbor_emulator_device(void);
NBOR_API void nbor_emulator_set_device(int32_t device);

/* Streams belong to the current device. None waits for another, or for NULL, the default one.
 * Their work runs only when they are synchronised. */
NBOR_API void *nbor_emulator_create_stream(void);
NBOR_API void nbor_emulator_destroy_stream(void *stream);
NBOR_API void nbor_emulator_synchronize(void *stream);
NBOR_API void nbor_emulator_queue_upload(void *stream, void *to, const void *from, int64_t bytes);
NBOR_API int64_t nbor_emulator_pending(void *stream); /* operations that have yet to run */
NBOR_API int64_t nbor_emulator_queued(void *stream);  /* operations ever */

/* The graph is NULL if anything was called meanwhile that a capture does not allow. */
NBOR_API void nbor_emulator_begin_capture(void *stream);
NBOR_API void *nbor_emulator_end_capture(void *stream);
NBOR_API void nbor_emulator_launch_graph(void *graph, void *stream);
NBOR_API void nbor_emulator_destroy_graph(void *graph);

#ifdef __cplusplus
}
#endif

#endif
