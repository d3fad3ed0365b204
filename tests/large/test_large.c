/* Lists too large for the oracle: shuffled crystals, in which every row must hold the same offsets.
 */
#include "run.h"

#include <math.h>
#include <stdio.h>

typedef struct Crystal {
    Scene scene;
    int32_t edge;
    int32_t reach2; /* neighbors are the sites with a squared distance of at most this */
    int16_t (*sites)[3];
    uint64_t *weights[3]; /* random, by the difference of two sites plus the edge */
} Crystal;

/* Simple cubic, and too little off its sites for a pair to cross r. */
static Crystal make_crystal(Random *random, int32_t edge, int32_t reach2) {
    const int32_t count = edge * edge * edge;
    Crystal crystal = {scene_cube(edge, count, NULL), edge, reach2, scratch_bytes(6L * count), {0}};
    const int32_t *order = random_permutation(random, count);
    for (int32_t i = 0; i < count; i++)
        for (int32_t axis = 0, rest = order[i]; axis < 3; axis++, rest /= edge) {
            crystal.sites[i][axis] = (int16_t)(rest % edge);
            crystal.scene.x[i][axis] = rest % edge + random_uniform(random, -0.005, 0.005);
        }
    for (int axis = 0; axis < 3; axis++) {
        uint64_t *weights = crystal.weights[axis] = SCRATCH(uint64_t, 2 * edge);
        for (int32_t k = 0; k < edge; k++)
            weights[k] = weights[k + edge] = random_bits(random) | 1;
    }
    return crystal;
}

static uint64_t weight_of(const Crystal *crystal, int32_t a, int32_t b, int32_t c) {
    const int32_t edge = crystal->edge;
    return crystal->weights[0][a + edge] * crystal->weights[1][b + edge] *
           crystal->weights[2][c + edge];
}

/* A missing, extra or repeated entry changes its row's sum of weights. */
static void expect_crystal(const nbor_list *list, const Crystal *crystal) {
    const int32_t reach = (int32_t)sqrt(crystal->reach2);
    int64_t length = -1;
    uint64_t expected = -weight_of(crystal, 0, 0, 0);
    for (int32_t a = -reach; a <= reach; a++)
        for (int32_t b = -reach; b <= reach; b++)
            for (int32_t c = -reach; c <= reach; c++)
                if (a * a + b * b + c * c <= crystal->reach2) {
                    length++;
                    expected += weight_of(crystal, a, b, c);
                }
    EXPECT_EQUAL(list->rows, crystal->scene.count);
    EXPECT_EQUAL(list->entries, length * list->rows);
    for (int64_t i = 0; i < list->rows; i++) {
        EXPECT_EQUAL(list->counts[i], length);
        EXPECT(list->offsets[i] >= 0 &&
               list->offsets[i] + (length - 1) * list->stride < list->slots);
        const int16_t *own = crystal->sites[i];
        uint64_t sum = 0;
        for (int64_t k = 0; k < length; k++) {
            const int32_t j = list->neighbors[list->offsets[i] + k * list->stride];
            EXPECT(j >= 0 && j < list->rows);
            const int16_t *other = crystal->sites[j];
            sum += weight_of(crystal, other[0] - own[0], other[1] - own[1], other[2] - own[2]);
        }
        if (sum != expected)
            FAIL("row %ld holds the wrong particles", (long)i);
    }
}

/* Returns the entries. */
static int64_t check_crystal(const Crystal *crystal, int32_t method, int32_t layout) {
    note("method %d, layout %d", method, layout);
    Run *run = open_run_as_given((nbor_options){
        sizeof(nbor_options), .method = method, .cutoff = sqrt(crystal->reach2 + 0.5),
        .layout = layout, .max_bytes = 12000000000, .headroom = 0.05});
    const nbor_system system = scene_geometry(&crystal->scene);
    OK(nbor_build(run->context, &system));
    const nbor_list list = list_of(run);
    expect_crystal(&list, crystal);
    printf("%s: %ld particles, %ld entries, %.1f GB held: every row is right\n",
           method == NBOR_TREE ? "tree" : "cells", (long)list.rows, (long)list.entries,
           1e-9 * (double)statistics_of(run).host_bytes);
    close_runs();
    return list.entries;
}

TEST(ON_CPU, more_than_2_to_the_31_entries) {
    const Crystal crystal = make_crystal(random, 128, 40);
    EXPECT(check_crystal(&crystal, NBOR_CELLS, NBOR_ROWS) > INT32_MAX);
    EXPECT(check_crystal(&crystal, NBOR_TREE, NBOR_CSR) > INT32_MAX);
    EXPECT(check_crystal(&crystal, NBOR_CELLS, NBOR_PADDED) > INT32_MAX);
}

TEST(ON_CPU, twenty_million_particles) {
    const Crystal crystal = make_crystal(random, 272, 2);
    check_crystal(&crystal, NBOR_CELLS, NBOR_ROWS);
    check_crystal(&crystal, NBOR_TREE, NBOR_ROWS);
}
