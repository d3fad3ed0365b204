// A kernel with more live values than any GPU has registers, to show that check.py sees spills.
#include "lib/base/portable.hpp"

__global__ void SearchKernelControl(volatile float *values) {
    constexpr int count = 320;
    float held[count];
#pragma unroll
    for (int k = 0; k < count; ++k)
        held[k] = values[k * 64 + threadIdx.x];
#pragma unroll
    for (int k = 0; k < count; ++k)
        values[k * 64 + threadIdx.x] = held[count - 1 - k];
}
