/* nbor_enqueue_export, reverse entries and reserved storage, against the list itself. */
#include "exports.h"
#include "verify.h"

#include <math.h>

enum { FILL = -7 };

static int32_t memory_of_variant(void) {
    return variant.kind == ON_GPU ? NBOR_DEVICE : NBOR_HOST;
}

/* With a pitch, a matrix. */
static nbor_export_target export_fixed(Run *run, const nbor_list *list, int64_t capacity,
                                       int64_t pitch) {
    const nbor_export_target shape = {.memory = memory_of_variant(),
                                      .layout = pitch ? NBOR_PADDED : NBOR_CSR,
                                      .index_bytes = 8,
                                      .pitch = pitch,
                                      .capacity = capacity,
                                      .fill = FILL};
    const nbor_export_target target = with_arrays(run, shape, list, true, run->options.sorted);
    OK(nbor_enqueue_export(run->context, &target));
    return target;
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
        expect_exported(run, export_fixed(run, &list, halves * list.entries / 2, 0), list);
        expect_exported(run, export_fixed(run, &list, list.rows * pitch, pitch), list);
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
    const nbor_list list = list_of(run);
    for (int k = 0; k < LENGTH(failures); k++) {
        OK(nbor_enqueue(run->context, stage(run, failures[k].scene), 0));
        const nbor_export_target seen = export_fixed(run, &list, failures[k].capacity, 0);
        const int64_t *entries = take(run, NBOR_DEVICE, seen.entries, 8);
        const int64_t *counts = take(run, NBOR_DEVICE, seen.counts, 8 * list.rows);
        const int64_t *neighbors = take(run, NBOR_DEVICE, seen.neighbors, 8 * list.rows);
        EXPECT_EQUAL(*entries, failures[k].entries);
        for (int64_t slot = 0; slot < list.rows; slot++)
            EXPECT(counts[slot] == -1 && neighbors[slot] == FILL);
        OK(nbor_enqueue(run->context, stage(run, &gas), 0));
        OK(nbor_wait(run->context));
        expect_exact(run, &gas);
    }
    /* Only an error that was reported is forgotten. */
    OK(nbor_enqueue(run->context, stage(run, &broken), 0));
    OK(nbor_enqueue(run->context, stage(run, &gas), 0));
    INVALID(nbor_wait(run->context), "particle 7");
}
