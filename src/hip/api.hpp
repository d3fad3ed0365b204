// Implements the host calls of src/gpu/runtime/runtime.hpp for HIP on AMD GPUs.
#pragma once

#include <hip/hip_runtime.h>

#include "src/gpu/runtime/runtime.hpp"

namespace nbor::hip {

struct Api {
    using Status = hipError_t;
    using Event = hipEvent_t;

    static constexpr const char *name = "HIP";
    static constexpr Status success = hipSuccess;

    // A launch gives the first error, whatever kept the runtime from finding the kernel.
    static bool lacks_code(Status status) {
        return status == hipErrorInvalidDeviceFunction || status == hipErrorNoBinaryForGpu;
    }

    static const char *describe_absence(Status status);
    static const char *describe(Status status) {
        if (status == hipErrorNoDevice || status == hipErrorInvalidDevice)
            return describe_absence(status);
        if (lacks_code(status))
            return "the library holds no code for this GPU; add it to NBOR_HIP_ARCHITECTURES";
        return hipGetErrorString(status);
    }

    static nbor_status translate(Status status) {
        if (status == hipErrorOutOfMemory)
            return NBOR_OUT_OF_MEMORY;
        return lacks_code(status) ? NBOR_NO_DEVICE : NBOR_DEVICE_ERROR;
    }

    static void forget_error() { static_cast<void>(hipGetLastError()); }

    static Status device_count(int *count) { return hipGetDeviceCount(count); }
    static Status get_device(int *device) { return hipGetDevice(device); }
    static Status set_device(int device) { return hipSetDevice(device); }
    static Status warp_width(int *width, int device) {
        return hipDeviceGetAttribute(width, hipDeviceAttributeWarpSize, device);
    }

    static Status allocate(void **pointer, size_t bytes) { return hipMalloc(pointer, bytes); }
    static Status deallocate(void *pointer) { return hipFree(pointer); }
    static Status allocate_pinned(void **pointer, size_t bytes) {
        return hipHostMalloc(pointer, bytes, hipHostMallocDefault);
    }
    static Status deallocate_pinned(void *pointer) { return hipHostFree(pointer); }
    static Status free_bytes(size_t *bytes) {
        size_t total = 0;
        return hipMemGetInfo(bytes, &total);
    }

    static Status copy(void *stream, int32_t, void *to, int32_t, const void *from, size_t bytes) {
        return hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, native(stream));
    }
    static Status synchronize(void *stream) { return hipStreamSynchronize(native(stream)); }

    static Status create_event(Event *event) { return hipEventCreate(event); }
    static Status destroy_event(Event event) { return hipEventDestroy(event); }
    static Status record_event(void *stream, Event event) {
        return hipEventRecord(event, native(stream));
    }
    static Status wait_for_event(Event event) { return hipEventSynchronize(event); }
    static Status elapsed(float *milliseconds, Event first, Event second) {
        return hipEventElapsedTime(milliseconds, first, second);
    }

    // ROCTX is a separate library, which not every ROCm installation has.
    static void push_range(const char *) {}
    static void pop_range() {}

    // These two are defined in primitives.hip, since rocPRIM is slow to compile.
    template <class Sum>
    static Status scan(void *stream, void *scratch, size_t &scratch_bytes, const int32_t *counts,
                       Sum *sums, int64_t count);
    static Status sort_pairs(void *stream, void *scratch, size_t &scratch_bytes, uint64_t *keys,
                             int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                             int64_t count, int bits);

    static hipStream_t native(void *stream) { return static_cast<hipStream_t>(stream); }
};

} // namespace nbor::hip
