/* Steps that get the cells, or build a gravity tree. */
#include "both.h"

#include "gravity.h"

#include <math.h>

void call_get_cells(Trial *trial, int choice, Random *random) {
    (void)choice;
    (void)random;
    nbor_cells fast = {.struct_size = sizeof fast};
    nbor_cells reference = fast;
    const nbor_status status = noted(nbor_get_cells(trial->fast->context, NBOR_HOST, &fast));
    if (is_over_budget(status))
        return;
    EXPECT_EQUAL(nbor_get_cells(trial->reference->context, NBOR_HOST, &reference), status);
    if (status != NBOR_OK)
        return;
    EXPECT(fast.particles == reference.particles && fast.occupied == reference.occupied);
    const int64_t neighbors = fast.neighbor_offsets[fast.occupied];
    trial->budget -= 4 * (double)neighbors;
    EXPECT_EQUAL(neighbors, reference.neighbor_offsets[fast.occupied]);
    for (int64_t k = 0; k < fast.particles; k++)
        EXPECT_EQUAL(fast.order[k], reference.order[k]);
    for (int64_t k = 0; k < neighbors; k++)
        EXPECT_EQUAL(fast.neighbor_cells[k], reference.neighbor_cells[k]);
}

/* Near the subnormal numbers, errors are no longer relative, and leaves are not split. */
static bool has_vanishing_lengths(const Scene *scene) {
    bool found = false;
    for (int32_t k = 0; k < 3 * scene_size(scene); k++)
        found |= scene->x[k / 3][k % 3] != 0 && fabs(scene->x[k / 3][k % 3]) < 1e-270;
    return found;
}

/* Both backends share this code, so the tree is checked against direct sums. */
void call_build_tree(Trial *trial, int choice, Random *random) {
    send_options(trial);
    Scene scene = trial->scene;
    const int32_t size = scene_size(&scene);
    trial->budget -= 300.0 * size;
    scene.masses = choice & 1 ? SCRATCH(double, size) : NULL;
    scene.softenings = choice & 2 ? scene.masses : NULL;
    for (int32_t i = 0; scene.masses && i < size; i++)
        scene.masses[i] = random_chance(random, 0.3) ? 0 : random_magnitude(random, 1e-9, 1e9);
    const nbor_tree_request request = {.leaf_size = choice >> 2 & 3,
                                       .group_size = choice & 16 ? 3 : 0,
                                       .refit = choice & 32,
                                       .skip_interactions = choice >= 224,
                                       .theta = random_magnitude(random, 0.05, 5)};
    nbor_tree tree = {.struct_size = sizeof tree};
    if (noted(try_build_tree(trial->fast, &scene, request)) != NBOR_OK) {
        REFUSED(nbor_get_tree(trial->fast->context, NBOR_HOST, &tree), NBOR_NO_LIST, "tree");
        return;
    }
    tree = tree_of(trial->fast);
    if (!has_vanishing_lengths(&scene))
        expect_tree(&tree, &scene, request);
}
