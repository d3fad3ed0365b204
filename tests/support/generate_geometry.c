#include "generators.h"

#include "oracle.h"
#include "scratch.h"

#include <math.h>
#include <string.h>

/* About the most entries that a random scene has. */
static const double entry_budget = 6000;

void scatter(Random *random, Scene *scene, int32_t count) {
    scene->count = count;
    scene->x = SCRATCH(Point, count);
    for (int32_t i = 0; i < count; i++)
        for (int axis = 0; axis < scene->dimensions; axis++)
            add_scaled(scene->x[i], random_uniform(random, 0, 1), scene->cell[axis]);
    scene_round(scene);
}

Scene gas_scene(Random *random, int32_t count, double edge) {
    Scene scene = scene_cube(edge, 0, NULL);
    scatter(random, &scene, count);
    return scene;
}

Scene lattice_scene(int32_t sites, int32_t cells_per_edge, double constant) {
    static const Point bcc[] = {{0, 0, 0}, {0.5, 0.5, 0.5}};
    static const Point fcc[] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    const Point *basis = sites == 4 ? fcc : bcc;
    const int32_t n = cells_per_edge;
    Scene scene = scene_cube(n * constant, sites * n * n * n, NULL);
    for (int32_t i = 0; i < scene.count; i++)
        for (int32_t axis = 0, cell = i / sites; axis < 3; axis++, cell /= n)
            scene.x[i][axis] = (cell % n + basis[i % sites][axis]) * constant;
    return scene;
}

/* Each reflection turns the cell and changes its handedness. */
static void reflect(Random *random, Scene *scene) {
    Point normal;
    random_vector(random, scene->dimensions, 1, normal);
    for (int axis = 0; axis < scene->dimensions; axis++)
        add_scaled(scene->cell[axis], -2 * dot(scene->cell[axis], normal), normal);
}

Scene random_box(Random *random, double shortest_edge, double longest_edge) {
    Scene scene = scene_cube(0, 0, NULL);
    scene.dimensions = random_chance(random, 0.75) ? 3 : random_integer(random, 1, 2);
    const double periodic_chance = random_chance(random, 0.5) ? 1 : 0.5;
    const double tilt = random_chance(random, 0.4) ? 0 : 0.7;
    for (int axis = 0; axis < scene.dimensions; axis++) {
        scene.periodic[axis] = random_chance(random, periodic_chance);
        scene.cell[axis][axis] = random_magnitude(random, shortest_edge, longest_edge);
        /* Limits are judged from the bounding box, which dwarfs a cell that leans much further. */
        for (int lower = 0; lower < axis; lower++)
            scene.cell[axis][lower] = random_uniform(random, -tilt, tilt) *
                                      fmin(scene.cell[lower][lower], 10 * scene.cell[axis][axis]);
    }
    while (random_chance(random, 0.4))
        reflect(random, &scene);
    return scene;
}

/* Roughly the images of one particle within r of another, if both lie in a blob of this width. */
static double images_per_pair(const Scene *scene, double r, double width) {
    double images = 1;
    for (int axis = 0; axis < scene->dimensions; axis++) {
        const double edge = sqrt(dot(scene->cell[axis], scene->cell[axis]));
        const double share = 1.8 * r / fmin(edge, width);
        images *= scene->periodic[axis] ? share : fmin(1, share);
    }
    return images;
}

/* The first particles are the centres, and often sit on the cell's faces and corners. */
static void condense(Random *random, Scene *scene, double width) {
    const int32_t droplets = random_integer(random, 1, 4);
    for (int32_t i = 0; i < scene->count; i++) {
        if (i < droplets && random_chance(random, 0.5)) {
            memset(scene->x[i], 0, sizeof(Point));
            for (int axis = 0; axis < scene->dimensions; axis++)
                add_scaled(scene->x[i], 0.5 * random_integer(random, 0, 2), scene->cell[axis]);
        } else if (i >= droplets && random_chance(random, 0.95)) {
            for (int c = 0; c < scene->dimensions; c++)
                scene->x[i][c] =
                    scene->x[i % droplets][c] + random_uniform(random, -0.5, 0.5) * width;
        }
    }
}

Scene random_scene(Random *random, double r, int32_t most) {
    static const double edges[][2] = {{0.2, 1.2}, {0.3, 12},  {1.5, 4},
                                      {2, 8},     {0.5, 300}, {20, 1e6}};
    const double *range = edges[random_integer(random, 0, LENGTH(edges) - 1)];
    Scene scene = random_box(random, range[0] * r, range[1] * r);
    const bool fits_float = r > 1e-25 && r < 1e25;
    scene.precision = fits_float && random_chance(random, 0.35) ? NBOR_F32 : NBOR_F64;
    const bool droplets = range[1] > 100 || random_chance(random, 0.2);
    const double width = droplets ? random_uniform(random, 1, 6) * r : INFINITY;
    const double affordable = fmin(most, sqrt(entry_budget / images_per_pair(&scene, r, width)));
    scatter(random, &scene, 1 + (int32_t)(affordable * random_uniform(random, 0, 1)));
    if (droplets)
        condense(random, &scene, width);
    scene_round(&scene);
    return scene;
}

