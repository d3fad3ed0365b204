/* Stores a scene in one of the forms that nbor_system accepts. */
#include "run.h"

#include <math.h>
#include <string.h>

/* An array being filled on the host. Bytes left unset read as NaN or -1. */
typedef struct Table {
    char *data;
    int64_t bytes;
    int64_t stride;
    int64_t value_bytes;
    bool packed;
} Table;

/* The last row has no padding, so a sanitizer sees any read past its values. */
static Table new_table(int64_t rows, int64_t columns, int64_t padding, int64_t value_bytes) {
    Table table = {.stride = (columns + padding) * value_bytes,
                   .value_bytes = value_bytes,
                   .packed = padding == 0};
    table.bytes = rows > 0 ? rows * table.stride - padding * value_bytes : 0;
    table.data = memset(scratch_bytes(table.bytes), 0xFF, (size_t)table.bytes);
    return table;
}

static void set_integer(Table *table, int64_t row, int64_t column, int64_t value) {
    void *start = table->data + row * table->stride;
    if (table->value_bytes == 4)
        ((int32_t *)start)[column] = (int32_t)value;
    else
        ((int64_t *)start)[column] = value;
}

static void set_real(Table *table, int64_t row, int64_t column, double value) {
    void *start = table->data + row * table->stride;
    if (table->value_bytes == 4)
        ((float *)start)[column] = (float)value;
    else
        ((double *)start)[column] = value;
}

static const void *deliver(Run *run, const Table *table, int64_t *stride) {
    if (stride)
        *stride = table->packed ? 0 : table->stride;
    return put(run, run->storage.memory, table->data, table->bytes);
}

static int32_t real_bytes(const Scene *scene) {
    return scene->precision == NBOR_F32 ? 4 : 8;
}

static void stage_positions(Run *run, const Scene *scene, nbor_system *system) {
    const void **arrays[] = {&system->positions, &system->positions_y, &system->positions_z};
    const int columns = run->storage.separate_axes ? 1 : scene->dimensions;
    for (int first = 0; first < scene->dimensions; first += columns) {
        Table table =
            new_table(scene_size(scene), columns, run->storage.position_padding, real_bytes(scene));
        for (int32_t i = 0; i < scene_size(scene); i++)
            for (int column = 0; column < columns; column++)
                set_real(&table, i, column, scene->x[i][first + column]);
        *arrays[first] = deliver(run, &table, &system->position_stride);
    }
}

static void stage_cell(Run *run, const Scene *scene, nbor_system *system) {
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= scene->dimensions)
            system->periodic[axis] = NBOR_PERIODIC;
        for (int c = 0; c < 3; c++)
            if (axis >= scene->dimensions || c >= scene->dimensions || !scene->periodic[axis])
                system->cell[axis][c] = NAN;
    }
    if (run->storage.cell_array) {
        system->cell_array = put(run, run->storage.memory, system->cell, sizeof system->cell);
        memset(system->cell, 0xFF, sizeof system->cell);
    }
}

static const int32_t *stage_labels(Run *run, const int32_t *labels, int32_t count, int32_t base,
                                   int64_t *stride) {
    if (!labels)
        return NULL;
    Table table = new_table(count, 1, run->storage.padding, 4);
    for (int32_t i = 0; i < count; i++)
        set_integer(&table, i, 0, labels[i] + base);
    return deliver(run, &table, stride);
}

static void stage_radii(Run *run, const Scene *scene, nbor_system *system) {
    bool narrow = run->storage.narrow_radii;
    for (int32_t i = 0; i < scene_size(scene); i++)
        narrow &= rounded(scene->radii[i], NBOR_F32) == scene->radii[i];
    const int32_t bytes = narrow ? 4 : 8;
    Table table = new_table(scene_size(scene), 1, run->storage.padding, bytes);
    for (int32_t i = 0; i < scene_size(scene); i++)
        set_real(&table, i, 0, scene->radii[i]);
    system->radii = deliver(run, &table, &system->radius_stride);
    system->radius_bytes = bytes == real_bytes(scene) ? 0 : bytes;
}

static bool tags_fit_32_bits(const Scene *scene) {
    bool fit = true;
    for (int32_t i = 0; i < scene_size(scene); i++)
        fit &= scene_tag(scene, i) == (int32_t)scene_tag(scene, i);
    for (int32_t i = 0; scene->exclusions && i < scene->count; i++)
        for (int32_t k = 0; k < scene->exclusions[i].count; k++)
            fit &= scene->exclusions[i].tags[k] == (int32_t)scene->exclusions[i].tags[k];
    return fit;
}

