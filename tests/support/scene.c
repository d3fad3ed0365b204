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
    clone.masses = scratch_copy(scene->masses, size * 8);
    clone.softenings = scratch_copy(scene->softenings, size * 8);
    clone.systems = scratch_copy(scene->systems, scene->system_count * (int64_t)sizeof(Scene));
    for (int32_t s = 0; s < scene->system_count; s++)
        clone.systems[s].x = clone.x + scene_start(scene, s);
    return clone;
}

Scene scene_batch(const Scene *systems, int32_t count) {
    int32_t total = 0;
    for (int32_t s = 0; s < count; s++)
        total += systems[s].count;
    Scene batch = scene_cube(0, total, NULL);
    batch.dimensions = systems[0].dimensions;
    batch.precision = systems[0].precision;
    batch.system_count = count;
    batch.systems = scratch_copy(systems, count * (int64_t)sizeof(Scene));
    for (int32_t s = 0, start = 0; s < count; start += systems[s++].count)
        batch.systems[s].x =
            memcpy(batch.x + start, systems[s].x, sizeof(Point) * (size_t)systems[s].count);
    return batch;
}

static int32_t count_flags(const bool *flags, int32_t count, bool wanted) {
    int32_t found = 0;
    for (int32_t i = 0; i < count; i++)
        found += flags[i] == wanted;
    return found;
}

Scene scene_select(const Scene *scene, const bool *flags, bool wanted) {
    Scene part = *scene;
    part.count = count_flags(flags, scene->count, wanted);
#define SELECT(array)                                                                              \
    if (scene->array) {                                                                            \
        part.array = scratch_bytes(part.count * (int64_t)sizeof *part.array);                      \
        for (int32_t i = 0, at = 0; i < scene->count; i++)                                         \
            if (flags[i] == wanted)                                                                \
                memcpy(&part.array[at++], &scene->array[i], sizeof *part.array);                   \
    }
    SELECT(x)
    SELECT(tags)
    SELECT(radii)
    SELECT(types)
    SELECT(bodies)
    SELECT(masses)
    SELECT(softenings)
#undef SELECT
    part.systems = scratch_copy(scene->systems, scene->system_count * (int64_t)sizeof(Scene));
    for (int32_t s = 0, start = 0; s < part.system_count; start += part.systems[s++].count) {
        Scene *system = &part.systems[s];
        system->x = part.x + start;
        system->count = count_flags(flags + scene_start(scene, s), system->count, wanted);
    }
    return part;
}

const Scene *scene_around(const Scene *scene, int32_t i) {
    if (scene->system_count == 0)
        return scene_partners(scene);
    int32_t low = 0;
    for (int32_t high = scene->system_count; high - low > 1;) {
        const int32_t middle = (low + high) / 2;
        *(scene_start(scene, middle) <= i ? &low : &high) = middle;
    }
    return &scene_partners(scene)->systems[low];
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
    const int64_t tag = scene_tag(scene_partners(scene), j);
    if (scene_exclusion_level(scene, i, tag) || rows[i].count == MAX_EXCLUSIONS)
        return;
    if (!scene->sources) {
        if (i == j || rows[j].count == MAX_EXCLUSIONS)
            return;
        append_exclusion(&rows[j], scene_tag(scene, i), level);
    }
    append_exclusion(&rows[i], tag, level);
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
