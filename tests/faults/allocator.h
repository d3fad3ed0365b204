/* Stands in for operator new and posix_memalign, the two ways in which the library allocates. */
#ifndef NBOR_TEST_ALLOCATOR_H
#define NBOR_TEST_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fails the nth allocation from now, counted from 1, and if `lasting` all after it. */
void fail_allocation(int64_t nth, bool lasting);

/* Ends that, and returns whether one failed. */
bool stop_failing(void);

int64_t live_allocations(void);

#ifdef __cplusplus
}
#endif

#endif
