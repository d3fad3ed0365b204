#include "scene.h"

#include "scratch.h"

#include <string.h>

Scene scene_cube(double edge, int32_t count, const void *points) {
    Scene scene = {.count = count, .dimensions = 3, .x = SCRATCH(Point, count)};
    if (points)
        memcpy(scene.x, points, sizeof(Point) * (size_t)count);
    for (int axis = 0; axis < 3; axis++) {
        scene.cell[axis][axis] = edge;
        scene.periodic[axis] = edge != 0 ? NBOR_PERIODIC : NBOR_OPEN;
    }
    return scene;
}

Scene scene_clone(const Scene *scene) {
    const int64_t size = scene_size(scene);
    Scene clone = *scene;
    clone.x = scratch_copy(scene->x, size * (int64_t)sizeof(Point));
    clone.tags = scratch_copy(scene->tags, size * 8);
    clone.radii = scratch_copy(scene->radii, size * 8);
    clone.types = scratch_copy(scene->types, size * 4);
    clone.bodies = scratch_copy(scene->bodies, size * 4);
    clone.exclusions = scratch_copy(scene->exclusions, scene->count * (int64_t)sizeof(Exclusions));
    return clone;
}

void scene_round(Scene *scene) {
    for (int32_t i = 0; i < scene_size(scene); i++)
        for (int axis = 0; axis < 3; axis++)
            scene->x[i][axis] = rounded(scene->x[i][axis], scene->precision);
}

void scene_shift(const Scene *scene, const int32_t shift[3], double point[3]) {
    for (int axis = 0; axis < scene->dimensions; axis++)
        if (scene->periodic[axis] != NBOR_OPEN)
            add_scaled(point, shift[axis], scene->cell[axis]);
}

static void transform(double point[3], double matrix[3][3]) {
    Point image = {0};
    for (int axis = 0; axis < 3; axis++)
        add_scaled(image, point[axis], matrix[axis]);
    memcpy(point, image, sizeof image);
}

void scene_transform(Scene *scene, double matrix[3][3]) {
    for (int axis = 0; axis < 3; axis++)
        transform(scene->cell[axis], matrix);
    for (int32_t i = 0; i < scene_size(scene); i++)
        transform(scene->x[i], matrix);
    scene_round(scene);
}

static void append_exclusion(Exclusions *row, int64_t tag, int32_t level) {
    row->tags[row->count] = tag;
    row->levels[row->count++] = level;
}

void scene_exclude(Scene *scene, int32_t i, int32_t j, int32_t level) {
    if (!scene->exclusions)
        scene->exclusions = SCRATCH(Exclusions, scene->count);
    Exclusions *rows = scene->exclusions;
    if (i == j || scene_exclusion_level(scene, i, scene_tag(scene, j)) ||
        rows[i].count == MAX_EXCLUSIONS || rows[j].count == MAX_EXCLUSIONS)
        return;
    append_exclusion(&rows[i], scene_tag(scene, j), level);
    append_exclusion(&rows[j], scene_tag(scene, i), level);
}

int32_t scene_exclusion_level(const Scene *scene, int32_t i, int64_t tag) {
    if (!scene->exclusions || i >= scene->count)
        return 0;
    const Exclusions *row = &scene->exclusions[i];
    for (int32_t k = 0; k < row->count; k++)
        if (row->tags[k] == tag)
            return row->levels[k];
    return 0;
}

nbor_system scene_geometry(const Scene *scene) {
    nbor_system system = {.struct_size = sizeof system,
                          .count = scene->count,
                          .ghost_count = scene->ghost_count,
                          .positions = scene->x,
                          .position_stride = sizeof(Point),
                          .dimensions = scene->dimensions,
                          .subdomain = scene->subdomain};
    memcpy(system.periodic, scene->periodic, sizeof system.periodic);
    memcpy(system.cell, scene->cell, sizeof system.cell);
    return system;
}
