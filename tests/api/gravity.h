/* Checks of a gravity tree against sums over the particles. */
#ifndef NBOR_TEST_GRAVITY_H
#define NBOR_TEST_GRAVITY_H

#include "run.h"

nbor_status try_build_tree(Run *run, const Scene *scene, nbor_tree_request request);

/* The tree as nbor_get_tree gives it for the run's list_memory, copied to scratch memory, with
 * indices that count from 0. */
nbor_tree tree_of(Run *run);

/* Everything that nbor.h says of the tree. With request.refit, a leaf may be overfull. */
void expect_tree(const nbor_tree *tree, const Scene *scene, nbor_tree_request request);

/* Builds the tree, checks it and returns it. */
nbor_tree check_tree(Run *run, const Scene *scene, nbor_tree_request request);

#endif
