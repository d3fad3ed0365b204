#include "run.h"

#include <string.h>

typedef struct Block {
    void *pointer;
    int64_t bytes;
    int32_t memory;
    bool spoiled;
    struct Block *previous;
} Block;

static Run *newest_run;

nbor_options for_variant(nbor_options options) {
    options.struct_size = sizeof options;
    options.backend = variant.backend;
    options.instruction_set = variant.instruction_set;
    options.method = options.method ? options.method : suite_method;
    return options;
}

static int32_t random_memory(Random *random) {
    return random_chance(random, 0.5) && variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST;
}

Run *open_run_as_given(nbor_options options) {
    Random *random = storage_random();
    Run *run = SCRATCH(Run, 1);
    run->options = options;
    run->list_memory = random_memory(random);
    run->storage.memory = random_memory(random);
    run->storage.position_padding = random_chance(random, 0.5) ? 0 : random_integer(random, 1, 3);
    run->storage.padding = random_integer(random, 0, 2);
    run->storage.separate_axes = random_chance(random, 0.25);
    run->storage.cell_array = random_chance(random, 0.25);
    run->storage.narrow_tags = random_chance(random, 0.5);
    run->storage.narrow_reals = random_chance(random, 0.5);
    run->storage.exclusion_rows = random_chance(random, 0.5);
    run->storage.omit_levels = random_chance(random, 0.7);
    run->storage.periodic_array = random_chance(random, 0.5);
    OK(nbor_init(&options, &run->context));
    run->previous = newest_run;
    newest_run = run;
    return run;
}

Run *open_run(nbor_options options) {
    return open_run_as_given(for_variant(options));
}

Run *open_plain_run(nbor_options options) {
    Run *run = open_run(options);
    run->storage = (Storage){0};
    return run;
}

void close_runs(void) {
    while (newest_run) {
        Run *run = newest_run;
        newest_run = run->previous;
        for (const Block *block = run->blocks; block; block = block->previous)
            if (block->memory == NBOR_DEVICE)
                OK(nbor_deallocate(run->context, NBOR_DEVICE, block->pointer));
        nbor_free(run->context);
    }
}

void apply_options(Run *run) {
    OK(nbor_set_options(run->context, &run->options));
}

static void fill(Run *run, const Block *block, const void *data) {
    if (block->memory == NBOR_HOST)
        memcpy(block->pointer, data, (size_t)block->bytes);
    else
        OK(nbor_copy(run->context, NBOR_DEVICE, block->pointer, NBOR_HOST, data, block->bytes));
}

void *put(Run *run, int32_t memory, const void *data, int64_t bytes) {
    if (!data)
        return NULL;
    Block *block = SCRATCH(Block, 1);
    *block = (Block){.bytes = bytes, .memory = memory, .previous = run->blocks};
    if (memory == NBOR_HOST)
        block->pointer = scratch_bytes(bytes);
    else
        OK(nbor_allocate(run->context, NBOR_DEVICE, bytes > 0 ? bytes : 1, &block->pointer));
    run->blocks = block;
    fill(run, block, data);
    return block->pointer;
}

void spoil_input(Run *run) {
    for (Block *block = run->blocks; block && !block->spoiled; block = block->previous) {
        fill(run, block, memset(scratch_bytes(block->bytes), 0xFF, (size_t)block->bytes));
        block->spoiled = true;
    }
}

void *take(Run *run, int32_t memory, const void *data, int64_t bytes) {
    if (memory == NBOR_HOST || !data)
        return scratch_copy(data, bytes);
    void *copy = scratch_bytes(bytes);
    OK(nbor_copy(run->context, NBOR_HOST, copy, NBOR_DEVICE, data, bytes));
    return copy;
}

void index_sources(Run *run, const Scene *sources) {
    OK(nbor_build_index(run->context, stage(run, sources)));
    spoil_input(run);
}

nbor_status try_search(Run *run, const Scene *points) {
    return nbor_search(run->context, stage(run, points));
}

nbor_status try_build(Run *run, const Scene *scene) {
    if (!scene->sources)
        return nbor_build(run->context, stage(run, scene));
    index_sources(run, scene->sources);
    return try_search(run, scene);
}

Run *built_run(nbor_options options, const Scene *scene) {
    Run *run = open_run(options);
    OK(try_build(run, scene));
    return run;
}

bool is_stale(Run *run, const Scene *scene) {
    int32_t stale = -1;
    OK(nbor_check(run->context, stage(run, scene), &stale));
    EXPECT(stale == 0 || stale == 1);
    return stale;
}

bool update(Run *run, const Scene *scene) {
    int32_t rebuilt = -1;
    OK(nbor_update(run->context, stage(run, scene), &rebuilt));
    EXPECT(rebuilt == 0 || rebuilt == 1);
    return rebuilt;
}

nbor_statistics statistics_of(Run *run) {
    nbor_statistics statistics = {.struct_size = sizeof statistics};
    OK(nbor_get_statistics(run->context, &statistics));
    return statistics;
}

nbor_list list_of(Run *run) {
    nbor_list list = {.struct_size = sizeof list};
    OK(nbor_get(run->context, run->list_memory, &list));
    EXPECT_EQUAL(list.memory, run->list_memory);
    return list;
}

nbor_list copy_to_host(Run *run, nbor_list list) {
    const int64_t real = list.precision == NBOR_F32 ? 4 : 8;
    const int32_t memory = list.memory;
    const int64_t offsets = list.rows + (run->options.layout == NBOR_CSR);
    list.counts = take(run, memory, list.counts, 4 * list.rows);
    list.total_counts = take(run, memory, list.total_counts, 4 * list.rows);
    list.offsets = take(run, memory, list.offsets, 8 * offsets);
    list.row_order = take(run, memory, list.row_order, 4 * list.rows);
    list.neighbors = take(run, memory, list.neighbors, 4 * list.slots);
    list.shifts = take(run, memory, list.shifts, 12 * list.slots);
    list.vectors = take(run, memory, list.vectors, 3 * real * list.slots);
    list.distances = take(run, memory, list.distances, real * list.slots);
    list.row_indices = take(run, memory, list.row_indices, 4 * list.slots);
    list.images = take(run, memory, list.images, 2 * list.slots);
    list.image_vectors = take(run, memory, list.image_vectors, 3 * real * NBOR_IMAGE_COUNT);
    list.status = take(run, memory, list.status, sizeof *list.status);
    list.memory = NBOR_HOST;
    return list;
}
