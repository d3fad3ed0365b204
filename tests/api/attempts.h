/* Calls on tiles, sums, exports and storage, in a form that lets a test make them fail anywhere and
 * then repeat them at once. */
#ifndef NBOR_TEST_ATTEMPTS_H
#define NBOR_TEST_ATTEMPTS_H

#include "sums.h"

typedef struct Attempt Attempt;

/* Only `call` may fail, and it allocates nothing itself. */
typedef struct Path {
    const char *name;
    nbor_options options;
    void (*prepare)(Attempt *attempt);
    nbor_status (*call)(Attempt *attempt);
    void (*check_failure)(Attempt *attempt);
    void (*check)(Attempt *attempt);
} Path;

struct Attempt {
    Run *run;
    Scene scene;
    Random random;
    nbor_status failure; /* the test sets it, to the status of the first call */
    const nbor_system *system;
    void *packed;
    Sum sum;
    nbor_export_target target;
    int64_t asks_left;
};

extern const Path paths[];
extern const int32_t path_count;

/* Prepares the path in a new run with its options. Equal seeds give equal attempts. */
Attempt *prepare_attempt(const Path *path, Run *run, Random seed);

#endif
