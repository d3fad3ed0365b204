/* nbor_reorder, and the calls that stand in for a GPU runtime. */
#include "verify.h"

#include <string.h>

static char *random_array(Random *random, int64_t bytes, int32_t operation) {
    char *array = scratch_bytes(bytes);
    for (int64_t at = 0; at < bytes; at++) {
        if (operation == NBOR_COPY)
            array[at] = (char)random_bits(random);
        else if (operation == NBOR_ADD_F64 && at % 8 == 0)
            ((double *)array)[at / 8] = random_uniform(random, -1, 1);
        else if (operation == NBOR_ADD_F32 && at % 4 == 0)
            ((float *)array)[at / 4] = (float)random_uniform(random, -1, 1);
    }
    return array;
}

static void apply(const nbor_reordering *reordering, const void *source, void *destination) {
    const int64_t bytes = reordering->element_bytes;
    if (reordering->operation == NBOR_COPY)
        memcpy(destination, source, (size_t)bytes);
    for (int64_t k = 0; reordering->operation == NBOR_ADD_F64 && k < bytes / 8; k++)
        ((double *)destination)[k] += ((const double *)source)[k];
    for (int64_t k = 0; reordering->operation == NBOR_ADD_F32 && k < bytes / 4; k++)
        ((float *)destination)[k] += ((const float *)source)[k];
}

PROPERTY(ON_ALL, 40, reorder_gathers_scatters_and_adds) {
    const int32_t base = random_integer(random, 0, 1);
    Run *run = open_run((nbor_options){.cutoff = 1, .index_base = base});
    const int32_t length =
        (int32_t)random_magnitude(random, 1, variant.kind == ON_CPU ? 20000 : 500);
    nbor_reordering job = {sizeof job, .memory = run->storage.memory};
    job.count = random_integer(random, 0, length);
    job.operation = random_integer(random, NBOR_COPY, NBOR_ADD_F32);
    const int64_t units[] = {1 << random_integer(random, 0, 4), 8, 4};
    const int64_t unit = units[job.operation];
    job.element_bytes = unit * random_integer(random, 1, 5);
    const int64_t source_stride = job.element_bytes + unit * random_integer(random, 0, 2);
    const int64_t destination_stride = job.element_bytes + unit * random_integer(random, 0, 2);
    job.source_stride = source_stride == job.element_bytes ? 0 : source_stride;
    job.destination_stride = destination_stride == job.element_bytes ? 0 : destination_stride;
    const bool gathers = random_chance(random, 0.7);
    const bool scatters = random_chance(random, 0.6);

    const char *source = random_array(random, length * source_stride, job.operation);
    char *expected = random_array(random, length * destination_stride, job.operation);
    job.source = put(run, job.memory, source, length * source_stride);
    job.destination = put(run, job.memory, expected, length * destination_stride);
    int32_t *from = SCRATCH(int32_t, job.count);
    int32_t *to = random_permutation(random, length);
    for (int32_t k = 0; k < job.count; k++) {
        from[k] = gathers ? random_integer(random, 0, length - 1) : k;
        to[k] = scatters ? to[k] : k;
        apply(&job, source + from[k] * source_stride, expected + to[k] * destination_stride);
        from[k] += base;
        to[k] += base;
    }
    job.from = gathers ? put(run, job.memory, from, 4 * job.count) : NULL;
    job.to = scatters ? put(run, job.memory, to, 4 * job.count) : NULL;
    OK(nbor_reorder(run->context, &job));
    const int64_t bytes = length * destination_stride;
    EXPECT(memcmp(take(run, job.memory, job.destination, bytes), expected, (size_t)bytes) == 0);
}

TEST(ON_ALL, reorder_takes_the_cell_order_where_it_lies) {
    const Scene scene = gas_scene(random, 100, 5);
    Run *run = built_run((nbor_options){.cutoff = 1, .index_base = 1}, &scene);
    const int32_t memory = run->list_memory;
    const int64_t bytes = scene.count * (int64_t)sizeof(Point);
    nbor_cells cells = {.struct_size = sizeof cells};
    OK(nbor_get_cells(run->context, memory, &cells));
    void *sorted = put(run, memory, scratch_bytes(bytes), bytes);
    void *restored = put(run, memory, scratch_bytes(bytes), bytes);
    nbor_reordering job = {sizeof job,           scene.count,
                           sizeof(Point),        memory,
                           .from = cells.order,  .source = put(run, memory, scene.x, bytes),
                           .destination = sorted};
    OK(nbor_reorder(run->context, &job));
    job.from = cells.places;
    job.source = sorted;
    job.destination = restored;
    OK(nbor_reorder(run->context, &job));
    EXPECT(memcmp(take(run, memory, sorted, bytes), (const char *)scene.x, (size_t)bytes) != 0);
    assert_memory_equal(take(run, memory, restored, bytes), scene.x, bytes);
}

