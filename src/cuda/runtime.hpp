// The Runtime of src/gpu/runtime/runtime.hpp for CUDA: its host calls, launches and warp
// operations.
#pragma once

#include <vector>

#include "src/cuda/api.hpp"
#include "src/gpu/runtime/entry_points.hpp"

namespace nbor::cuda {

struct Runtime : Api, gpu::HardwareBlock {
    using Mask = uint32_t;

    static constexpr int width = 32;
    static constexpr int max_blocks = INT32_MAX;

    template <class Body>
    static Status launch_threads(void *stream, int blocks, int block_size, const Body &body) {
        return launch<Body, gpu::run_threads<Api, Body>>(stream, blocks, block_size, 0, body);
    }

    template <class Body>
    static Status launch_blocks(void *stream, int blocks, int block_size, const Body &body) {
        return launch<Body, gpu::run_blocks<Runtime, Body>>(
            stream, blocks, block_size, gpu::shared_bytes<Runtime, Body>(block_size), body);
    }

    // Onto the current device. Left to itself, CUDA loads a kernel at its first launch and may then
    // wait for the whole device, which nbor_enqueue must not.
    static void load_kernels() {
        cudaFuncAttributes attributes{};
        for (const void *kernel : kernels())
            gpu::check<Api>(cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
    }

    static NBOR_KERNEL_CODE Mask ballot(bool vote, Site) { return __ballot_sync(all_lanes, vote); }
    static NBOR_KERNEL_CODE int popcount(Mask mask) { return __popc(mask); }

    template <size_t count>
    static NBOR_KERNEL_CODE void shuffle(uint32_t (&words)[count], int lane, Site) {
#pragma unroll
        for (size_t k = 0; k < count; ++k)
            words[k] = __shfl_sync(all_lanes, words[k], lane);
    }

    static NBOR_KERNEL_CODE uint32_t shuffle_xor(uint32_t word, int bits) {
        return __shfl_xor_sync(all_lanes, word, bits);
    }

#if __CUDA_ARCH__ >= 800
    static NBOR_KERNEL_CODE int32_t largest(int32_t value) {
        return __reduce_max_sync(all_lanes, value);
    }
#endif

    static NBOR_KERNEL_CODE int uniform(int value) {
        return __shfl_sync(all_lanes, value, 0);
    }
    static NBOR_KERNEL_CODE void sync_warp(Site) {
        __syncwarp();
    }

  private:
    static constexpr Mask all_lanes = ~Mask{0};

    static std::vector<const void *> &kernels() {
        static std::vector<const void *> all;
        return all;
    }

    // Naming this anywhere adds the kernel to kernels() when the program starts.
    template <class Body, void (*kernel)(Body)>
    static inline const void *const
        listed = kernels().emplace_back(reinterpret_cast<const void *>(kernel));

    template <class Body, void (*kernel)(Body)>
    static Status launch(void *stream, int blocks, int block_size, size_t shared_bytes, Body body) {
        static_cast<void>(&listed<Body, kernel>);
        void *arguments[] = {&body};
        return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), blocks, block_size,
                                arguments, shared_bytes, native(stream));
    }
};

} // namespace nbor::cuda
