/* A context under test, with the way its input is stored and the memory its list is read from.
 * Both are drawn at random, so every test also covers strides, storage forms and, on a GPU, the
 * four routes from host or device positions to a host or device list. */
#ifndef NBOR_TEST_RUN_H
#define NBOR_TEST_RUN_H

#include "entries.h"
#include "generators.h"
#include "harness.h"
#include "oracle.h"

/* Zero is packed host arrays of the default types. Wishes that would lose data are ignored. */
typedef struct Storage {
    int32_t memory;
    int32_t position_padding; /* numbers after each particle's coordinates */
    int32_t padding;          /* the same for the other arrays */
    bool separate_axes;
    bool cell_array;
    bool periodic_array;
    bool narrow_tags;
    bool narrow_reals;
    bool exclusion_rows;
    bool omit_levels;
} Storage;

typedef struct Run {
    nbor_context *context;
    nbor_options options;
    Storage storage;
    int32_t list_memory;
    struct Block *blocks;
    struct Run *previous;
} Run;

/* The options with their size, the variant's backend and instruction set, and the suite's method
 * unless they name one. */
nbor_options for_variant(nbor_options options);

/* Runs are closed at the end of the case. */
Run *open_run(nbor_options options);
Run *open_run_as_given(nbor_options options);
void close_runs(void);

/* With packed host input, for tests that edit what `stage` returns. */
Run *open_plain_run(nbor_options options);

/* Passes run->options to the context. */
void apply_options(Run *run);

/* A copy of host data in `memory`, and a host copy of data there. NULL for NULL. */
void *put(Run *run, int32_t memory, const void *data, int64_t bytes);
void *take(Run *run, int32_t memory, const void *data, int64_t bytes);

/* The scene in the run's storage. Whatever the library must not read is NaN or -1. */
const nbor_system *stage(Run *run, const Scene *scene);

/* The same for the request, which gets its size and the scene's masses and softenings. */
const nbor_tree_request *stage_request(Run *run, const Scene *scene, nbor_tree_request request);

/* Overwrites all that `put` and `stage` have returned. */
void spoil_input(Run *run);

/* nbor_build_index, from arrays that are then overwritten. */
void index_sources(Run *run, const Scene *sources);
nbor_status try_search(Run *run, const Scene *points);

/* For a scene with sources, the two above. */
nbor_status try_build(Run *run, const Scene *scene);
Run *built_run(nbor_options options, const Scene *scene);
bool is_stale(Run *run, const Scene *scene);

/* Returns whether it rebuilt. */
bool update(Run *run, const Scene *scene);

nbor_statistics statistics_of(Run *run);

/* The list as nbor_get gives it for the run's list_memory. */
nbor_list list_of(Run *run);

/* A copy in scratch memory. */
nbor_list copy_to_host(Run *run, nbor_list list);

#endif
