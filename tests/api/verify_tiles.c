/* Reads tiles back into entries, by the formula of nbor.h. */
#include "verify.h"

#include <string.h>

void choose_tile_shape(Random *random, nbor_options *options) {
    static const int32_t shapes[][2] = {{0, 0}, {4, 4}, {4, 8}, {8, 4}, {2, 8}, {2, 16}};
    const int32_t *shape = shapes[random_integer(random, 0, LENGTH(shapes) - 1)];
    options->tile_rows = shape[0];
    options->tile_columns = shape[1];
}

nbor_tiles tiles_of(Run *run) {
    nbor_tiles tiles = {.struct_size = sizeof tiles};
    const int32_t memory = run->list_memory;
    OK(nbor_get_tiles(run->context, memory, &tiles));
    EXPECT_EQUAL(tiles.memory, memory);
    const int64_t real = tiles.precision == NBOR_F32 ? 4 : 8;
    tiles.order = take(run, memory, tiles.order, 4 * tiles.places);
    tiles.wraps = take(run, memory, tiles.wraps, 12 * tiles.particles);
    tiles.counts = take(run, memory, tiles.counts, 4 * tiles.clusters);
    tiles.offsets = take(run, memory, tiles.offsets, 8 * tiles.clusters);
    tiles.neighbors = take(run, memory, tiles.neighbors, 4 * tiles.slots);
    tiles.masks = take(run, memory, tiles.masks, 4 * tiles.slots);
    tiles.shifts = take(run, memory, tiles.shifts, 12 * tiles.slots);
    tiles.images = take(run, memory, tiles.images, 2 * tiles.slots);
    tiles.image_vectors = take(run, memory, tiles.image_vectors, 3 * real * NBOR_IMAGE_COUNT);
    tiles.status = take(run, memory, tiles.status, sizeof *tiles.status);
    return tiles;
}

static void check_order(const nbor_tiles *tiles, int32_t base, const Scene *scene) {
    EXPECT_EQUAL(tiles->particles, scene_size(scene));
    EXPECT_EQUAL(tiles->places, (tiles->particles + 15) / 16 * 16);
    bool *seen = SCRATCH(bool, tiles->particles);
    for (int64_t place = 0; place < tiles->particles; place++) {
        const int32_t i = tiles->order[place] - base;
        EXPECT(0 <= i && i < tiles->particles && !seen[i]);
        EXPECT((i < scene->count) == (place < scene->count));
        seen[i] = true;
    }
    for (int64_t place = tiles->particles; place < tiles->places; place++)
        EXPECT_EQUAL(tiles->order[place], base - 1);
}

static void check_header(const nbor_tiles *tiles, const nbor_options *options, const Scene *scene) {
    if (options->tile_rows)
        EXPECT(tiles->tile_rows == options->tile_rows &&
               tiles->tile_columns == options->tile_columns);
    const int64_t rows = options->ghost_rows ? scene_size(scene) : scene->count;
    EXPECT_EQUAL(tiles->clusters, (rows + tiles->tile_rows - 1) / tiles->tile_rows);
    EXPECT_EQUAL(tiles->precision, scene->precision);
    EXPECT_EQUAL(*tiles->status, NBOR_OK);
    EXPECT(!tiles->shifts == !(options->outputs & NBOR_SHIFTS));
    EXPECT(!tiles->images == !(options->outputs & NBOR_IMAGES));
    EXPECT(!tiles->wraps == !options->outputs);
}

static void read_shift(const nbor_tiles *tiles, int64_t slot, const Scene *scene,
                       int32_t shift[3]) {
    static const int32_t steps[] = {1, 31, 961};
    for (int axis = 0; axis < 3; axis++) {
        const int32_t of_image = tiles->images ? tiles->images[slot] / steps[axis] % 31 - 15 : 0;
        shift[axis] = tiles->shifts ? tiles->shifts[3 * slot + axis] : of_image;
        EXPECT(!tiles->images || of_image == shift[axis]);
    }
    if (!tiles->images)
        return;
    Point offset = {0};
    scene_shift(scene, shift, offset);
    for (int axis = 0; axis < 3; axis++)
        EXPECT(real_at(tiles->image_vectors, tiles->precision, 3 * tiles->images[slot] + axis) ==
               rounded(offset[axis], tiles->precision));
}