TEST(ON_ALL, bad_reorderings) {
    Run *run = open_run((nbor_options){.cutoff = 1});
    double a[4] = {0};
    double b[4] = {0};
    const struct {
        nbor_reordering job;
        const char *word;
    } cases[] = {
        {{.count = -1, .element_bytes = 8, .source = a, .destination = b}, "count"},
        {{.count = 2, .source = a, .destination = b}, "element_bytes"},
        {{.count = 2,
          .element_bytes = 12,
          .operation = NBOR_ADD_F64,
          .source = a,
          .destination = b},
         "element_bytes"},
        {{.count = 2, .element_bytes = 8, .operation = 3, .source = a, .destination = b},
         "operation"},
        {{.count = 2, .element_bytes = 8, .memory = 2, .source = a, .destination = b}, "memory"},
        {{.count = 2, .element_bytes = 8, .destination = b}, "source"},
        {{.count = 2, .element_bytes = 8, .source = a}, "destination"}};
    for (int k = 0; k < LENGTH(cases); k++) {
        note("case %d", k);
        nbor_reordering job = cases[k].job;
        job.struct_size = sizeof job;
        INVALID(nbor_reorder(run->context, &job), cases[k].word);
    }
}

TEST(ON_ALL, callers_memory_is_outside_max_bytes) {
    enum { BYTES = 1 << 20 };
    Run *run = open_run((nbor_options){.cutoff = 1, .max_bytes = BYTES / 8});
    const char *data = random_array(random, BYTES, NBOR_COPY);
    for (int32_t memory = NBOR_HOST; memory <= (variant.kind == ON_GPU); memory++) {
        void *first = NULL;
        void *second = NULL;
        int64_t available = 0;
        OK(nbor_available_bytes(run->context, memory, &available));
        EXPECT(available > 2L * BYTES);
        OK(nbor_allocate(run->context, memory, BYTES, &first));
        OK(nbor_allocate(run->context, memory, BYTES, &second));
        OK(nbor_copy(run->context, memory, first, NBOR_HOST, data, BYTES));
        OK(nbor_copy(run->context, memory, second, memory, first, BYTES));
        EXPECT(memcmp(take(run, memory, second, BYTES), data, BYTES) == 0);
        EXPECT(statistics_of(run).host_bytes + statistics_of(run).device_bytes < BYTES);
        OK(nbor_deallocate(run->context, memory, first));
        OK(nbor_deallocate(run->context, memory, second));
        OK(nbor_deallocate(run->context, memory, NULL));
        INVALID(nbor_allocate(run->context, memory, -1, &first), "bytes");
        INVALID(nbor_copy(run->context, memory, second, memory, second, -1), "bytes");
    }
}

TEST(ON_HOST, device_memory_without_a_gpu) {
    if (nbor_query_backend(NBOR_CUDA, NULL) == NBOR_OK ||
        nbor_query_backend(NBOR_HIP, NULL) == NBOR_OK)
        skip_because("there is a GPU");
    const Scene scene = gas_scene(random, 10, 3);
    Run *run = built_run((nbor_options){.cutoff = 1}, &scene);
    nbor_list list = {.struct_size = sizeof list};
    void *pointer = NULL;
    nbor_system system = scene_geometry(&scene);
    system.memory = NBOR_DEVICE;
    EXPECT_EQUAL(nbor_get(run->context, NBOR_DEVICE, &list), NBOR_NO_DEVICE);
    expect_exact(run, &scene);
    EXPECT_EQUAL(nbor_allocate(run->context, NBOR_DEVICE, 8, &pointer), NBOR_NO_DEVICE);
    EXPECT_EQUAL(nbor_build(run->context, &system), NBOR_NO_DEVICE);
    build_exact(run, &scene);
}