/* What both forms of exclusions are sized by. */
typedef struct ExclusionShape {
    int64_t total;
    int64_t longest;
    int64_t tag_base;
    int32_t tag_bytes;
    bool with_levels;
} ExclusionShape;

static void stage_exclusion_csr(Run *run, const Scene *scene, const ExclusionShape *shape,
                                nbor_system *system) {
    Table tags = new_table(shape->total, 1, 0, shape->tag_bytes);
    Table levels = new_table(shape->total, 1, 0, 4);
    Table offsets = new_table(scene->count + 1, 1, 0, 8);
    set_integer(&offsets, 0, 0, 0);
    for (int32_t i = 0, at = 0; i < scene->count; i++) {
        const Exclusions *row = &scene->exclusions[i];
        for (int32_t k = 0; k < row->count; k++, at++) {
            set_integer(&tags, at, 0, row->tags[k] + shape->tag_base);
            set_integer(&levels, at, 0, row->levels[k]);
        }
        set_integer(&offsets, i + 1, 0, at);
    }
    system->exclusions = deliver(run, &tags, NULL);
    system->exclusion_offsets = deliver(run, &offsets, NULL);
    system->exclusion_levels = shape->with_levels ? deliver(run, &levels, NULL) : NULL;
}

static void stage_exclusion_rows(Run *run, const Scene *scene, const ExclusionShape *shape,
                                 nbor_system *system) {
    const int32_t levels = shape->with_levels ? 3 : 1;
    Table tags = new_table(scene->count, shape->longest, run->storage.padding, shape->tag_bytes);
    Table counts = new_table(scene->count, levels, run->storage.padding, 4);
    for (int32_t i = 0; i < scene->count; i++) {
        const Exclusions *row = &scene->exclusions[i];
        for (int32_t level = 1, at = 0; level <= levels; level++) {
            for (int32_t k = 0; k < row->count; k++)
                if (row->levels[k] == level)
                    set_integer(&tags, i, at++, row->tags[k] + shape->tag_base);
            set_integer(&counts, i, level - 1, at);
        }
    }
    system->exclusions = deliver(run, &tags, NULL);
    system->exclusion_stride = tags.stride;
    system->exclusion_counts = deliver(run, &counts, &system->exclusion_count_stride);
    system->exclusion_counts_per_row = shape->with_levels ? 3 : run->storage.padding % 2;
}

static void stage_exclusions(Run *run, const Scene *scene, int32_t tag_bytes, nbor_system *system) {
    ExclusionShape shape = {.longest = 1,
                            .tag_base = scene->tags ? 0 : run->options.index_base,
                            .tag_bytes = tag_bytes,
                            .with_levels = !run->storage.omit_levels};
    for (int32_t i = 0; i < scene->count; i++) {
        const Exclusions *row = &scene->exclusions[i];
        shape.total += row->count;
        shape.longest = row->count > shape.longest ? row->count : shape.longest;
        for (int32_t k = 0; k < row->count; k++)
            shape.with_levels |= row->levels[k] != 1;
    }
    if (run->storage.exclusion_rows)
        stage_exclusion_rows(run, scene, &shape, system);
    else
        stage_exclusion_csr(run, scene, &shape, system);
}

const nbor_system *stage(Run *run, const Scene *scene) {
    const int32_t size = scene_size(scene);
    nbor_system *system = SCRATCH(nbor_system, 1);
    *system = scene_geometry(scene);
    system->precision = scene->precision;
    system->memory = run->storage.memory;
    system->tag_bytes = run->storage.narrow_tags && tags_fit_32_bits(scene) ? 4 : 0;
    const int32_t tag_bytes = system->tag_bytes ? system->tag_bytes : 8;
    stage_positions(run, scene, system);
    stage_cell(run, scene, system);
    system->types =
        stage_labels(run, scene->types, size, run->options.index_base, &system->type_stride);
    system->bodies = stage_labels(run, scene->bodies, size, 0, &system->body_stride);
    if (scene->radii)
        stage_radii(run, scene, system);
    if (scene->tags) {
        Table table = new_table(size, 1, run->storage.padding, tag_bytes);
        for (int32_t i = 0; i < size; i++)
            set_integer(&table, i, 0, scene->tags[i]);
        system->tags = deliver(run, &table, &system->tag_stride);
    }
    if (scene->exclusions)
        stage_exclusions(run, scene, tag_bytes, system);
    return system;
}
