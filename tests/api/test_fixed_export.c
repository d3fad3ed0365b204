/* nbor_enqueue_export, reverse entries and reserved storage, against the list itself. */
#include "verify.h"

#include <math.h>
#include <string.h>

enum { FILL = -7, UNTOUCHED = 0x5A };

/* One more number than asked for shows a write past the end. */
static void *untouched(Run *run, int32_t memory, int64_t numbers) {
    const int64_t bytes = 8 * (numbers + 1);
    return put(run, memory, memset(scratch_bytes(bytes), UNTOUCHED, (size_t)bytes), bytes);
}

static void *taken(Run *run, int32_t memory, const void *array, int64_t numbers) {
    unsigned char *copy = take(run, memory, array, 8 * (numbers + 1));
    EXPECT_EQUAL(copy[8 * numbers], UNTOUCHED);
    return copy;
}

static int32_t memory_of_variant(void) {
    return variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST;
}

/* With a pitch, a matrix. Returns the target with host copies of its arrays. */
static nbor_export_target export_fixed(Run *run, int64_t rows, int64_t capacity, int64_t pitch,
                                       bool with_reverse) {
    const int32_t memory = memory_of_variant();
    nbor_export_target target = {.struct_size = sizeof target,
                                 .memory = memory,
                                 .layout = pitch ? NBOR_PADDED : NBOR_CSR,
                                 .index_bytes = 8,
                                 .pitch = pitch,
                                 .capacity = capacity,
                                 .fill = FILL,
                                 .neighbors = untouched(run, memory, capacity),
                                 .row_indices = untouched(run, memory, capacity),
                                 .shifts = untouched(run, memory, 3 * capacity),
                                 .distances = untouched(run, memory, capacity),
                                 .counts = untouched(run, memory, rows),
                                 .reverse = with_reverse ? untouched(run, memory, capacity) : NULL,
                                 .entries = untouched(run, memory, 1)};
    OK(nbor_enqueue_export(run->context, &target));
    target.neighbors = taken(run, memory, target.neighbors, capacity);
    target.row_indices = taken(run, memory, target.row_indices, capacity);
    target.shifts = taken(run, memory, target.shifts, 3 * capacity);
    target.distances = taken(run, memory, target.distances, capacity);
    target.counts = taken(run, memory, target.counts, rows);
    target.reverse = with_reverse ? taken(run, memory, target.reverse, capacity) : NULL;
    target.entries = taken(run, memory, target.entries, 1);
    return target;
}

static Entry entry_in(const nbor_export_target *target, int64_t slot, int32_t base) {
    const int64_t *shift = (const int64_t *)target->shifts + 3 * slot;
    return (Entry){.i = (int32_t)((const int64_t *)target->row_indices)[slot] - base,
                   .j = (int32_t)((const int64_t *)target->neighbors)[slot] - base,
                   .shift = {(int32_t)shift[0], (int32_t)shift[1], (int32_t)shift[2]}};
}

static bool is_same_pair(Entry a, Entry b) {
    return a.i == b.i && a.j == b.j && memcmp(a.shift, b.shift, sizeof a.shift) == 0;
}

/* An entry points at its mirror if the arrays hold that, and every other slot at itself. */
static void expect_reverse(const nbor_export_target *target, int32_t base) {
    for (int64_t slot = 0; slot < target->capacity; slot++) {
        const Entry mirror = entry_mirror(entry_in(target, slot, base));
        int64_t expected = slot;
        for (int64_t other = 0; mirror.i != FILL - base && other < target->capacity; other++)
            if (is_same_pair(entry_in(target, other, base), mirror))
                expected = other;
        EXPECT_EQUAL(((const int64_t *)target->reverse)[slot], expected);
    }
}

static void expect_rows(const nbor_export_target *target, const nbor_list *list, int32_t base) {
    int64_t slot = 0;
    for (int32_t row = 0; row < list->rows; row++) {
        const int32_t count = list->counts[row];
        EXPECT_EQUAL(((const int64_t *)target->counts)[row], count);
        const bool is_last = row + 1 == list->rows;
        const int64_t width = target->pitch ? target->pitch : is_last ? target->capacity : count;
        for (int32_t k = 0; k < width && slot < target->capacity; k++, slot++) {
            const Entry expected =
                k < count ? entry_of_list(list, base, row, k) : (Entry){.i = row, .j = FILL - base};
            EXPECT(is_same_pair(entry_in(target, slot, base), expected));
            EXPECT(real_at(target->distances, NBOR_F64, slot) == expected.distance);
        }
    }
    EXPECT_EQUAL(*target->entries, list->entries);
}

PROPERTY(ON_ALL, 30, any_size_holds_the_first_entries_and_the_true_counts) {
    Scene scene = random_box(random, 0.8, 3);
    scatter(random, &scene, random_integer(random, 1, 16));
    unwrap(random, &scene, 2);
    nbor_options options = {.cutoff = 1,
                            .sorted = 1,
                            .self_pairs = random_chance(random, 0.3),
                            .index_base = random_integer(random, 0, 1),
                            .layout = random_integer(random, NBOR_ROWS, NBOR_TRANSPOSED),
                            .outputs = NBOR_SHIFTS | NBOR_DISTANCES};
    Run *run = built_run(options, &scene);
    const nbor_list list = copy_to_host(run, list_of(run));
    for (int32_t halves = 1; halves <= 3; halves++) {
        const int64_t pitch = 1 + halves * list.longest_row / 2;
        const nbor_export_target targets[] = {
            export_fixed(run, list.rows, halves * list.entries / 2, 0, true),
            export_fixed(run, list.rows, list.rows * pitch, pitch, true)};
        for (int k = 0; k < LENGTH(targets); k++) {
            expect_rows(&targets[k], &list, options.index_base);
            expect_reverse(&targets[k], options.index_base);
        }
    }
}

