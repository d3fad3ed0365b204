/* Memory that is freed all at once, so that a test which jumps out on failure leaks nothing.
 * Each block is allocated alone and at its exact size, for the address sanitizer. One thread only.
 */
#ifndef NBOR_TEST_SCRATCH_H
#define NBOR_TEST_SCRATCH_H

#include <stdint.h>

/* Zeroed and never NULL. */
void *scratch_bytes(int64_t bytes);

/* NULL for NULL. */
void *scratch_copy(const void *source, int64_t bytes);

void scratch_release(void);

#define SCRATCH(type, count) ((type *)scratch_bytes((int64_t)sizeof(type) * (count)))
#define LENGTH(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))

#endif
