/* The rules of nbor.h by brute force. It shares no code with the library, whose reference backend
 * has its filters and its finishing stages in common with the fast ones. */
#ifndef NBOR_TEST_ORACLE_H
#define NBOR_TEST_ORACLE_H

#include "entries.h"
#include "scene.h"

/* r for the pair; negative if it is never listed. */
double oracle_radius(const Scene *scene, const nbor_options *options, int32_t i, int32_t j);

/* Sets the entry's vector and distance from its i, j and shift, and returns d2. */
double oracle_measure(const Scene *scene, Entry *entry);

/* Every entry, sorted, with all outputs in double. NBOR_HALF is read as NBOR_HALF_BY_INDEX, and
 * options.trim is ignored. The scene may be a batch, or have sources. */
Entries oracle_entries(const Scene *scene, const nbor_options *options);

#endif
