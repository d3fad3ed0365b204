/* Each allocation and each call to the runtime fails in turn. */
#include "workload.h"

typedef struct Failure {
    int64_t (*arm)(int64_t nth);
    nbor_status status;
    const char *words;
} Failure;

static const Failure allocation = {nbor_emulator_fail_allocation, NBOR_OUT_OF_MEMORY,
                                   "out of memory"};
static const Failure any_call = {nbor_emulator_fail_call, NBOR_DEVICE_ERROR, "asked for"};

static void expect_nothing_left(nbor_emulator_counters before) {
    const nbor_emulator_counters left = counted_since(before);
    EXPECT_EQUAL(left.live_allocations, 0);
    EXPECT_EQUAL(left.live_events, 0);
    EXPECT_EQUAL(left.open_ranges, 0);
    EXPECT_EQUAL(left.unread_error, 0);
}

static nbor_status build_and_get(Run *run, const nbor_system *system) {
    nbor_list list = {.struct_size = sizeof list};
    const nbor_status status = nbor_build(run->context, system);
    return status ? status : nbor_get(run->context, run->list_memory, &list);
}

/* In a first build, or in one that outgrows the list before it. */
static void fail_each_in_a_build(Random *random, const Failure *failure) {
    const Scene small = gas_scene(random, 5, 3);
    const Scene scene = gas_scene(random, 60, 3);
    nbor_options options = random_options(random, 1);
    options.time_gpu_phases = 1;
    const bool grows = random_chance(random, 0.5);
    const int32_t memory = random_integer(random, NBOR_HOST, NBOR_DEVICE);
    const int32_t list_memory = random_integer(random, NBOR_HOST, NBOR_DEVICE);

    for (int64_t nth = 1;; nth++) {
        note("failing number %ld", (long)nth);
        const nbor_emulator_counters before = nbor_emulator_count();
        Run *run = open_plain_run(options);
        run->storage.memory = memory;
        run->list_memory = list_memory;
        if (grows)
            OK(try_build(run, &small));
        const nbor_system *system = stage(run, &scene);

        failure->arm(nth);
        const nbor_status status = build_and_get(run, system);
        if (failure->arm(0) > 0) {
            OK(status);
            EXPECT(nth > 3);
            return;
        }
        REFUSED(status, failure->status, failure->words);
        EXPECT_EQUAL(nbor_emulator_count().unread_error, 0);
        OK(nbor_build(run->context, system));
        expect_exact(run, &scene);
        close_runs();
        expect_nothing_left(before);
    }
}

PROPERTY(ON_GPU, 4, a_failed_allocation_is_reported_and_the_next_build_is_right) {
    fail_each_in_a_build(random, &allocation);
}

PROPERTY(ON_GPU, 4, a_failed_call_is_reported_and_the_next_build_is_right) {
    fail_each_in_a_build(random, &any_call);
}

TEST(ON_GPU, a_failed_init_leaks_nothing) {
    const nbor_options options = for_variant((nbor_options){.cutoff = 1});
    for (int64_t nth = 1;; nth++) {
        const nbor_emulator_counters before = nbor_emulator_count();
        nbor_context *context = NULL;
        allocation.arm(nth);
        const nbor_status status = nbor_init(&options, &context);
        const bool reached = allocation.arm(0) == 0;
        EXPECT_EQUAL(status, reached ? NBOR_OUT_OF_MEMORY : NBOR_OK);
        nbor_free(context);
        expect_nothing_left(before);
        if (!reached) {
            EXPECT(nth > 1);
            return;
        }
    }
}
