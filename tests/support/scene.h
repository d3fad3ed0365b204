/* What a system holds, apart from how it is stored. All arrays are in scratch memory. */
#ifndef NBOR_TEST_SCENE_H
#define NBOR_TEST_SCENE_H

#include <nbor.h>

#include <stdbool.h>
#include <stdint.h>

typedef double Point[3];

enum { MAX_EXCLUSIONS = 80 };

typedef struct Exclusions {
    int64_t tags[MAX_EXCLUSIONS];
    int32_t levels[MAX_EXCLUSIONS];
    int32_t count;
} Exclusions;

/* Types, and the tags of a scene without `tags`, count from 0. Coordinates past `dimensions` are 0.
 * The row of an open axis only says where generators put particles. */
typedef struct Scene {
    int32_t count;
    int32_t ghost_count;
    int32_t dimensions;
    int32_t precision;
    int32_t subdomain;
    int32_t periodic[3];
    double cell[3][3];
    Point *x;
    int64_t *tags;
    double *radii;
    int32_t *types;
    int32_t *bodies;
    Exclusions *exclusions;
    double *masses;
    double *softenings;

    /* A batch. Each system has its own count, cell and periodicity, and its x is a part of ours. */
    int32_t system_count;
    struct Scene *systems;

    /* If given, our particles are the points of a search among these, and our cells are unused. */
    const struct Scene *sources;
} Scene;

static inline double dot(const double a[3], const double b[3]) {
    return (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2];
}

static inline void add_scaled(double sum[3], double factor, const double term[3]) {
    for (int axis = 0; axis < 3; axis++)
        sum[axis] += factor * term[axis];
}

static inline double rounded(double value, int32_t precision) {
    if (precision != NBOR_F32)
        return value;
    /* GCC 12 drops the two conversions when it vectorizes them. */
    const volatile float narrow = (float)value;
    return narrow;
}

static inline int32_t scene_size(const Scene *scene) {
    return scene->count + scene->ghost_count;
}

static inline int64_t scene_tag(const Scene *scene, int32_t particle) {
    return scene->tags ? scene->tags[particle] : particle;
}

/* The particles that j counts. */
static inline const Scene *scene_partners(const Scene *scene) {
    return scene->sources ? scene->sources : scene;
}

/* The first particle of a batch's system; the count for the one past the last. */
static inline int32_t scene_start(const Scene *batch, int32_t system) {
    return system < batch->system_count ? (int32_t)(batch->systems[system].x - batch->x)
                                        : batch->count;
}

/* The partners that particle i may meet, with the cell that they are in. */
const Scene *scene_around(const Scene *scene, int32_t i);

/* A periodic cube, or open space if edge is 0. The points are copied; NULL puts all at the origin.
 */
Scene scene_cube(double edge, int32_t count, const void *points);

Scene scene_clone(const Scene *scene);

/* The positions and cells of scenes of one dimension and precision. */
Scene scene_batch(const Scene *systems, int32_t count);

/* The particles whose flag equals `wanted`, of a scene without ghosts or exclusions. */
Scene scene_select(const Scene *scene, const bool *flags, bool wanted);

/* Rounds the positions to the scene's precision. Call it after moving particles. */
void scene_round(Scene *scene);

/* Adds shift * cell to the point, on the axes that are not open. */
void scene_shift(const Scene *scene, const int32_t shift[3], double point[3]);

/* Maps positions and cell by x -> x * matrix. */
void scene_transform(Scene *scene, double matrix[3][3]);

/* Makes i and j exclude each other, or point i exclude source j. Does nothing if they already do,
 * or if a row is full. */
void scene_exclude(Scene *scene, int32_t i, int32_t j, int32_t level);

/* The level at which owned particle i excludes the tag, or 0. */
int32_t scene_exclusion_level(const Scene *scene, int32_t i, int64_t tag);

/* The counts, cell and positions as packed host doubles, read in place. */
nbor_system scene_geometry(const Scene *scene);

#endif
