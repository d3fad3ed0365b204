// The Runtime of src/gpu/runtime.hpp for CUDA: its host calls, launches and warp operations.
#pragma once

#include "src/cuda/api.hpp"
#include "src/gpu/entry_points.hpp"

namespace nbor::cuda {

struct Runtime : Api, gpu::HardwareBlock {
    using Mask = uint32_t;

    static constexpr int width = 32;
    static constexpr int max_blocks = INT32_MAX;

    template <class Body>
    static Status launch_threads(void *stream, int blocks, int block_size, Body body) {
        void *arguments[] = {&body};
        return cudaLaunchKernel(gpu::run_threads<Api, Body>, blocks, block_size, arguments, 0,
                                native(stream));
    }

    template <class Body>
    static Status launch_blocks(void *stream, int blocks, int block_size, Body body) {
        void *arguments[] = {&body};
        return cudaLaunchKernel(gpu::run_blocks<Runtime, Body>, blocks, block_size, arguments,
                                gpu::shared_bytes<Runtime, Body>(block_size), native(stream));
    }

    static NBOR_KERNEL_CODE Mask ballot(bool vote, Site) { return __ballot_sync(all_lanes, vote); }
    static NBOR_KERNEL_CODE int popcount(Mask mask) { return __popc(mask); }

    template <size_t count>
    static NBOR_KERNEL_CODE void shuffle(uint32_t (&words)[count], int lane, Site) {
#pragma unroll
        for (size_t k = 0; k < count; ++k)
            words[k] = __shfl_sync(all_lanes, words[k], lane);
    }

    static NBOR_KERNEL_CODE int uniform(int value) {
        return __shfl_sync(all_lanes, value, 0);
    }
    static NBOR_KERNEL_CODE void sync_warp(Site) {
        __syncwarp();
    }

  private:
    static constexpr Mask all_lanes = ~Mask{0};
};

} // namespace nbor::cuda
