/* One input of the fuzzer: steps that edit a scene and its options, or call the library with them.
 */
#ifndef NBOR_FUZZ_TRIAL_H
#define NBOR_FUZZ_TRIAL_H

#include "verify.h"

enum { STEP_BYTES = 4, MOST_STEPS = 40, MOST_BYTES = 6 << 20 };

/* What options.should_stop of the fast run works on. */
typedef struct Stop {
    int64_t asks_left; /* 0: it does not stop */
    bool is_due;       /* it has told the present call to stop */
    bool repeats;      /* the stopped call is made again at once */
} Stop;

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
    Run as_built;         /* the fast run, with the options of that list */
    Scene built_scene;
    Stop stop;
    double budget; /* distances that the reference may still test */
} Trial;

/* `choice` is one byte of the input, and `random` is seeded with two more. */
typedef void Step(Trial *trial, int choice, Random *random);

Step new_scene, new_rule, add_filter, add_ghosts, move, spoil_value, new_options, edit_option,
    use_tiles, stop_soon;
Step call_build, call_update, call_build_index, call_search, call_export, call_get_cells,
    call_build_tree, call_autotune, call_set_cutoff, call_shrink, call_release_threads,
    call_export_reverse, call_sum;

/* The run has tiles of the scene. */
void check_packing(Run *run, const Scene *scene);

/* About how many distances the reference tests to list `points` against `sources`. */
double reference_cost(const Scene *points, const Scene *sources, const nbor_options *options);

/* What has been checked in all trials so far. The three sums are in the order of SumKind. */
enum {
    ROW_ENTRIES,
    TILE_ENTRIES,
    COUNTED_ENTRIES,
    BINNED_ENTRIES,
    JOINED_ENTRIES,
    EXPORTED_SLOTS,
    FIXED_SLOTS,
    REVERSE_SLOTS,
    STOPS,
    TALLIES
};
extern int64_t tallies[TALLIES];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