TEST(ON_ALL, reverse_needs_a_sorted_and_symmetric_list) {
    const Scene scene = gas_scene(random, 20, 3);
    nbor_export_target target = {.struct_size = sizeof target, .capacity = 1000};
    target.reverse = SCRATCH(int32_t, target.capacity);
    const nbor_options refused[] = {{.cutoff = 1},
                                    {.cutoff = 1, .sorted = 1, .pairs = NBOR_HALF},
                                    {.cutoff = 1, .sorted = 1, .nearest = 2}};
    for (int k = 0; k < LENGTH(refused); k++)
        INVALID(nbor_export(built_run(refused[k], &scene)->context, &target), "target.reverse");
    nbor_options options = {.cutoff = 1, .sorted = 1};
    OK(nbor_export(built_run(options, &scene)->context, &target));
    const Scene points = split_into_sets(random, &scene);
    INVALID(nbor_export(built_run(options, &points)->context, &target), "second set");
    Scene bonded = scene_clone(&scene);
    add_exclusions(random, &bonded, &options);
    INVALID(nbor_export(built_run(options, &bonded)->context, &target), "exclusions");
}

TEST(ON_ALL, targets_that_are_refused) {
    const Scene scene = gas_scene(random, 20, 3);
    nbor_export_target target = {.struct_size = sizeof target, .memory = memory_of_variant()};
    Run *run = open_run((nbor_options){.cutoff = 1});
    REFUSED(nbor_enqueue_export(run->context, &target), NBOR_NO_LIST, "no list");
    OK(try_build(run, &scene));
    target.layout = NBOR_TRANSPOSED;
    INVALID(nbor_enqueue_export(run->context, &target), "target.layout");
    target.layout = NBOR_PADDED;
    INVALID(nbor_enqueue_export(run->context, &target), "pitch");
    target.pitch = 4;
    target.capacity = 79;
    REFUSED(nbor_enqueue_export(run->context, &target), NBOR_TOO_SMALL, "80 slots");
    target.memory = NBOR_DEVICE - target.memory;
    INVALID(nbor_enqueue_export(run->context, &target), "target.memory");
    target.entries = &target.fill;
    INVALID(nbor_export(run->context, &target), "target.entries");
}

static Run *queued_run(nbor_options options, const Scene *scene) {
    options.cutoff = 1;
    options.outputs = NBOR_SHIFTS | NBOR_DISTANCES;
    Run *run = open_run(options);
    run->storage.memory = run->list_memory = NBOR_DEVICE;
    OK(try_build(run, scene));
    return run;
}

static Scene clump_of(Random *random, const Scene *gas) {
    Scene clump = scene_clone(gas);
    for (int32_t i = 0; i < clump.count; i++)
        random_vector(random, 3, 0.4, clump.x[i]);
    return clump;
}

TEST(ON_GPU, reserved_entries_let_a_queued_list_grow) {
    const Scene gas = gas_scene(random, 60, 12);
    const Scene clump = clump_of(random, &gas);
    for (int32_t layout = NBOR_ROWS; layout <= NBOR_TRANSPOSED; layout++) {
        Run *run = queued_run((nbor_options){.layout = layout, .reserved_entries = 60L * 59}, &gas);
        check_enqueue(run, &clump, true);
    }
}

TEST(ON_GPU, an_export_reports_a_queued_error_and_the_next_call_builds) {
    const Scene gas = gas_scene(random, 60, 12);
    const Scene clump = clump_of(random, &gas);
    Scene broken = scene_clone(&gas);
    broken.x[7][1] = NAN;
    const struct {
        const Scene *scene;
        int64_t capacity, entries;
    } failures[] = {{&clump, 100, 60L * 59}, {&clump, 4000, -1}, {&broken, 100, -1}};
    Run *run = queued_run((nbor_options){.layout = NBOR_CSR, .skin = 0.1}, &gas);
    for (int k = 0; k < LENGTH(failures); k++) {
        OK(nbor_enqueue(run->context, stage(run, failures[k].scene), 0));
        const nbor_export_target seen = export_fixed(run, 60, failures[k].capacity, 0, false);
        EXPECT_EQUAL(*seen.entries, failures[k].entries);
        for (int64_t slot = 0; slot < 60; slot++)
            EXPECT(((int64_t *)seen.counts)[slot] == -1 &&
                   ((int64_t *)seen.neighbors)[slot] == FILL);
        OK(nbor_enqueue(run->context, stage(run, &gas), 0));
        OK(nbor_wait(run->context));
        expect_exact(run, &gas);
    }
    /* Only an error that was reported is forgotten. */
    OK(nbor_enqueue(run->context, stage(run, &broken), 0));
    OK(nbor_enqueue(run->context, stage(run, &gas), 0));
    INVALID(nbor_wait(run->context), "particle 7");
}
