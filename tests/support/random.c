#include "random.h"

#include "scratch.h"

#include <math.h>

/* SplitMix64. */
uint64_t random_bits(Random *random) {
    random->state += 0x9E3779B97F4A7C15U;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

double random_uniform(Random *random, double low, double high) {
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}

double random_magnitude(Random *random, double low, double high) {
    return exp(random_uniform(random, log(low), log(high)));
}

int32_t random_integer(Random *random, int32_t low, int32_t high) {
    const uint64_t span = (uint64_t)((int64_t)high - low + 1);
    return (int32_t)(low + (int64_t)(random_bits(random) % span));
}

bool random_chance(Random *random, double probability) {
    return random_uniform(random, 0, 1) < probability;
}

void random_vector(Random *random, int dimensions, double length, double vector[3]) {
    double square = 0;
    while (square < 0.01 || square > 1) {
        square = 0;
        for (int axis = 0; axis < 3; axis++) {
            vector[axis] = axis < dimensions ? random_uniform(random, -1, 1) : 0;
            square += vector[axis] * vector[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = vector[axis] / sqrt(square) * length;
}

int32_t *random_permutation(Random *random, int32_t count) {
    int32_t *order = SCRATCH(int32_t, count);
    for (int32_t k = 0; k < count; k++) {
        const int32_t other = random_integer(random, 0, k);
        order[k] = order[other];
        order[other] = k;
    }
    return order;
}
