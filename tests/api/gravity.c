#include "gravity.h"

#include <float.h>
#include <math.h>

/* For sums of a few thousand doubles, relative to the size of their terms. */
static const double tolerance = 1e-13;

nbor_status try_build_tree(Run *run, const Scene *scene, nbor_tree_request request) {
    return nbor_build_tree(run->context, stage(run, scene), stage_request(run, scene, request));
}

static const int32_t *take_indices(Run *run, const int32_t *indices, int64_t count) {
    int32_t *copy = take(run, run->list_memory, indices, 4 * count);
    for (int64_t k = 0; k < count; k++)
        copy[k] -= run->options.index_base;
    return copy;
}

nbor_tree tree_of(Run *run) {
    nbor_tree tree = {.struct_size = sizeof tree};
    OK(nbor_get_tree(run->context, run->list_memory, &tree));
#define TAKE(array, count)                                                                         \
    tree.array = take(run, run->list_memory, tree.array, (count) * (int64_t)sizeof *tree.array)
    TAKE(level_starts, tree.levels + 1);
    TAKE(child_counts, tree.nodes);
    TAKE(starts, tree.nodes);
    TAKE(ends, tree.nodes);
    TAKE(masses, tree.nodes);
    TAKE(centers, 3 * tree.nodes);
    TAKE(moments, 6 * tree.nodes);
    TAKE(boxes, 6 * tree.nodes);
    TAKE(softenings, tree.nodes);
    TAKE(opening_radii, tree.nodes);
    TAKE(group_starts, tree.groups + 1);
    TAKE(group_boxes, 6 * tree.groups);
    TAKE(accepted_offsets, tree.groups + 1);
    TAKE(opened_offsets, tree.groups + 1);
#undef TAKE
    tree.order = take_indices(run, tree.order, tree.particles);
    tree.first_children = take_indices(run, tree.first_children, tree.nodes);
    if (tree.accepted_offsets && tree.opened_offsets) {
        tree.accepted_nodes =
            take_indices(run, tree.accepted_nodes, tree.accepted_offsets[tree.groups]);
        tree.opened_leaves =
            take_indices(run, tree.opened_leaves, tree.opened_offsets[tree.groups]);
    }
    return tree;
}

static void expect_near(const char *what, int64_t node, double value, long double exact,
                        double allowed) {
    if (!(fabsl(value - exact) <= allowed))
        FAIL("%s of node %ld is %.17g, expected %.17Lg within %g", what, (long)node, value, exact,
             allowed);
}

static void expect_tight(const double box[6], const nbor_tree *tree, const Scene *scene,
                         int32_t start, int32_t end) {
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (int32_t place = start; place < end; place++) {
            low = fmin(low, scene->x[tree->order[place]][axis]);
            high = fmax(high, scene->x[tree->order[place]][axis]);
        }
        if (box[axis] != low || box[3 + axis] != high)
            FAIL("places %d to %d span %.17g to %.17g on axis %d, but their box %.17g to %.17g",
                 start, end, low, high, axis, box[axis], box[3 + axis]);
    }
}

static double longest_side(const double box[6]) {
    return fmax(fmax(box[3] - box[0], box[4] - box[1]), box[5] - box[2]);
}

/* What rounding may do to a point in the box. */
static double blur_of(const double box[6]) {
    double largest = 0;
    for (int k = 0; k < 6; k++)
        largest = fmax(largest, fabs(box[k]));
    return tolerance * largest;
}