void unreduce_cell(Random *random, Scene *scene) {
    for (int32_t step = random_integer(random, 1, 5); step > 0; step--) {
        const int32_t row = random_integer(random, 0, scene->dimensions - 1);
        const int32_t other = random_integer(random, 0, scene->dimensions - 1);
        const double *a = scene->cell[row];
        const double *b = scene->cell[other];
        /* The oracle's work grows with the ratio of the rows' lengths. */
        if (row != other && scene->periodic[row] && scene->periodic[other] &&
            dot(b, b) < 100 * dot(a, a))
            add_scaled(scene->cell[row], random_integer(random, -3, 3), b);
    }
}

void unwrap(Random *random, Scene *scene, int32_t cells) {
    for (int32_t i = 0; i < scene_size(scene); i++)
        for (int axis = 0; axis < scene->dimensions; axis++)
            if (scene->periodic[axis] == NBOR_PERIODIC)
                add_scaled(scene->x[i], random_integer(random, -cells, cells), scene->cell[axis]);
    scene_round(scene);
}

void translate(Random *random, Scene *scene, double distance) {
    Point step;
    random_vector(random, scene->dimensions, distance, step);
    for (int32_t i = 0; i < scene_size(scene); i++)
        add_scaled(scene->x[i], 1, step);
    scene_round(scene);
}

void jiggle(Random *random, Scene *scene, double distance) {
    for (int32_t i = 0; i < scene_size(scene); i++) {
        Point step;
        random_vector(random, scene->dimensions, distance, step);
        add_scaled(scene->x[i], 1, step);
    }
    scene_round(scene);
}

void deform(Random *random, Scene *scene, double strain) {
    double matrix[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int row = 0; row < scene->dimensions; row++)
        for (int c = 0; c < scene->dimensions; c++)
            matrix[row][c] += random_uniform(random, -strain, strain);
    scene_transform(scene, matrix);
}

void disguise(Random *random, Scene *scene, double r) {
    double longest = 0;
    double shortest = INFINITY;
    for (int axis = 0; axis < scene->dimensions; axis++) {
        const double edge = sqrt(dot(scene->cell[axis], scene->cell[axis]));
        longest = fmax(longest, edge);
        shortest = fmin(shortest, edge);
    }
    /* Farther out, floats are too coarse to hold a shape of size r. */
    const double farthest = (scene->precision == NBOR_F32 ? 0x1p18 : 0x1p35) * r;
    const bool unreduced = longest < 1000 * r && random_chance(random, 0.35);
    const double cells = fmin(unreduced ? 3 : 0x1p21 * shortest / longest, farthest / 16 / longest);
    if (cells >= 1 && random_chance(random, 0.4))
        unwrap(random, scene, (int32_t)random_magnitude(random, 1, cells));
    if (unreduced)
        unreduce_cell(random, scene);
    if (random_chance(random, 0.4))
        translate(random, scene,
                  random_chance(random, 0.3) ? farthest : random_magnitude(random, r, farthest));
}

void place_on_cutoff(Random *random, Scene *scene, const nbor_options *options) {
    for (int32_t j = 1; j < scene_size(scene); j++) {
        const int32_t i = random_integer(random, 0, j - 1);
        double r = oracle_radius(scene, options, i, j);
        if (r <= 0 || random_chance(random, 0.5))
            continue;
        if (random_chance(random, 0.5)) {
            const double error = random_magnitude(random, 1e-16, 1e-5);
            r *= random_chance(random, 0.5) ? 1 + error : 1 - error;
        }
        Point step = {0};
        /* Along an axis the pair spans the most cells, and meets the edge of every bounding box. */
        if (random_chance(random, 0.3))
            step[random_integer(random, 0, scene->dimensions - 1)] = j % 2 ? r : -r;
        else
            random_vector(random, scene->dimensions, r, step);
        for (int axis = 0; axis < scene->dimensions; axis++)
            if (scene->periodic[axis] == NBOR_PERIODIC && random_chance(random, 0.15))
                add_scaled(step, random_integer(random, -1, 1), scene->cell[axis]);
        for (int c = 0; c < 3; c++)
            scene->x[j][c] = rounded(scene->x[i][c] + step[c], scene->precision);
    }
}
