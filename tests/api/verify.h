/* Checks of a run's list against the layout rules and the oracle. */
#ifndef NBOR_TEST_VERIFY_H
#define NBOR_TEST_VERIFY_H

#include "run.h"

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

/* The run's list is what a build gives. */
Entries expect_exact(Run *run, const Scene *scene);

/* The run's list is what an update may give: at least the pairs within the pair cutoff. */
Entries expect_covering(Run *run, const Scene *scene);

/* Builds, then expect_exact. */
Entries build_exact(Run *run, const Scene *scene);

/* The same in a new run. */
Entries check_scene(nbor_options options, const Scene *scene);

/* Updates, and returns whether that rebuilt. nbor_check must foretell it, and the list must be
 * right either way. */
bool check_update(Run *run, const Scene *scene);

/* The entries of the run's list in their own order. */
Entries in_list_order(Run *run);
void expect_same_order(Entries entries, Entries expected);

#endif
