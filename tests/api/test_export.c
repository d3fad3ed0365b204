/* nbor_export, against arrays that the test lays out from the list itself. */
#include "verify.h"

#include <string.h>

enum { NEIGHBORS, ROW_INDICES, SHIFTS, VECTORS, DISTANCES, COUNTS, TOTAL_COUNTS, OFFSETS, ARRAYS };
enum { UNTOUCHED = 0x5A };

/* What one of the caller's arrays should hold. */
typedef struct Array {
    char *expected;
    int64_t length;
    int64_t value_bytes;
    bool real;
} Array;

static void set(Array *array, int64_t index, double value) {
    void *place = array->expected + index * array->value_bytes;
    if (array->real && array->value_bytes == 4)
        *(float *)place = (float)value;
    else if (array->real)
        *(double *)place = value;
    else if (array->value_bytes == 4)
        *(int32_t *)place = (int32_t)value;
    else
        *(int64_t *)place = (int64_t)value;
}

/* Slot `from` of the list, or an unused slot if it is negative. */
static void set_slot(Array *arrays, int64_t slot, const nbor_list *list, int64_t from, int64_t row,
                     int64_t fill) {
    const bool used = from >= 0;
    const int32_t precision = list->precision;
    set(&arrays[NEIGHBORS], slot, used ? list->neighbors[from] : (double)fill);
    set(&arrays[ROW_INDICES], slot, (double)(used ? row : fill));
    set(&arrays[DISTANCES], slot, used ? real_at(list->distances, precision, from) : 0);
    for (int c = 0; c < 3; c++) {
        set(&arrays[SHIFTS], 3 * slot + c, used ? list->shifts[3 * from + c] : 0);
        set(&arrays[VECTORS], 3 * slot + c,
            used ? real_at(list->vectors, precision, 3 * from + c) : 0);
    }
}

static bool is_matrix(const nbor_export_target *target) {
    return target->layout == NBOR_PADDED || target->layout == NBOR_TRANSPOSED;
}

static void size_arrays(Array *arrays, const nbor_list *list, const nbor_export_target *target) {
    for (int k = 0; k < ARRAYS; k++) {
        Array *array = &arrays[k];
        array->real = k == VECTORS || k == DISTANCES;
        const bool wide = array->real ? list->precision == NBOR_F64 : target->index_bytes == 8;
        array->value_bytes = wide || k == OFFSETS ? 8 : 4;
        array->length = k < COUNTS ? target->capacity * (k == SHIFTS || k == VECTORS ? 3 : 1)
                                   : list->rows + (k == OFFSETS && !is_matrix(target));
        /* One more value, to show a write past the end in device memory too. */
        const int64_t bytes = (array->length + 1) * array->value_bytes;
        array->expected = memset(scratch_bytes(bytes), UNTOUCHED, (size_t)bytes);
    }
}

static void lay_out(Array *arrays, const nbor_list *list, const nbor_export_target *target,
                    int32_t index_base) {
    const int64_t pitch = target->pitch ? target->pitch : target->needed_pitch;
    const int64_t lead = target->leading_words;
    int64_t total = 0;
    for (int64_t row = 0; row < list->rows; row++) {
        const int32_t count = list->total_counts[row];
        int64_t start = total;
        int64_t stride = 1;
        int64_t width = count;
        if (target->layout == NBOR_PADDED) {
            start = row * pitch + lead;
            width = pitch - lead;
        } else if (target->layout == NBOR_TRANSPOSED) {
            start = row;
            stride = pitch;
            width = target->capacity / pitch;
        }
        for (int64_t k = -lead; k < width; k++) {
            const int64_t from = k >= 0 && k < count ? list->offsets[row] + k * list->stride : -1;
            set_slot(arrays, start + k * stride, list, from, row + index_base, target->fill);
            if (k < 0)
                set(&arrays[NEIGHBORS], start + k, k == -1 ? list->counts[row] : count);
        }
        set(&arrays[COUNTS], row, list->counts[row]);
        set(&arrays[TOTAL_COUNTS], row, count);
        set(&arrays[OFFSETS], row, (double)start);
        total += count;
    }
    if (!is_matrix(target))
        set(&arrays[OFFSETS], list->rows, (double)total);
}

static void check_needed_sizes(Run *run, const nbor_list *list, nbor_export_target *target) {
    OK(nbor_export(run->context, target));
    int64_t capacity = list->entries;
    if (is_matrix(target)) {
        const bool padded = target->layout == NBOR_PADDED;
        EXPECT_EQUAL(target->needed_pitch,
                     padded ? list->longest_row + target->leading_words : list->rows);
        const int64_t pitch = target->pitch ? target->pitch : target->needed_pitch;
        capacity = pitch * (padded ? list->rows : list->longest_row);
    }
    EXPECT_EQUAL(target->needed_capacity, capacity);
}

