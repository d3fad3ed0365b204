/* Barnes-Hut gravity with quadrupoles from the lists of a tree, against direct summation. */
#include "gravity.h"

#include <math.h>
#include <stdlib.h>

/* The pull on a point at the origin of a mass centered at d, with these second moments. */
static void add_pull(Point sum, const Point d, double mass, const double m[6]) {
    const double square = dot(d, d);
    if (square == 0)
        return;
    const Point md = {m[0] * d[0] + m[3] * d[1] + m[4] * d[2],
                      m[3] * d[0] + m[1] * d[1] + m[5] * d[2],
                      m[4] * d[0] + m[5] * d[1] + m[2] * d[2]};
    const double cube = square * sqrt(square);
    const double spread = 7.5 * dot(d, md) / square - 1.5 * (m[0] + m[1] + m[2]);
    add_scaled(sum, (mass + spread / square) / cube, d);
    add_scaled(sum, -3 / (square * cube), md);
}

static void add_direct_pulls(Point sum, const double *at, const nbor_tree *tree, const Scene *scene,
                             int32_t node) {
    for (int32_t place = tree->starts[node]; place < tree->ends[node]; place++) {
        const double *x = scene->x[tree->order[place]];
        add_pull(sum, (Point){x[0] - at[0], x[1] - at[1], x[2] - at[2]}, 1, (double[6]){0});
    }
}

static double force_error(const nbor_tree *tree, const Scene *scene, int64_t group, int32_t place) {
    const double *at = scene->x[tree->order[place]];
    Point exact = {0};
    Point pull = {0};
    add_direct_pulls(exact, at, tree, scene, 0);
    for (int64_t k = tree->opened_offsets[group]; k < tree->opened_offsets[group + 1]; k++)
        add_direct_pulls(pull, at, tree, scene, tree->opened_leaves[k]);
    for (int64_t k = tree->accepted_offsets[group]; k < tree->accepted_offsets[group + 1]; k++) {
        const int32_t node = tree->accepted_nodes[k];
        const double *x = &tree->centers[3 * node];
        add_pull(pull, (Point){x[0] - at[0], x[1] - at[1], x[2] - at[2]}, tree->masses[node],
                 &tree->moments[6 * node]);
    }
    add_scaled(pull, -1, exact);
    return sqrt(dot(pull, pull) / dot(exact, exact));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(ON_ALL, errors_on_a_plummer_sphere_are_small_and_fall_with_theta) {
    enum { STARS = 3000, EVERY = 15, SAMPLES = STARS / EVERY };
    static const double thetas[] = {1, 0.7, 0.5, 0.3};
    const Scene scene = plummer_scene(random, STARS);
    Run *run = open_run((nbor_options){.method = NBOR_TREE});
    double previous = INFINITY;
    for (int k = 0; k < LENGTH(thetas); k++) {
        OK(try_build_tree(run, &scene, (nbor_tree_request){.theta = thetas[k]}));
        const nbor_tree tree = tree_of(run);
        double errors[SAMPLES];
        for (int32_t place = 0, group = 0; place < STARS; place += EVERY) {
            while (tree.group_starts[group + 1] <= place)
                group++;
            errors[place / EVERY] = force_error(&tree, &scene, group, place);
        }
        qsort(errors, SAMPLES, sizeof *errors, compare_doubles);
        const double median = errors[SAMPLES / 2];
        note("theta %g: median %g after %g", thetas[k], median, previous);
        /* A tree that accepted nothing would err by rounding alone. */
        EXPECT(median < 0.8 * previous && median > 1e-9);
        EXPECT(thetas[k] > 0.5 || median < 1e-3);
        previous = median;
    }
}
