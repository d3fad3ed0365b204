/* Every kind of call from the caller's threads, from OpenMP regions, and after a fork. */
#include "jobs.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Tuning would take most of the time, and only repeats the other calls. */
enum { JOBS = AUTOTUNE, CALLERS = 3 };

typedef struct Caller {
    const Job *jobs;
    int first;
    nbor_context *context;
    uint64_t digests[JOBS];
    int mistakes;
} Caller;

/* The callers share their input, which the library only reads. */
static const Job *make_jobs(Random *random, int32_t particles, int32_t threads) {
    Job *jobs = SCRATCH(Job, JOBS);
    for (int kind = 0; kind < JOBS; kind++) {
        jobs[kind] = make_job(random, kind, particles);
        jobs[kind].options.threads = threads;
    }
    return jobs;
}

/* One context serves all jobs, and each caller provokes a message of its own. */
static void *call_all(void *argument) {
    Caller *caller = argument;
    const char *const words[CALLERS] = {"-100", "-101", "-102"};
    for (int k = 0; k < JOBS; k++) {
        const int kind = (caller->first + k) % JOBS;
        caller->mistakes += nbor_query_backend(-100 - caller->first, NULL) == NBOR_OK;
        caller->mistakes += run_job(&caller->jobs[kind], &caller->context, &caller->digests[kind]);
        caller->mistakes += !strstr(nbor_last_error(), words[caller->first]);
    }
    return NULL;
}

/* Contexts are freed on another thread than the one that made them. */
static void expect_right(const Caller *callers, int count) {
    for (int k = 0; k < count; k++)
        nbor_free(callers[k].context);
    for (int kind = 0; kind < JOBS; kind++) {
        const uint64_t expected = expected_digest(callers->jobs[kind], NBOR_CPU);
        for (int k = 0; k < count; k++) {
            note("caller %d, job %d", k, kind);
            EXPECT(callers[k].mistakes == 0 && callers[k].digests[kind] == expected);
        }
    }
}

TEST(ON_CPU, contexts_on_several_threads) {
    const Job *jobs = make_jobs(random, 200, 1);
    Caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (int k = 0; k < CALLERS; k++) {
        callers[k] = (Caller){jobs, .first = k};
        EXPECT_EQUAL(pthread_create(&threads[k], NULL, call_all, &callers[k]), 0);
    }
    for (int k = 0; k < CALLERS; k++)
        EXPECT_EQUAL(pthread_join(threads[k], NULL), 0);
    expect_right(callers, CALLERS);
}

TEST(ON_CPU, a_context_with_threads_of_its_own) {
    Caller caller = {make_jobs(random, MANY_PARTICLES, 3), .first = 0};
    call_all(&caller);
    expect_right(&caller, 1);
}

/* With nesting, each caller gets a team; without, one thread. */
TEST(ON_CPU, calls_inside_a_parallel_region) {
    const Job *jobs = make_jobs(random, MANY_PARTICLES / 4, 2);
    const int levels = omp_get_max_active_levels();
    for (int allowed = 1; allowed <= 2; allowed++) {
        Caller callers[2] = {{jobs, .first = 0}, {jobs, .first = 1}};
        omp_set_max_active_levels(allowed);
#pragma omp parallel for num_threads(2)
        for (int k = 0; k < 2; k++)
            call_all(&callers[k]);
        omp_set_max_active_levels(levels);
        nbor_statistics statistics = {.struct_size = sizeof statistics};
        OK(nbor_get_statistics(callers[0].context, &statistics));
        EXPECT_EQUAL(statistics.threads, allowed);
        expect_right(callers, 2);
    }
}

/* The child goes on with the parent's context, whose threads it has lost. */
TEST(ON_CPU, calls_after_a_fork) {
    Caller parent = {make_jobs(random, MANY_PARTICLES / 4, 2), .first = 0};
    call_all(&parent);
    const pid_t process = fork();
    EXPECT(process >= 0);
    if (process == 0) {
        alarm(300);
        Caller child = {parent.jobs, .first = 1, .context = parent.context};
        call_all(&child);
        _exit(child.mistakes || memcmp(child.digests, parent.digests, sizeof child.digests) != 0);
    }
    int status = -1;
    EXPECT_EQUAL(waitpid(process, &status, 0), process);
    EXPECT_EQUAL(status, 0);
    expect_right(&parent, 1);
}
