// The thin interface between the code in src/gpu and a GPU runtime: CUDA, HIP or the emulator.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "lib/base/error.hpp"
#include "lib/base/portable.hpp"

// Marks a function that only kernels call.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define NBOR_KERNEL_CODE __device__ inline __attribute__((always_inline))
#else
#define NBOR_KERNEL_CODE inline
#endif

namespace nbor::gpu {

// Hides how a value was made, where nvcc would rearrange that into more instructions.
NBOR_KERNEL_CODE uint32_t opaque(uint32_t value) {
#if defined(__CUDA_ARCH__)
    asm("" : "+r"(value));
#endif
    return value;
}

// Flips the bits in one instruction, where nvcc would make a branch or two instructions.
NBOR_KERNEL_CODE uint32_t toggled_if(bool condition, uint32_t value, uint32_t bits) {
#if defined(__CUDA_ARCH__)
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p xor.b32 %0, %0, %2; }"
        : "+r"(value)
        : "r"(uint32_t{condition}), "r"(bits));
    return value;
#else
    return condition ? value ^ bits : value;
#endif
}

inline constexpr int max_block_size = 256;

// Every supported GPU gives a launch this much without being asked for more.
inline constexpr int max_shared_bytes = 48 * 1024;
inline constexpr int max_argument_bytes = 4096;

inline constexpr int max_scratch_alignment = 16;

// A multiprocessor should hold this many blocks of the largest size, unless a kernel says
// otherwise. Two leave 128 registers a thread. Without a number, ptxas spills to fit a third.
template <class Kernel, class = void>
inline constexpr int resident_blocks_of = 2;
template <class Kernel>
inline constexpr int resident_blocks_of<Kernel, std::void_t<decltype(Kernel::resident_blocks)>> =
    Kernel::resident_blocks;

// One instruction loads or stores these four integers.
struct alignas(16) Quad {
    int32_t of[4];
};

// Names one thread of a launch.
struct ThreadId {
    int block;
    int thread;
    int block_size;
};

// Stands for the body of any kernel in the concepts below.
struct AnyBody {
    struct Scratch {};

    NBOR_KERNEL_CODE void operator()(ThreadId) const {}
};

// The host's calls, as static members. A stream is a void *, as in nbor_options. A call that can
// fail returns the runtime's own Status, which the caller passes to check().
template <class Api, class Status = typename Api::Status>
concept GpuApi = requires(Status status, void *stream, void *pointer, size_t bytes, int device,
                          int32_t memory, typename Api::Event event, float milliseconds,
                          int32_t *integers, int64_t *sums, uint64_t *keys, int64_t count) {
    { Api::name } -> std::convertible_to<const char *>;
    { Api::success } -> std::convertible_to<Status>;
    Api::describe(status);
    // A status becomes NBOR_OUT_OF_MEMORY, NBOR_NO_DEVICE or NBOR_DEVICE_ERROR.
    { Api::translate(status) } -> std::same_as<nbor_status>;
    // After this, a later call does not report the same failure.
    Api::forget_error();

    status = Api::device_count(&device);
    status = Api::get_device(&device);
    status = Api::set_device(device);

    status = Api::allocate(&pointer, bytes);
    status = Api::deallocate(pointer); // This waits for the device first.
    status = Api::free_bytes(&bytes);
    status = Api::allocate_pinned(&pointer, bytes);
    status = Api::deallocate_pinned(pointer);
    status = Api::copy(stream, memory, pointer, memory, pointer, bytes); // The target comes first.
    status = Api::synchronize(stream);

    status = Api::create_event(&event);
    status = Api::destroy_event(event);
    status = Api::record_event(stream, event);
    status = Api::wait_for_event(event);
    status = Api::elapsed(&milliseconds, event, event);
    Api::push_range("a label for profilers");
    Api::pop_range();

    // These are the executor's calls of the same names. With a null scratch they only set `bytes`.
    status = Api::scan(stream, pointer, bytes, integers, integers, count);
    status = Api::scan(stream, pointer, bytes, integers, sums, count);
    status = Api::sort_pairs(stream, pointer, bytes, keys, integers, keys, integers, count, 64);
};

// A runtime adds launches, and the calls of KernelCalls.
template <class Runtime>
concept GpuRuntime = GpuApi<Runtime> &&
    requires(typename Runtime::Status status, void *stream, int blocks, int block_size) {
    // A mask has a bit for each lane of a warp.
    requires Runtime::width == 8 * sizeof(typename Runtime::Mask);
    requires Runtime::max_blocks >
    0;
    // Both call body(ThreadId) on each thread. In the second, threads may work together, and each
    // warp has an uninitialised Body::Scratch in shared memory.
    status = Runtime::launch_threads(stream, blocks, block_size, AnyBody{});
    status = Runtime::launch_blocks(stream, blocks, block_size, AnyBody{});
};

// Kernels make these calls, and hipcc can check them only inside a kernel. All lanes of a warp must
// reach a call that takes a Site together. Only the emulator keeps the Site, to say where that is.
//
// A runtime may add largest(int32_t), if one instruction finds the largest value of all lanes, and
// shuffle_xor(uint32_t, bits), if one needs no register for the other lane's number.
template <class Runtime>
concept KernelCalls = requires(typename Runtime::Mask mask, typename Runtime::Site site,
                               uint32_t (&words)[2], int lane, int warp, int32_t *arrivals) {
    Runtime::template scratch<AnyBody::Scratch>(warp) = AnyBody::Scratch{};
    mask = Runtime::ballot(true, site);
    lane = Runtime::popcount(mask);
    Runtime::shuffle(words, lane, site); // This replaces the words with those of that lane.
    lane = Runtime::uniform(lane);       // This tells the compiler that all lanes have one value.

    // Only these order accesses to memory. The last adds 1 and returns the count before, and its
    // caller then sees what the earlier callers had seen.
    Runtime::sync_warp(site);
    Runtime::sync_block(site);
    lane = Runtime::count_arrival(arrivals);
};

// Throws unless the call succeeded. `doing` completes "failed to ...".
template <class Runtime, class... Parts>
void check(typename Runtime::Status status, Parts... doing) {
    if (status == Runtime::success)
        return;
    Runtime::forget_error();
    fail(Runtime::translate(status), Runtime::name, " failed to ", doing..., ": ",
         Runtime::describe(status));
}

// Ignores a failure during clean-up. If the device is lost, the next call says so.
template <class Runtime>
void tolerate(typename Runtime::Status status) noexcept {
    if (status != Runtime::success)
        Runtime::forget_error();
}

// Returns at least 1, or throws NBOR_NO_DEVICE with the reason.
template <class Runtime>
int count_devices() {
    int count = 0;
    const auto status = Runtime::device_count(&count);
    tolerate<Runtime>(status);
    if (status != Runtime::success || count == 0)
        fail(NBOR_NO_DEVICE, Runtime::name, " finds no usable GPU: ",
             status == Runtime::success ? "none is visible" : Runtime::describe(status),
             ". Check the driver, or use NBOR_CPU with host arrays");
    return count;
}

} // namespace nbor::gpu
