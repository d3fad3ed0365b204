/* Each allocation on the host fails in turn. Those of a device: tests/emulator/library. */
#include "allocator.h"
#include "attempts.h"
#include "jobs.h"

#include <math.h>
#include <stdio.h>

/* With `lasting`, not even the message can be allocated. */
static void fail_each(const Job *job, uint64_t expected, bool lasting) {
    int64_t refusals = 0;
    for (int64_t nth = 1;; nth++) {
        note("job %d, allocation %ld, lasting %d", job->kind, (long)nth, lasting);
        const int64_t before = live_allocations();
        nbor_context *context = NULL;
        uint64_t digest = 0;
        fail_allocation(nth, lasting);
        const nbor_status status = run_job(job, &context, &digest);
        const bool reached = stop_failing();
        /* The C++ library makes do without some of its own. */
        if (status != NBOR_OK) {
            EXPECT(reached);
            REFUSED(status, NBOR_OUT_OF_MEMORY, "memory");
            refusals++;
            OK(run_job(job, &context, &digest));
        }
        EXPECT(digest == expected && live_allocations() > before);
        nbor_free(context);
        EXPECT_EQUAL(live_allocations(), before);
        if (!reached)
            break;
    }
    EXPECT(refusals > 10);
}

TEST(ON_HOST, every_call_reports_it_leaks_nothing_and_then_works) {
    for (JobKind kind = 0; kind < JOB_KINDS; kind++) {
        Job job = make_job(random, kind, 40);
        job.options.backend = variant.backend;
        const uint64_t expected = expected_digest(job, NBOR_REFERENCE);
        fail_each(&job, expected, false);
        if (kind != AUTOTUNE)
            fail_each(&job, expected, true);
    }
}

/* An exception that left a parallel region would end the program. */
TEST(ON_CPU, the_same_on_several_threads) {
    for (JobKind kind = 0; kind < AUTOTUNE; kind++) {
        Job job = make_job(random, kind, MANY_PARTICLES / 8);
        job.options.threads = 3;
        /* It spares the many allocations of asking for the available memory. */
        job.options.max_bytes = 1 << 30;
        fail_each(&job, expected_digest(job, NBOR_CPU), false);
    }
}

/* A job starts again with nbor_set_options, which could hide what a failure left behind. Here the
 * call that failed is the next one made. Returns the allocations that were failed. */
static int64_t fail_each_and_repeat(const Path *path, Random seed) {
    nbor_options options = path->options;
    options.max_bytes = 1 << 30;
    for (int64_t nth = 1;; nth++) {
        note("%s, allocation %ld", path->name, (long)nth);
        const int64_t before = live_allocations();
        Attempt *attempt = prepare_attempt(path, open_plain_run(options), seed);
        fail_allocation(nth, false);
        const nbor_status status = attempt->failure = path->call(attempt);
        const bool reached = stop_failing();
        if (status != NBOR_OK) {
            EXPECT(reached);
            REFUSED(status, NBOR_OUT_OF_MEMORY, "memory");
            path->check_failure(attempt);
            OK(path->call(attempt));
        }
        path->check(attempt);
        close_runs();
        EXPECT_EQUAL(live_allocations(), before);
        if (!reached)
            return nth - 1;
    }
}

TEST(ON_HOST, a_failed_call_can_be_repeated_at_once) {
    for (const Path *path = paths; path < paths + path_count; path++) {
        const int64_t failed = fail_each_and_repeat(path, *random);
        printf("%3ld allocations failed in %s\n", (long)failed, path->name);
        EXPECT(failed > 0);
    }
}

TEST(ON_HOST, bad_input_is_refused_even_if_its_message_cannot_be_made) {
    Scene batch = gas_batch(random, 2, 5, 3);
    batch.systems[1].cell[0][0] = NAN;
    Run *run = open_plain_run((nbor_options){.cutoff = 1});
    const nbor_system *system = stage(run, &batch);
    INVALID(nbor_build(run->context, system), "system 1", "row a", "finite");
    const int64_t before = live_allocations();
    for (int64_t nth = 1, reached = 1; reached; nth++) {
        note("allocation %ld", (long)nth);
        fail_allocation(nth, false);
        const nbor_status status = nbor_build(run->context, system);
        reached = stop_failing();
        if (status != NBOR_OUT_OF_MEMORY)
            INVALID(status, "system 1", "row a", "finite");
        EXPECT(reached || nth > 2);
        EXPECT_EQUAL(live_allocations(), before);
    }
}

TEST(ON_HOST, options_that_cannot_be_stored_leave_the_old_ones) {
    Job typed = make_job(random, DENSE_CELLS, 40);
    typed.options.backend = variant.backend;
    const Scene crystal = lattice_scene(1, 4, 1);
    for (int64_t nth = 1;; nth++) {
        Run *run = open_run((nbor_options){.cutoff = 1.1});
        fail_allocation(nth, false);
        const nbor_status status = nbor_set_options(run->context, &typed.options);
        if (!stop_failing()) {
            EXPECT(status == NBOR_OK && nth > 2);
            return;
        }
        if (status == NBOR_OK)
            continue;
        OK(try_build(run, &crystal));
        EXPECT_EQUAL(list_of(run).entries, 6L * crystal.count);
        close_runs();
    }
}