static void check_export(Random *random, Run *run, nbor_export_target target) {
    const nbor_list list = copy_to_host(run, list_of(run));
    check_needed_sizes(run, &list, &target);
    if (is_matrix(&target) && random_chance(random, 0.6)) {
        target.pitch = target.needed_pitch + random_integer(random, 0, 5);
        check_needed_sizes(run, &list, &target);
    }
    target.capacity = target.needed_capacity + random_integer(random, 0, 1) * (list.rows + 7) * 2;

    Array arrays[ARRAYS];
    void *given[ARRAYS];
    size_arrays(arrays, &list, &target);
    for (int k = 0; k < ARRAYS; k++) {
        const int64_t bytes = (arrays[k].length + 1) * arrays[k].value_bytes;
        given[k] =
            random_chance(random, 0.8) ? put(run, target.memory, arrays[k].expected, bytes) : NULL;
    }
    target.neighbors = given[NEIGHBORS];
    target.row_indices = given[ROW_INDICES];
    target.shifts = given[SHIFTS];
    target.vectors = given[VECTORS];
    target.distances = given[DISTANCES];
    target.counts = given[COUNTS];
    target.total_counts = given[TOTAL_COUNTS];
    target.offsets = given[OFFSETS];
    OK(nbor_export(run->context, &target));

    lay_out(arrays, &list, &target, run->options.index_base);
    for (int k = 0; k < ARRAYS; k++) {
        const int64_t size = arrays[k].value_bytes;
        const char *written = take(run, target.memory, given[k], (arrays[k].length + 1) * size);
        for (int64_t at = 0; written && at <= arrays[k].length; at++)
            if (memcmp(written + at * size, arrays[k].expected + at * size, (size_t)size) != 0)
                FAIL("array %d differs at %ld of %ld (layout %d, pitch %ld, leading words %d)", k,
                     (long)at, (long)arrays[k].length, target.layout, (long)target.pitch,
                     target.leading_words);
    }
}

PROPERTY(ON_ALL, 40, any_list_into_any_target) {
    Scene scene = random_scene(random, 1, 60);
    nbor_options options = random_options(random, 1);
    options.outputs |= NBOR_SHIFTS | NBOR_VECTORS | NBOR_DISTANCES;
    options.trim = random_chance(random, 0.2);
    if (random_chance(random, 0.4))
        add_exclusions(random, &scene, &options);
    for (int level = 0; level < 3; level++)
        options.exclusion_actions[level] = level ? NBOR_MOVE_TO_END : NBOR_DROP;
    Run *run = built_run(options, &scene);
    for (int repeat = 0; repeat < 2; repeat++) {
        nbor_export_target target = {.struct_size = sizeof target};
        target.memory = random_integer(random, NBOR_HOST, NBOR_DEVICE) && variant.kind == ON_GPU;
        target.layout = random_integer(random, NBOR_ROWS, NBOR_TRANSPOSED);
        target.index_bytes = 4 * random_integer(random, 0, 2);
        target.leading_words = target.layout == NBOR_PADDED ? random_integer(random, 0, 4) : 0;
        target.fill = random_integer(random, -1, 1) * (target.index_bytes == 8 ? 1L << 40 : 1);
        check_export(random, run, target);
    }
}

TEST(ON_ALL, arrays_that_are_too_small_stay_untouched) {
    const Scene scene = lattice_scene(1, 3, 1);
    Run *run = built_run((nbor_options){.cutoff = 1.1}, &scene);
    enum { ROWS = 27, ENTRIES = 6 * ROWS };
    const nbor_export_target targets[] = {
        {.layout = NBOR_CSR, .capacity = ENTRIES - 1},
        {.layout = NBOR_PADDED, .capacity = ENTRIES - 1},
        {.layout = NBOR_PADDED, .capacity = ENTRIES, .pitch = 5},
        {.layout = NBOR_PADDED, .capacity = ENTRIES, .pitch = 6, .leading_words = 1},
        {.layout = NBOR_TRANSPOSED, .capacity = ENTRIES - 1},
        {.layout = NBOR_TRANSPOSED, .capacity = ENTRIES, .pitch = ROWS - 1}};
    for (int k = 0; k < LENGTH(targets); k++) {
        note("target %d", k);
        nbor_export_target target = targets[k];
        target.struct_size = sizeof target;
        target.neighbors = SCRATCH(int32_t, ENTRIES);
        REFUSED(nbor_export(run->context, &target), NBOR_TOO_SMALL,
                target.pitch ? "pitch" : "capacity");
        EXPECT_EQUAL(target.needed_capacity, ENTRIES + ROWS * target.leading_words);
        assert_memory_equal(target.neighbors, SCRATCH(int32_t, ENTRIES), 4L * ENTRIES);
    }
}

TEST(ON_ALL, bad_targets_are_refused_and_the_list_stays) {
    const Scene scene = gas_scene(random, 10, 2);
    Run *run = open_run((nbor_options){.cutoff = 1});
    REFUSED(
        nbor_export(run->context, &(nbor_export_target){.struct_size = sizeof(nbor_export_target)}),
        NBOR_NO_LIST, "build");
    OK(try_build(run, &scene));
    void *room = SCRATCH(double, 3000);
    const struct {
        nbor_export_target target;
        const char *word;
    } cases[] = {
        {{.layout = 4}, "layout"},
        {{.memory = 2}, "memory"},
        {{.index_bytes = 2}, "index_bytes"},
        {{.layout = NBOR_CSR, .leading_words = 1}, "leading_words"},
        {{.layout = NBOR_PADDED, .leading_words = -1}, "leading_words"},
        {{.layout = NBOR_PADDED, .pitch = -1}, "pitch"},
        {{.capacity = -1, .neighbors = room}, "capacity"},
        {{.layout = NBOR_PADDED, .capacity = 1000, .neighbors = room, .fill = 1L << 40}, "fill"},
        {{.capacity = 1000, .shifts = room}, "NBOR_SHIFTS"},
        {{.capacity = 1000, .vectors = room}, "NBOR_VECTORS"},
        {{.capacity = 1000, .distances = room}, "NBOR_DISTANCES"}};
    for (int k = 0; k < LENGTH(cases); k++) {
        note("%s", cases[k].word);
        nbor_export_target target = cases[k].target;
        target.struct_size = sizeof target;
        INVALID(nbor_export(run->context, &target), cases[k].word);
    }
    nbor_export_target vast = {sizeof vast, .layout = NBOR_PADDED, .pitch = INT64_MAX / 5 * 2,
                               .capacity = 1000, .neighbors = room};
    EXPECT(nbor_export(run->context, &vast) != NBOR_OK);
    expect_exact(run, &scene);
}
