/* Checks of a run's list against the layout rules and the oracle. */
#ifndef NBOR_TEST_VERIFY_H
#define NBOR_TEST_VERIFY_H

#include "run.h"

/* Any of the offered shapes, or the default one. */
void choose_tile_shape(Random *random, nbor_options *options);

/* The run's tiles as nbor_get_tiles gives them for its list_memory, copied to scratch memory. */
nbor_tiles tiles_of(Run *run);

/* The entries that the set bits of the run's tiles stand for, after checking their layout. */
Entries expand_tiles(Run *run, const Scene *scene);

/* An array in the run's storage for nbor_pack_positions, and the check of what that wrote. */
void *room_for_positions(Run *run, const Scene *scene, int32_t precision);
void expect_packed_positions(Run *run, const Scene *scene, int32_t precision, const void *packed);

/* With the layout NBOR_TILES, and without what that does not allow, apart from nearest. */
nbor_options as_tiles(nbor_options options);

/* Tiles with the run's options, or the nearest that tiles allow, have the entries of its rows. The
 * reference and GPUs, which are slow in tests, try that for a third of the short lists. */
void expect_tiles_alike(const Run *run, const Scene *scene, Entries of_rows);

/* The entries of a list with these options, after checking its layout, totals and order, and that
 * each slot's outputs agree with each other and with the scene. */
Entries read_list(Run *run, nbor_list list, const nbor_options *options, const Scene *scene);

/* read_list for the run's own list. */
Entries listed(Run *run, const Scene *scene);

/* Both are sorted. */
void expect_within(Entries part, Entries whole, const char *complaint);
void expect_same(Entries entries, Entries expected);

/* The entries are exactly the oracle's for these options. */
void expect_oracle(Entries entries, const nbor_options *options, const Scene *scene);

/* The last call failed, and left no list. */
void expect_no_list(Run *run);

/* The run's list is what a build gives. */
Entries expect_exact(Run *run, const Scene *scene);

/* The run's list is what an update may give: at least the pairs within the pair cutoff. */
Entries expect_covering(Run *run, const Scene *scene);

/* Builds, or indexes the scene's sources and searches them; then expect_exact and
 * expect_tiles_alike. */
Entries build_exact(Run *run, const Scene *scene);

/* Searches the sources that the run has indexed, then expect_exact. */
Entries search_exact(Run *run, const Scene *points);

/* build_exact in a new run. */
Entries check_scene(nbor_options options, const Scene *scene);

/* Updates, and returns whether that rebuilt. nbor_check must foretell it, and the list must be
 * right either way. */
bool check_update(Run *run, const Scene *scene);

/* The same through nbor_enqueue and nbor_wait, which must keep the list's storage. */
bool check_enqueue(Run *run, const Scene *scene, bool force);

/* The entries of the run's list in their own order. */
Entries in_list_order(Run *run);
void expect_same_order(Entries entries, Entries expected);

/* For a scene that is large enough to be shared among threads. */
void expect_order_independent_of_threads(nbor_options options, const Scene *scene);

#endif
