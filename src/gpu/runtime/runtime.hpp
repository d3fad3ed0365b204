// The thin interface between the code in src/gpu and a GPU runtime: CUDA, HIP or the emulator.
//
// A Runtime is a struct of static members. Host calls return the runtime's own Status, which the
// caller passes to check(). A stream is a void *, as in nbor_options.
//
//   name, Status, success
//   describe(status)                     the runtime's words for it
//   translate(status)                    NBOR_OUT_OF_MEMORY, NBOR_NO_DEVICE or NBOR_DEVICE_ERROR
//   forget_error()                       so that a later call does not report the same failure
//   device_count(&n), get_device(&n), set_device(n)
//   allocate(&pointer, bytes), free_bytes(&bytes)
//   deallocate(pointer)                  waits for the device first
//   allocate_pinned(&pointer, bytes), deallocate_pinned(pointer)
//   copy(stream, to_memory, to, from_memory, from, bytes), synchronize(stream)
//   Event, create_event(&event), destroy_event(event), record_event(stream, event),
//   wait_for_event(event), elapsed(&milliseconds, first, second)
//   push_range(label), pop_range()       for profilers
//   scan(stream, scratch, scratch_bytes, counts, sums, n)
//   sort_pairs(stream, scratch, scratch_bytes, keys, values, sorted_keys, sorted_values, n, bits)
//                                        with a null scratch, both only set scratch_bytes
//   max_blocks                           in one launch
//   launch_threads(stream, blocks, block_size, body)
//                                        body(ThreadId) on each thread, which works alone
//   launch_blocks(stream, blocks, block_size, body)
//                                        the same, but threads may cooperate, and each warp has
//                                        an uninitialised Body::Scratch in shared memory
//
// In kernels. All lanes of a warp must reach the calls that take a Site, together.
//
//   width, Mask                          lanes per warp, and an integer with a bit for each
//   Site                                 where in the source a call is; only the emulator keeps it
//   ballot(vote, site), popcount(mask)
//   shuffle(words, lane, site)           replaces an array of uint32_t with that lane's
//   largest(value)                       of all lanes' int32_t; only if one instruction does it
//   uniform(value)                       tells the compiler that all lanes have this int
//   sync_warp(site), sync_block(site)    the only calls that order accesses to memory
//   scratch<Scratch>(warp)               of that warp of the block
#pragma once

#include <cstdint>
#include <type_traits>

#include "lib/base/error.hpp"
#include "lib/base/portable.hpp"

// For functions that only kernels call.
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

// One instruction, where nvcc would make a branch or two of it.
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

// What every supported GPU gives a launch without being asked for more.
inline constexpr int max_shared_bytes = 48 * 1024;
inline constexpr int max_argument_bytes = 4096;

inline constexpr int max_scratch_alignment = 16;

// The blocks of the largest size that a multiprocessor should hold at once, unless a kernel says
// otherwise. Two leave 128 registers a thread. Without a number, ptxas spills to fit a third.
template <class Kernel, class = void>
inline constexpr int resident_blocks_of = 2;
template <class Kernel>
inline constexpr int resident_blocks_of<Kernel, std::void_t<decltype(Kernel::resident_blocks)>> =
    Kernel::resident_blocks;

// Which thread of a launch this is.
struct ThreadId {
    int block;
    int thread;
    int block_size;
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

// For clean-up, which has nobody to tell. If the device is lost, the next call says so.
template <class Runtime>
void tolerate(typename Runtime::Status status) noexcept {
    if (status != Runtime::success)
        Runtime::forget_error();
}

// At least 1. Throws NBOR_NO_DEVICE with the reason.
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
