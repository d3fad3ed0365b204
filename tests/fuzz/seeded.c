/* Feeds the fuzz target random inputs, with no need for libFuzzer. */
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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
    printf("\n%" PRId64 " entries compared\n", entries_compared);
    /* Inputs that are nearly all refused would test little. */
    return inputs < 100 || entries_compared > 1000 * (int64_t)inputs ? EXIT_SUCCESS : EXIT_FAILURE;
}
