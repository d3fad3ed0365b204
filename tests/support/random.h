/* Seeded random numbers that are the same on every platform. */
#ifndef NBOR_TEST_RANDOM_H
#define NBOR_TEST_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* Any value is a valid seed. */
typedef struct Random {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
double random_uniform(Random *random, double low, double high);

/* Uniform in the logarithm. */
double random_magnitude(Random *random, double low, double high);

/* Both ends are included. */
int32_t random_integer(Random *random, int32_t low, int32_t high);

bool random_chance(Random *random, double probability);

/* A vector of the given length in the first `dimensions` axes. */
void random_vector(Random *random, int dimensions, double length, double vector[3]);

/* The numbers 0 to count - 1 in random order, in scratch memory. */
int32_t *random_permutation(Random *random, int32_t count);

#endif
