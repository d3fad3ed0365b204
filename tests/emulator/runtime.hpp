// The Runtime of src/gpu/runtime/runtime.hpp that runs kernels on the CPU.
#pragma once

#include <bit>
#include <type_traits>

#include "tests/emulator/api.hpp"

namespace nbor::emulator {

template <class Body>
void call_body(const void *body, gpu::ThreadId id) {
    (*static_cast<const Body *>(body))(id);
}

template <class Body>
Api::Status launch_body(void *stream, int blocks, int block_size, int width, size_t scratch_bytes,
                        Body body) {
    // Stale addresses in the padding would look like host pointers. Clang has no such built-in.
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&body);
    constexpr bool padding_is_clear = true;
#else
    constexpr bool padding_is_clear = false;
#endif
    return Api::launch(stream,
                       {blocks, block_size, width, scratch_bytes, call_body<Body>,
                        __PRETTY_FUNCTION__, padding_is_clear},
                       &body, sizeof body);
}

template <int lanes>
struct Runtime : Api {
    using Mask = std::conditional_t<lanes == 64, uint64_t, uint32_t>;
    using Site = emulator::Site;

    static constexpr int width = lanes;

    template <class Body>
    static Status launch_threads(void *stream, int blocks, int block_size, const Body &body) {
        return launch_body(stream, blocks, block_size, 0, 0, body);
    }

    template <class Body>
    static Status launch_blocks(void *stream, int blocks, int block_size, const Body &body) {
        return launch_body(stream, blocks, block_size, width, sizeof(typename Body::Scratch), body);
    }

    static Mask ballot(bool vote, Site site) {
        return static_cast<Mask>(emulator::ballot(vote, site));
    }
    static int popcount(Mask mask) { return std::popcount(mask); }

    template <size_t count>
    static void shuffle(uint32_t (&words)[count], int lane, Site site) {
        emulator::shuffle(words, count, lane, site);
    }

    static int uniform(int value) { return value; }
    static void sync_warp(Site site) { emulator::sync_warp(site); }
    static void sync_block(Site site) { emulator::sync_block(site); }

    static int32_t count_arrival(int32_t *arrivals) {
        return __atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL);
    }

    template <class Scratch>
    static Scratch &scratch(int warp) {
        return *static_cast<Scratch *>(emulator::scratch(warp));
    }
};

} // namespace nbor::emulator
