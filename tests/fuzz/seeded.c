/* Feeds the fuzz target random inputs, with no need for libFuzzer. */
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Inputs that are nearly all refused would test little, so each must average the least. */
static const struct {
    const char *name;
    double least;
} checked[TALLIES] = {[ROW_ENTRIES] = {"entries of rows", 500},
                      [TILE_ENTRIES] = {"entries of tiles", 100},
                      [COUNTED_ENTRIES] = {"entries of counts", 20},
                      [BINNED_ENTRIES] = {"entries of histograms", 20},
                      [JOINED_ENTRIES] = {"entries of clusters", 20},
                      [EXPORTED_SLOTS] = {"slots of nbor_export", 20},
                      [FIXED_SLOTS] = {"slots of nbor_enqueue_export", 20},
                      [REVERSE_SLOTS] = {"slots of target.reverse", 20},
                      [STOPS] = {"stopped calls", 0.1}};

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fprintf(stderr, "usage: %s FIRST_SEED INPUTS\n", argv[0]);
        return EXIT_FAILURE;
    }
    const uint64_t first = strtoull(argv[1], NULL, 10);
    const uint64_t inputs = strtoull(argv[2], NULL, 10);
    for (uint64_t seed = first; seed < first + inputs; seed++) {
        Random random = {seed};
        uint8_t input[STEP_BYTES * MOST_STEPS];
        for (size_t k = 0; k < sizeof input; k++)
            input[k] = (uint8_t)random_bits(&random);
        (void)fprintf(stderr, "\rseed %" PRIu64 " ", seed);
        LLVMFuzzerTestOneInput(input, sizeof input);
    }
    bool is_enough = true;
    for (int k = 0; k < TALLIES; k++) {
        printf("\n%" PRId64 " %s", tallies[k], checked[k].name);
        is_enough &= (double)tallies[k] >= checked[k].least * (double)inputs;
    }
    printf("\n");
    if (inputs < 100 || is_enough)
        return EXIT_SUCCESS;
    (void)fputs("some kind of call was checked too seldom\n", stderr);
    return EXIT_FAILURE;
}
