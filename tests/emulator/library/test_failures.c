/* Each allocation and each call to the runtime fails in turn. */
#include "tests/api/attempts.h"
#include "tests/api/gravity.h"
#include "workload.h"

#include <stdio.h>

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

/* The calls to make, and their input. */
typedef struct Job {
    nbor_options options;
    Scene scene; /* with sources: nbor_build_index and nbor_search */
    bool gravity;
} Job;

typedef struct Staged {
    const nbor_system *sources;
    const nbor_system *system;
    const nbor_tree_request *request;
} Staged;

static Staged stage_job(Run *run, const Job *job) {
    const Scene *scene = &job->scene;
    return (Staged){scene->sources ? stage(run, scene->sources) : NULL, stage(run, scene),
                    job->gravity ? stage_request(run, scene, (nbor_tree_request){0}) : NULL};
}

/* Sources that have been taken are struck from `staged`, since a failed search keeps them. */
static nbor_status build_and_get(Run *run, Staged *staged, bool search) {
    nbor_context *context = run->context;
    nbor_status status = staged->sources ? nbor_build_index(context, staged->sources) : NBOR_OK;
    if (status)
        return status;
    staged->sources = NULL;
    if (staged->request) {
        nbor_tree tree = {.struct_size = sizeof tree};
        status = nbor_build_tree(context, staged->system, staged->request);
        return status ? status : nbor_get_tree(context, run->list_memory, &tree);
    }
    nbor_list list = {.struct_size = sizeof list};
    status = (search ? nbor_search : nbor_build)(context, staged->system);
    return status ? status : nbor_get(context, run->list_memory, &list);
}

static void expect_done(Run *run, const Job *job) {
    if (!job->gravity) {
        expect_exact(run, &job->scene);
        return;
    }
    const nbor_tree tree = tree_of(run);
    expect_tree(&tree, &job->scene, (nbor_tree_request){0});
}

/* In a first build, or in one that outgrows what was built before it. */
static void fail_each(Random *random, const Failure *failure, Job job) {
    job.options.time_gpu_phases = 1;
    const Job small = {.scene = gas_scene(random, 5, 3), .gravity = job.gravity};
    const bool search = job.scene.sources != NULL;
    const bool grows = random_chance(random, 0.5);
    const int32_t memory = random_integer(random, NBOR_HOST, NBOR_DEVICE);
    const int32_t list_memory = random_integer(random, NBOR_HOST, NBOR_DEVICE);

    for (int64_t nth = 1;; nth++) {
        note("failing number %ld, %s", (long)nth, failure->words);
        const nbor_emulator_counters before = nbor_emulator_count();
        Run *run = open_plain_run(job.options);
        run->storage.memory = memory;
        run->list_memory = list_memory;
        Staged staged = stage_job(run, &small);
        if (grows)
            OK(build_and_get(run, &staged, false));
        staged = stage_job(run, &job);

        failure->arm(nth);
        const nbor_status status = build_and_get(run, &staged, search);
        if (failure->arm(0) > 0) {
            OK(status);
            EXPECT(nth > 3);
            close_runs();
            expect_nothing_left(before);
            return;
        }
        REFUSED(status, failure->status, failure->words);
        EXPECT_EQUAL(nbor_emulator_count().unread_error, 0);
        OK(build_and_get(run, &staged, search));
        expect_done(run, &job);
        close_runs();
        expect_nothing_left(before);
    }
}

static Job gas_job(Random *random, int32_t count) {
    Job job = {.scene = gas_scene(random, count, 3)};
    job.options = random_options(random, 1);
    return job;
}

static void fail_each_of_both_kinds(Random *random, Job job) {
    fail_each(random, &allocation, job);
    fail_each(random, &any_call, job);
}

PROPERTY(ON_GPU, 4, a_failed_allocation_is_reported_and_the_next_build_is_right) {
    fail_each(random, &allocation, gas_job(random, 60));
}

PROPERTY(ON_GPU, 4, a_failed_call_is_reported_and_the_next_build_is_right) {
    fail_each(random, &any_call, gas_job(random, 60));
}

PROPERTY(ON_GPU, 1, the_same_with_the_tree_and_refits) {
    Job job = gas_job(random, 30);
    job.options.method = NBOR_TREE;
    job.options.refits = 2;
    fail_each_of_both_kinds(random, job);
}

PROPERTY(ON_GPU, 1, the_same_for_two_sets) {
    Job job = gas_job(random, 40);
    job.options.pairs = NBOR_FULL;
    add_bodies(random, &job.scene);
    job.scene = split_into_sets(random, &job.scene);
    fail_each_of_both_kinds(random, job);
}

PROPERTY(ON_GPU, 1, the_same_for_nearest_neighbors) {
    Job job = gas_job(random, 20);
    job.options.pairs = NBOR_FULL;
    job.options.cutoff = job.options.skin = 0;
    job.options.nearest = 5;
    fail_each_of_both_kinds(random, job);
}

PROPERTY(ON_GPU, 1, the_same_for_a_batch) {
    Job job = gas_job(random, 0);
    job.scene = gas_batch(random, 3, 10, 2);
    job.scene.systems[1].periodic[0] = NBOR_OPEN;
    fail_each_of_both_kinds(random, job);
}

PROPERTY(ON_GPU, 1, the_same_for_a_gravity_tree) {
    Job job = gas_job(random, 60);
    job.gravity = true;
    job.scene.masses = SCRATCH(double, job.scene.count);
    job.scene.masses[7] = 1;
    fail_each_of_both_kinds(random, job);
}

/* Returns the number that were failed. */
static int64_t fail_each_and_repeat(const Path *path, const Failure *failure, Random seed,
                                    int32_t memory) {
    for (int64_t nth = 1;; nth++) {
        note("%s, memory %d, failing number %ld, %s", path->name, memory, (long)nth,
             failure->words);
        const nbor_emulator_counters before = nbor_emulator_count();
        Run *run = open_plain_run(path->options);
        run->storage.memory = run->list_memory = memory;
        Attempt *attempt = prepare_attempt(path, run, seed);
        failure->arm(nth);
        const nbor_status status = attempt->failure = path->call(attempt);
        const bool reached = failure->arm(0) == 0;
        if (reached) {
            REFUSED(status, failure->status, failure->words);
            EXPECT_EQUAL(nbor_emulator_count().unread_error, 0);
            path->check_failure(attempt);
        }
        OK(reached ? path->call(attempt) : status);
        path->check(attempt);
        close_runs();
        expect_nothing_left(before);
        if (!reached)
            return nth - 1;
    }
}

static void fail_each_on_every_path(Random *random, const Failure *failure, const char *what) {
    for (const Path *path = paths; path < paths + path_count; path++) {
        const int64_t on_host = fail_each_and_repeat(path, failure, *random, NBOR_HOST);
        const int64_t on_device = fail_each_and_repeat(path, failure, *random, NBOR_DEVICE);
        printf("%3ld %s failed with host arrays and %3ld with device arrays in %s\n", (long)on_host,
               what, (long)on_device, path->name);
        EXPECT(on_host + on_device > 0);
    }
}

TEST(ON_GPU, tiles_sums_and_exports_can_be_repeated_after_a_failed_allocation) {
    fail_each_on_every_path(random, &allocation, "allocations");
}

TEST(ON_GPU, tiles_sums_and_exports_can_be_repeated_after_a_failed_call) {
    fail_each_on_every_path(random, &any_call, "calls");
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
