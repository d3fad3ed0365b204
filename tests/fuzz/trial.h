/* One input of the fuzzer: steps that edit a scene and its options, or call the library with them.
 */
#ifndef NBOR_FUZZ_TRIAL_H
#define NBOR_FUZZ_TRIAL_H

#include "verify.h"

enum { STEP_BYTES = 4, MOST_STEPS = 40, MOST_BYTES = 6 << 20 };

typedef struct Trial {
    double r; /* the unit of length */
    Scene scene;
    nbor_options options; /* the scene suits these; the runs have the last that were accepted */
    bool options_changed;
    bool relabeled; /* in a way that only nbor_build notices */

    Run *fast;
    Run *reference;
    const Scene *sources; /* what nbor_build_index holds, or NULL */
    Entries entries;      /* of the fast run's last list, if it was read */
    double budget;        /* distances that the reference may still test */
} Trial;

/* `choice` is one byte of the input, and `random` is seeded with two more. */
typedef void Step(Trial *trial, int choice, Random *random);

Step new_scene, new_rule, add_filter, add_ghosts, move, spoil_value, new_options, edit_option;
Step call_build, call_update, call_build_index, call_search, call_export, call_get_cells,
    call_build_tree, call_autotune, call_set_cutoff, call_shrink;

/* About how many distances the reference tests to list `points` against `sources`. */
double reference_cost(const Scene *points, const Scene *sources, const nbor_options *options);

/* In all trials so far. */
extern int64_t entries_compared;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
