// Implements the host calls of src/gpu/runtime/runtime.hpp for CUDA.
#pragma once

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include "src/gpu/runtime/runtime.hpp"

namespace nbor::cuda {

struct Api {
    using Status = cudaError_t;
    using Event = cudaEvent_t;

    static constexpr const char *name = "CUDA";
    static constexpr Status success = cudaSuccess;

    // The documentation gives the second error for cudaFuncGetAttributes, and both for launches.
    static bool lacks_code(Status status) {
        return status == cudaErrorNoKernelImageForDevice ||
               status == cudaErrorInvalidDeviceFunction;
    }

    static const char *describe_driver_mismatch();
    static const char *describe(Status status) {
        if (status == cudaErrorInsufficientDriver || status == cudaErrorUnsupportedPtxVersion)
            return describe_driver_mismatch();
        if (lacks_code(status))
            return "the library holds no code for this GPU; add it to CMAKE_CUDA_ARCHITECTURES";
        return cudaGetErrorString(status);
    }

    static nbor_status translate(Status status) {
        switch (status) {
        case cudaErrorMemoryAllocation:
            return NBOR_OUT_OF_MEMORY;
        case cudaErrorDevicesUnavailable:
        case cudaErrorJitCompilationDisabled:
        case cudaErrorJitCompilerNotFound:
        case cudaErrorUnsupportedPtxVersion:
            return NBOR_NO_DEVICE;
        default:
            return lacks_code(status) ? NBOR_NO_DEVICE : NBOR_DEVICE_ERROR;
        }
    }

    static void forget_error() { static_cast<void>(cudaGetLastError()); }

    static Status device_count(int *count) { return cudaGetDeviceCount(count); }
    static Status get_device(int *device) { return cudaGetDevice(device); }
    static Status set_device(int device) { return cudaSetDevice(device); }

    static Status allocate(void **pointer, size_t bytes) { return cudaMalloc(pointer, bytes); }
    static Status deallocate(void *pointer) { return cudaFree(pointer); }
    static Status allocate_pinned(void **pointer, size_t bytes) {
        return cudaMallocHost(pointer, bytes);
    }
    static Status deallocate_pinned(void *pointer) { return cudaFreeHost(pointer); }
    static Status free_bytes(size_t *bytes) {
        size_t total = 0;
        return cudaMemGetInfo(bytes, &total);
    }

    // With unified addressing the pointers tell the direction.
    static Status copy(void *stream, int32_t, void *to, int32_t, const void *from, size_t bytes) {
        return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream));
    }
    static Status synchronize(void *stream) { return cudaStreamSynchronize(native(stream)); }

    static Status create_event(Event *event) { return cudaEventCreate(event); }
    static Status destroy_event(Event event) { return cudaEventDestroy(event); }
    static Status record_event(void *stream, Event event) {
        return cudaEventRecord(event, native(stream));
    }
    static Status wait_for_event(Event event) { return cudaEventSynchronize(event); }
    static Status elapsed(float *milliseconds, Event first, Event second) {
        return cudaEventElapsedTime(milliseconds, first, second);
    }

    static void push_range(const char *label) { nvtxRangePushA(label); }
    static void pop_range() { nvtxRangePop(); }

    // These two are defined in primitives.cu, since CUB is slow to compile.
    template <class Sum>
    static Status scan(void *stream, void *scratch, size_t &scratch_bytes, const int32_t *counts,
                       Sum *sums, int64_t count);
    static Status sort_pairs(void *stream, void *scratch, size_t &scratch_bytes, uint64_t *keys,
                             int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                             int64_t count, int bits);

    static cudaStream_t native(void *stream) { return static_cast<cudaStream_t>(stream); }
};

} // namespace nbor::cuda