static void expand_tile(const nbor_tiles *tiles, int32_t base, int64_t cluster, int64_t slot,
                        const Scene *scene, Entries *entries) {
    const int64_t other = NBOR_ENTRY_INDEX(tiles->neighbors[slot]) - base;
    const int32_t columns = tiles->tile_columns;
    EXPECT(0 <= other && other < tiles->places / columns && tiles->masks[slot] != 0);
    int32_t shift[3];
    read_shift(tiles, slot, scene, shift);
    for (int32_t bit = 0; bit < 32; bit++) {
        if (!(tiles->masks[slot] >> bit & 1))
            continue;
        EXPECT(bit < tiles->tile_rows * columns);
        Entry entry = {tiles->order[cluster * tiles->tile_rows + bit / columns] - base,
                       tiles->order[other * columns + bit % columns] - base,
                       .mark = NBOR_ENTRY_LEVEL(tiles->neighbors[slot])};
        EXPECT(entry.i >= 0 && entry.j >= 0);
        for (int axis = 0; tiles->wraps && axis < 3; axis++)
            entry.shift[axis] =
                (int32_t)((uint32_t)shift[axis] + (uint32_t)tiles->wraps[3 * entry.i + axis] -
                          (uint32_t)tiles->wraps[3 * entry.j + axis]);
        entries_append(entries, entry);
    }
}

Entries expand_tiles(Run *run, const Scene *scene) {
    const nbor_tiles tiles = tiles_of(run);
    const int32_t base = run->options.index_base;
    check_header(&tiles, &run->options, scene);
    check_order(&tiles, base, scene);
    bool *used = SCRATCH(bool, tiles.slots);
    Entries entries = {0};
    int64_t count = 0;
    for (int64_t cluster = 0; cluster < tiles.clusters; cluster++)
        for (int64_t k = 0; k < tiles.counts[cluster]; k++, count++) {
            const int64_t slot = tiles.offsets[cluster] + k;
            EXPECT(0 <= slot && slot < tiles.slots && !used[slot]);
            used[slot] = true;
            expand_tile(&tiles, base, cluster, slot, scene, &entries);
        }
    EXPECT_EQUAL(tiles.tiles, count);
    entries_sort(&entries);
    return entries;
}

static int64_t packed_bytes(const Scene *scene, int32_t precision) {
    return 3L * ((scene_size(scene) + 15) / 16 * 16) * (precision == NBOR_F64 ? 8 : 4);
}

void *room_for_positions(Run *run, const Scene *scene, int32_t precision) {
    const int64_t bytes = packed_bytes(scene, precision);
    return put(run, run->storage.memory, memset(scratch_bytes(bytes), 0xFF, bytes), bytes);
}

void expect_packed_positions(Run *run, const Scene *scene, int32_t precision, const void *packed) {
    const nbor_tiles tiles = tiles_of(run);
    packed = take(run, run->storage.memory, packed, packed_bytes(scene, precision));
    for (int64_t place = 0; place < tiles.places; place++) {
        const int32_t i = tiles.order[place] - run->options.index_base;
        Point wrapped = {0};
        if (i >= 0 && tiles.wraps)
            scene_shift(scene_around(scene, i), tiles.wraps + 3 * i, wrapped);
        for (int axis = 0; axis < 3; axis++)
            EXPECT(real_at(packed, precision, axis * tiles.places + place) ==
                   (i < 0 ? 0 : rounded(scene->x[i][axis] - wrapped[axis], precision)));
    }
}

nbor_options as_tiles(nbor_options options) {
    options.layout = NBOR_TILES;
    options.outputs &= NBOR_SHIFTS | NBOR_IMAGES;
    options.sorted = options.trim = 0;
    options.trim_skin = 0;
    options.reserved_entries = 0;
    for (int level = 0; level < 3; level++)
        if (options.exclusion_actions[level] == NBOR_MOVE_TO_END)
            options.exclusion_actions[level] = NBOR_MARK;
    return options;
}

void expect_tiles_alike(const Run *run, const Scene *scene, Entries of_rows) {
    nbor_options options = run->options;
    const bool is_cpu = options.backend == NBOR_CPU;
    if (options.layout == NBOR_TILES || options.nearest || scene->sources ||
        (!is_cpu && (of_rows.count > 50000 || !random_chance(storage_random(), 1.0 / 3))))
        return;
    options.outputs = options.outputs & (NBOR_SHIFTS | NBOR_IMAGES) ? NBOR_SHIFTS : 0;
    options.skin = options.trim ? options.trim_skin : options.skin;
    options.max_bytes = 0;
    options = as_tiles(options);
    choose_tile_shape(storage_random(), &options);
    Run *tiled = open_run_as_given(options);
    OK(try_build(tiled, scene));
    const Entries entries = expect_exact(tiled, scene);
    /* The oracle leaves open which rank lists a pair with a ghost. */
    EXPECT_EQUAL(entries.count, of_rows.count);
}
