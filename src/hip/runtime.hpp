// The Runtime of src/gpu/runtime/runtime.hpp for HIP: its host calls, launches and wavefront
// operations.
#pragma once

#include <type_traits>

#include "src/gpu/runtime/entry_points.hpp"
#include "src/hip/api.hpp"

namespace nbor::hip {

template <int lanes>
struct Runtime : Api, gpu::HardwareBlock {
    using Mask = std::conditional_t<lanes == 64, uint64_t, uint32_t>;

    static constexpr int width = lanes;
    // A launch has fewer than 2^32 threads.
    static constexpr int max_blocks = UINT32_MAX / gpu::max_block_size;

    template <class Body>
    static Status launch_threads(void *stream, int blocks, int block_size, const Body &body) {
        return launch(gpu::run_threads<Api, Body>, stream, blocks, block_size, 0, body);
    }

    template <class Body>
    static Status launch_blocks(void *stream, int blocks, int block_size, const Body &body) {
        return launch(gpu::run_blocks<Runtime, Body>, stream, blocks, block_size,
                      gpu::shared_bytes<Runtime, Body>(block_size), body);
    }

    static NBOR_KERNEL_CODE Mask ballot(bool vote, Site) {
        return static_cast<Mask>(__ballot(vote));
    }
    static NBOR_KERNEL_CODE int popcount(Mask mask) { return __builtin_popcountll(mask); }

    template <size_t count>
    static NBOR_KERNEL_CODE void shuffle(uint32_t (&words)[count], int lane, Site) {
#pragma unroll
        for (size_t k = 0; k < count; ++k)
            words[k] = __shfl(words[k], lane, width);
    }

    static NBOR_KERNEL_CODE int uniform(int value) {
        return __builtin_amdgcn_readfirstlane(value);
    }

    // Lanes run in lockstep, so this only stops the compiler from moving accesses across it.
    static NBOR_KERNEL_CODE void sync_warp(Site) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
        __builtin_amdgcn_wave_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
    }

  private:
    template <class Body>
    static Status launch(void (*kernel)(Body), void *stream, int blocks, int block_size,
                         size_t shared_bytes, Body body) {
        void *arguments[] = {&body};
        return hipLaunchKernel(reinterpret_cast<const void *>(kernel), dim3(blocks),
                               dim3(block_size), arguments, shared_bytes, native(stream));
    }
};

} // namespace nbor::hip
