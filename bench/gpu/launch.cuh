// One-dimensional launches on the benchmarks' stream.
#pragma once

#include "device.hpp"

namespace bench {

__device__ inline int thread_index() {
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, int threads, int block_size, Arguments... arguments) {
    kernel<<<(threads + block_size - 1) / block_size, block_size, 0, stream()>>>(arguments...);
    require_cuda(cudaGetLastError());
}

} // namespace bench
