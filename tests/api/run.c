#include "run.h"

typedef struct DeviceBlock {
    void *pointer;
    struct DeviceBlock *previous;
} DeviceBlock;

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
    run->storage.narrow_radii = random_chance(random, 0.5);
    run->storage.exclusion_rows = random_chance(random, 0.5);
    run->storage.omit_levels = random_chance(random, 0.7);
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
        for (const DeviceBlock *block = run->blocks; block; block = block->previous)
            OK(nbor_deallocate(run->context, NBOR_DEVICE, block->pointer));
        nbor_free(run->context);
    }
}

void apply_options(Run *run) {
    OK(nbor_set_options(run->context, &run->options));
}

void *put(Run *run, int32_t memory, const void *data, int64_t bytes) {
    if (memory == NBOR_HOST || !data)
        return scratch_copy(data, bytes);
    DeviceBlock *block = SCRATCH(DeviceBlock, 1);
    OK(nbor_allocate(run->context, NBOR_DEVICE, bytes > 0 ? bytes : 1, &block->pointer));
    block->previous = run->blocks;
    run->blocks = block;
    OK(nbor_copy(run->context, NBOR_DEVICE, block->pointer, NBOR_HOST, data, bytes));
    return block->pointer;
}

void *take(Run *run, int32_t memory, const void *data, int64_t bytes) {
    if (memory == NBOR_HOST || !data)
        return scratch_copy(data, bytes);
    void *copy = scratch_bytes(bytes);
    OK(nbor_copy(run->context, NBOR_HOST, copy, NBOR_DEVICE, data, bytes));
    return copy;
}

nbor_status try_build(Run *run, const Scene *scene) {
    return nbor_build(run->context, stage(run, scene));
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
