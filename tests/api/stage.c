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

typedef double Cell[3][3];
typedef int32_t Axes[3];

static void describe_cell(const Scene *scene, Cell cell, Axes periodic) {
    for (int axis = 0; axis < 3; axis++) {
        periodic[axis] = axis < scene->dimensions ? scene->periodic[axis] : NBOR_PERIODIC;
        const bool read = axis < scene->dimensions && scene->periodic[axis];
        for (int c = 0; c < 3; c++)
            cell[axis][c] = read && c < scene->dimensions ? scene->cell[axis][c] : NAN;
    }
}

static bool all_alike(const void *items, size_t bytes, int32_t count) {
    return memcmp(items, (const char *)items + bytes, bytes * (size_t)(count - 1)) == 0;
}

/* What all systems of a batch have in common may be given once. */
static void stage_cells(Run *run, const Scene *scene, nbor_system *system) {
    const int32_t count = scene->system_count ? scene->system_count : 1;
    Cell *cells = SCRATCH(Cell, count);
    Axes *axes = SCRATCH(Axes, count);
    for (int32_t s = 0; s < count; s++)
        describe_cell(scene->system_count ? &scene->systems[s] : scene, cells[s], axes[s]);
    const Storage *storage = &run->storage;
    if (storage->cell_array || !all_alike(cells, sizeof(Cell), count))
        system->cell_array = put(run, storage->memory, cells, count * (int64_t)sizeof(Cell));
    else
        memcpy(system->cell, cells, sizeof(Cell));
    if (scene->system_count && (storage->periodic_array || !all_alike(axes, sizeof(Axes), count)))
        system->periodic_array = put(run, storage->memory, axes, count * (int64_t)sizeof(Axes));
    else
        memcpy(system->periodic, axes, sizeof(Axes));
}

static void stage_offsets(Run *run, const Scene *batch, nbor_system *system) {
    Table table = new_table(batch->system_count + 1, 1, 0, 8);
    for (int32_t s = 0; s <= batch->system_count; s++)
        set_integer(&table, s, 0, scene_start(batch, s));
    system->system_count = batch->system_count;
    system->system_offsets = deliver(run, &table, NULL);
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

static bool fit_floats(const double *values, int32_t count) {
    bool fit = true;
    for (int32_t i = 0; values && i < count; i++)
        fit &= rounded(values[i], NBOR_F32) == values[i] || isnan(values[i]);
    return fit;
}

static const void *stage_reals(Run *run, const double *values, int32_t count, int32_t bytes,
                               int64_t *stride) {
    if (!values)
        return NULL;
    Table table = new_table(count, 1, run->storage.padding, bytes);
    for (int32_t i = 0; i < count; i++)
        set_real(&table, i, 0, values[i]);
    return deliver(run, &table, stride);
}

static void stage_radii(Run *run, const Scene *scene, nbor_system *system) {
    const int32_t size = scene_size(scene);
    const int32_t bytes = run->storage.narrow_reals && fit_floats(scene->radii, size) ? 4 : 8;
    system->radii = stage_reals(run, scene->radii, size, bytes, &system->radius_stride);
    system->radius_bytes = bytes == real_bytes(scene) ? 0 : bytes;
}

const nbor_tree_request *stage_request(Run *run, const Scene *scene, nbor_tree_request request) {
    const int32_t size = scene_size(scene);
    const bool fit = fit_floats(scene->masses, size) && fit_floats(scene->softenings, size);
    const int32_t bytes = run->storage.narrow_reals && fit ? 4 : 8;
    request.struct_size = sizeof request;
    request.masses = stage_reals(run, scene->masses, size, bytes, &request.mass_stride);
    request.softenings =
        stage_reals(run, scene->softenings, size, bytes, &request.softening_stride);
    request.real_bytes = bytes == real_bytes(scene) ? 0 : bytes;
    return scratch_copy(&request, sizeof request);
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
                            .tag_base = scene_partners(scene)->tags ? 0 : run->options.index_base,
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
    memset(system->cell, 0xFF, sizeof system->cell);
    memset(system->periodic, scene->sources ? 0xFF : 0, sizeof system->periodic);
    if (!scene->sources)
        stage_cells(run, scene, system);
    if (scene->system_count)
        stage_offsets(run, scene, system);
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
