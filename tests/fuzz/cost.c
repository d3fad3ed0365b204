/* Foretells the reference's work, so that no input takes long. */
#include "trial.h"

#include <math.h>

static double largest_radius(const Scene *scene) {
    double largest = 0;
    for (int32_t i = 0; scene->radii && i < scene_size(scene); i++)
        largest = fmax(largest, scene->radii[i]);
    return largest;
}

/* At least the largest r; 0 for nearest neighbors at any distance. */
static double largest_r(const Scene *points, const Scene *sources, const nbor_options *options) {
    double cutoff = options->cutoff;
    for (int32_t k = 0; k < options->type_count * options->type_count; k++)
        cutoff = fmax(cutoff, options->type_cutoffs[k]);
    const double radius = fmax(largest_radius(points), largest_radius(sources));
    return cutoff + fmax(2, options->radius_scale) * radius + options->skin;
}

/* The shifts tried for one pair. Long double holds the products of any rows. */
static double images_per_pair(const Scene *scene, double r, int32_t nearest) {
    long double gram[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    bool periodic[3] = {false};
    int rank = 0;
    long double longest = 0;
    for (int a = 0; a < scene->dimensions; a++) {
        periodic[a] = scene->periodic[a] == NBOR_PERIODIC;
        for (int b = 0; periodic[a] && b <= a; b++) {
            long double sum = 0;
            for (int c = 0; periodic[b] && c < scene->dimensions; c++)
                sum += (long double)scene->cell[a][c] * scene->cell[b][c];
            gram[a][b] = gram[b][a] = sum;
        }
        if (!isfinite(gram[a][a]) || gram[a][a] == 0)
            return 0; /* refused at once */
        rank += periodic[a];
        longest = periodic[a] ? fmaxl(longest, sqrtl(gram[a][a])) : longest;
    }
    long double cofactors[3];
    long double determinant = 0;
    for (int a = 0, b = 1, c = 2; a < 3; a++, b = c, c = (c + 1) % 3) {
        cofactors[a] = gram[b][b] * gram[c][c] - gram[b][c] * gram[b][c];
        determinant += gram[0][a] * (gram[1][b] * gram[2][c] - gram[1][c] * gram[2][b]);
    }
    if (determinant <= 1e-16L * gram[0][0] * gram[1][1] * gram[2][2])
        return INFINITY;
    /* A particle's own images end its search. */
    const long double reach =
        r + (nearest && rank ? pow(nearest + 1, 1.0 / rank) * longest / 2 : 0);
    long double images = 1;
    for (int a = 0; a < 3; a++)
        images *= periodic[a] ? 1 + 2 * reach * sqrtl(cofactors[a] / determinant) : 1;
    return (double)fminl(images, 1e100);
}

/* How far nearest neighbors may be from points of another set, beyond a particle's own images. */
static double widest_gap(const Scene *points, const Scene *sources) {
    double gap = 0;
    for (int32_t i = 0; points != sources && sources->count > 0 && i < points->count; i++)
        for (int axis = 0; axis < 3; axis++)
            gap = fmax(gap, fabs(points->x[i][axis] - sources->x[0][axis]));
    return gap;
}

static double system_cost(const Scene *points, const Scene *sources, double r, int32_t nearest) {
    return fmax(1, (double)scene_size(points) * scene_size(sources)) *
           images_per_pair(sources, r > 0 ? r : widest_gap(points, sources), r > 0 ? 0 : nearest);
}

double reference_cost(const Scene *points, const Scene *sources, const nbor_options *options) {
    const double r = largest_r(points, sources, options);
    if (sources->system_count == 0)
        return system_cost(points, sources, r, options->nearest);
    double cost = 0;
    for (int32_t s = 0; s < sources->system_count && s < points->system_count; s++)
        cost += system_cost(&points->systems[s], &sources->systems[s], r, options->nearest);
    return cost;
}
