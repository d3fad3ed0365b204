/* Every kind of call, as jobs that any thread or process can run: they assert nothing. */
#ifndef NBOR_TEST_JOBS_H
#define NBOR_TEST_JOBS_H

#include "run.h"

typedef enum JobKind {
    DENSE_CELLS,
    SPARSE_CELLS,
    TREE,
    TWO_SETS,
    NEAREST,
    BATCH,
    GRAVITY,
    TILES,
    SUMS,
    AUTOTUNE, /* it is last, so that tests can leave it out */
    JOB_KINDS
} JobKind;

typedef struct Job {
    JobKind kind;
    nbor_options options;
    const nbor_system *small; /* built first, so that storage must grow */
    const nbor_system *system;
    const nbor_system *moved; /* by less than the skin */
} Job;

/* Enough for several threads to share every stage. */
enum { MANY_PARTICLES = 4200 };

Job make_job(Random *random, JobKind kind, int32_t particles);

/* Makes a context if *made is NULL, and stops at the first call that fails. The digest stands for
 * all that the job returned, whatever the order inside rows. */
nbor_status run_job(const Job *job, nbor_context **made, uint64_t *digest);

/* On one thread and in a new context, with nothing going wrong. */
uint64_t expected_digest(Job job, int32_t backend);

#endif
