// Runs a launch on the CPU. The caller holds the machine's lock: one launch runs at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/gpu/runtime/runtime.hpp"

namespace nbor::emulator {

// As a default argument, the place of the call.
struct Site {
    Site(const char *file = __builtin_FILE(), int line = __builtin_LINE())
        : file(file), line(line) {}

    const char *file;
    int line;
};

struct Launch {
    int blocks;
    int block_size;
    int width;            // 0 for threads that work alone
    size_t scratch_bytes; // for each warp
    void (*call)(const void *body, gpu::ThreadId id);
    const char *name;
    bool padding_is_clear; // in the body, so that it can be searched for host pointers
};

// Blocks, warps and lanes take their turns in a different order each time.
void run(const Launch &launch, const void *body);

// For kernels, as in src/gpu/runtime/runtime.hpp. Lanes that part ways before one of these are a
// fault.
uint64_t ballot(bool vote, Site site);
void shuffle(uint32_t *words, size_t count, int source, Site site);
void sync_warp(Site site);
void sync_block(Site site);
void *scratch(int warp);

} // namespace nbor::emulator
