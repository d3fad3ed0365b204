/* Counts, histograms and clusters, and their check against the same sums over a full list. */
#ifndef NBOR_TEST_SUMS_H
#define NBOR_TEST_SUMS_H

#include "run.h"

typedef enum SumKind { COUNTS, HISTOGRAM, CLUSTERS } SumKind;

typedef struct Sum {
    SumKind kind;
    nbor_analysis request; /* its arrays are on the host */
    const Scene *scene;
    const nbor_system *system;
    nbor_analysis staged; /* with room for exactly the results, which start as -1 */
} Sum;

/* Edges up to r, some of them at the distances of these entries, and often types. */
nbor_analysis random_histogram(Random *random, const Scene *scene, int32_t index_base, double r,
                               Entries entries);

/* A scene with sources makes it a sum over two sets. */
Sum stage_sum(Run *run, const Scene *scene, SumKind kind, nbor_analysis request);

nbor_status try_sum(Run *run, Sum *sum);

/* A copy in scratch memory. */
const int64_t *results_of(Run *run, const Sum *sum);

void expect_results(Run *run, const Sum *sum, const int64_t *expected);
void expect_no_results(Run *run, const Sum *sum);

/* The entries are those of NBOR_FULL, with their vectors in double. */
void expect_sum(Run *run, const Sum *sum, Entries entries);

#endif
