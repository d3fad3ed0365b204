/* The caller's arrays for an export, and their check against the list, slot by slot. */
#ifndef NBOR_TEST_EXPORTS_H
#define NBOR_TEST_EXPORTS_H

#include "run.h"

/* Adds arrays of exactly the target's capacity, in its memory, for all that the list holds.
 * `is_fixed` makes it a target for nbor_enqueue_export. */
nbor_export_target with_arrays(Run *run, nbor_export_target target, const nbor_list *list,
                               bool is_fixed, bool with_reverse);

/* The target has an explicit index_bytes and pitch, and may since have lost any per-slot array. */
void expect_exported(Run *run, nbor_export_target target, nbor_list list);

#endif
