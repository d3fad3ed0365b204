// The part of a Runtime that CUDA and HIP spell alike: the two __global__ functions, through which
// every kernel runs, and what belongs to a block.
#pragma once

#include "src/gpu/runtime/runtime.hpp"

// Lets a kernel index its argument's arrays without a copy in local memory.
#if defined(__HIPCC__)
#define NBOR_KERNEL_ARGUMENT const
#define NBOR_BLOCK_BOUNDS __launch_bounds__(max_block_size)
#else
#define NBOR_KERNEL_ARGUMENT const __grid_constant__
#define NBOR_BLOCK_BOUNDS __launch_bounds__(max_block_size, resident_blocks_of<Body>)
#endif

namespace nbor::gpu {

NBOR_KERNEL_CODE ThreadId this_thread() {
    return {static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x),
            static_cast<int>(blockDim.x)};
}

// Vendor is a template argument so that one library can hold both vendors' kernels.
template <class Vendor, class Body>
__global__ void __launch_bounds__(max_block_size) run_threads(NBOR_KERNEL_ARGUMENT Body body) {
    body(this_thread());
}

// A HIP binary holds both widths for each GPU. The wrong one is never launched, and compiles to
// nothing.
template <class Runtime, class Body>
__global__ void NBOR_BLOCK_BOUNDS run_blocks(NBOR_KERNEL_ARGUMENT Body body) {
#if defined(__HIPCC__)
    if (warpSize != Runtime::width)
        return;
#endif
    body(this_thread());
}

template <class Runtime, class Body>
size_t shared_bytes(int block_size) {
    return sizeof(typename Body::Scratch) * static_cast<size_t>(block_size / Runtime::width);
}

struct HardwareBlock {
    struct Site {};

    static NBOR_KERNEL_CODE void sync_block(Site) { __syncthreads(); }

    static NBOR_KERNEL_CODE int32_t count_arrival(int32_t *arrivals) {
        __threadfence();
        const int32_t before = atomicAdd(arrivals, 1);
        __threadfence();
        return before;
    }

    template <class Scratch>
    static NBOR_KERNEL_CODE Scratch &scratch(int warp) {
        extern __shared__ __attribute__((aligned(max_scratch_alignment))) char shared_memory[];
        return reinterpret_cast<Scratch *>(shared_memory)[warp];
    }
};

} // namespace nbor::gpu