static void check_moments(const nbor_tree *tree, const Scene *scene, int64_t node,
                          const long double center[3]) {
    static const int axes[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    const double blur = blur_of(&tree->boxes[6 * node]);
    const double side = longest_side(&tree->boxes[6 * node]);
    for (int k = 0; k < 6; k++) {
        const int a = axes[k][0];
        const int b = axes[k][1];
        long double sum = 0;
        for (int32_t place = tree->starts[node]; place < tree->ends[node]; place++) {
            const int32_t i = tree->order[place];
            sum += (scene->masses ? scene->masses[i] : 1) * (scene->x[i][a] - center[a]) *
                   (scene->x[i][b] - center[b]);
        }
        expect_near("a moment", node, tree->moments[6 * node + k], sum,
                    2 * tree->masses[node] * (side + blur) * blur + DBL_MIN);
    }
}

static void check_properties(const nbor_tree *tree, const Scene *scene, int64_t node,
                             double theta) {
    const double *box = &tree->boxes[6 * node];
    expect_tight(box, tree, scene, tree->starts[node], tree->ends[node]);
    long double mass = 0;
    long double center[3] = {0};
    double softening = 0;
    for (int32_t place = tree->starts[node]; place < tree->ends[node]; place++) {
        const int32_t i = tree->order[place];
        const long double own = scene->masses ? scene->masses[i] : 1;
        mass += own;
        for (int axis = 0; axis < 3; axis++)
            center[axis] += own * scene->x[i][axis];
        softening = fmax(softening, scene->softenings ? scene->softenings[i] : 0);
    }
    expect_near("the mass", node, tree->masses[node], mass, tolerance * (double)mass);
    expect_near("the softening", node, tree->softenings[node], softening, 0);
    long double offset = 0;
    for (int axis = 0; axis < 3; axis++) {
        const long double middle = ((long double)box[axis] + box[3 + axis]) / 2;
        center[axis] = mass > 0 ? center[axis] / mass : middle;
        offset = hypotl(offset, center[axis] - middle);
        expect_near("the center", node, tree->centers[3 * node + axis], center[axis], blur_of(box));
    }
    const long double radius = longest_side(box) / theta + offset;
    expect_near("the opening radius", node, tree->opening_radii[node], radius,
                tolerance * (double)radius + 2 * blur_of(box));
    check_moments(tree, scene, node, center);
}

/* Returns each node's parent, and -1 for the root. */
static const int32_t *check_shape(const nbor_tree *tree, nbor_tree_request request) {
    int32_t *parents = SCRATCH(int32_t, tree->nodes);
    EXPECT(tree->level_starts[0] == 0 && tree->level_starts[1] == 1);
    EXPECT_EQUAL(tree->level_starts[tree->levels], tree->nodes);
    EXPECT(tree->starts[0] == 0 && tree->ends[0] == tree->particles);
    parents[0] = -1;
    int64_t children = 0;
    for (int32_t node = 0, level = 0; node < tree->nodes; node++) {
        level += node == tree->level_starts[level + 1];
        EXPECT(node < tree->level_starts[level + 1] && tree->starts[node] < tree->ends[node]);
        const int32_t count = tree->child_counts[node];
        if (count == 0) {
            EXPECT(tree->ends[node] - tree->starts[node] <= request.leaf_size || request.refit ||
                   longest_side(&tree->boxes[6 * node]) <= 0x1p-40 * longest_side(tree->bounds));
            continue;
        }
        const int32_t first = tree->first_children[node];
        EXPECT(count >= 2 && count <= 8 && level + 1 < tree->levels);
        EXPECT(first >= tree->level_starts[level + 1] &&
               first + count <= tree->level_starts[level + 2]);
        int32_t place = tree->starts[node];
        for (int32_t child = first; child < first + count; place = tree->ends[child++]) {
            EXPECT_EQUAL(tree->starts[child], place);
            parents[child] = node;
        }
        EXPECT_EQUAL(place, tree->ends[node]);
        children += count;
    }
    EXPECT_EQUAL(children, tree->nodes - 1);
    return parents;
}

/* The rule of acceptance, with the opening radius scaled by `factor`. */
static bool accepts(const nbor_tree *tree, int64_t group, int32_t node, double factor) {
    if (tree->starts[node] < tree->group_starts[group + 1] &&
        tree->ends[node] > tree->group_starts[group])
        return false;
    const double *box = &tree->group_boxes[6 * group];
    Point gap;
    for (int axis = 0; axis < 3; axis++) {
        const double center = tree->centers[3 * node + axis];
        gap[axis] = fmax(0, fmax(box[axis] - center, center - box[3 + axis]));
    }
    return hypot(hypot(gap[0], gap[1]), gap[2]) > factor * tree->opening_radii[node];
}

static void check_interactions(const nbor_tree *tree, const int32_t *parents, int64_t group) {
    /* How many more listed nodes hold this place than the one before it. */
    int32_t *steps = SCRATCH(int32_t, tree->particles + 1);
    for (int opened = 0; opened <= 1; opened++) {
        const int64_t *offsets = opened ? tree->opened_offsets : tree->accepted_offsets;
        EXPECT(offsets[0] == 0 && offsets[group] <= offsets[group + 1]);
        for (int64_t k = offsets[group]; k < offsets[group + 1]; k++) {
            const int32_t node = (opened ? tree->opened_leaves : tree->accepted_nodes)[k];
            EXPECT(node >= 0 && node < tree->nodes);
            EXPECT(opened ? tree->child_counts[node] == 0
                          : accepts(tree, group, node, 1 - tolerance));
            for (int32_t above = opened ? node : parents[node]; above >= 0; above = parents[above])
                EXPECT(!accepts(tree, group, above, 1 + tolerance));
            steps[tree->starts[node]]++;
            steps[tree->ends[node]]--;
        }
    }
    for (int32_t place = 0, times = 0; place < tree->particles; place++)
        if ((times += steps[place]) != 1)
            FAIL("group %ld meets place %d %d times", (long)group, place, times);
}

void expect_tree(const nbor_tree *tree, const Scene *scene, nbor_tree_request request) {
    request.leaf_size = request.leaf_size ? request.leaf_size : 16;
    request.group_size = request.group_size ? request.group_size : 32;
    request.theta = request.theta != 0 ? request.theta : 0.5;
    const int32_t size = scene_size(scene);
    EXPECT_EQUAL(tree->particles, size);
    if (request.skip_interactions)
        EXPECT(!tree->accepted_offsets && !tree->accepted_nodes && !tree->opened_offsets &&
               !tree->opened_leaves);
    else
        EXPECT(tree->accepted_offsets && tree->opened_offsets);
    EXPECT(tree->level_starts && tree->group_starts);
    EXPECT(tree->group_starts[0] == 0 && tree->group_starts[tree->groups] == size);
    if (size == 0) {
        EXPECT(tree->nodes == 0 && tree->levels == 0 && tree->groups == 0);
        return;
    }
    bool *seen = SCRATCH(bool, size);
    for (int32_t place = 0; place < size; place++) {
        EXPECT(tree->order[place] >= 0 && tree->order[place] < size && !seen[tree->order[place]]);
        seen[tree->order[place]] = true;
    }
    expect_tight(tree->bounds, tree, scene, 0, size);
    const int32_t *parents = check_shape(tree, request);
    for (int64_t node = 0; node < tree->nodes; node++)
        check_properties(tree, scene, node, request.theta);
    for (int64_t group = 0; group < tree->groups; group++) {
        const int32_t start = tree->group_starts[group];
        const int32_t end = tree->group_starts[group + 1];
        EXPECT(start < end && end - start <= request.group_size);
        expect_tight(&tree->group_boxes[6 * group], tree, scene, start, end);
        if (!request.skip_interactions)
            check_interactions(tree, parents, group);
    }
}

nbor_tree check_tree(Run *run, const Scene *scene, nbor_tree_request request) {
    OK(try_build_tree(run, scene, request));
    spoil_input(run);
    const nbor_tree tree = tree_of(run);
    expect_tree(&tree, scene, request);
    return tree;
}
