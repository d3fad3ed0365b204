// A Space is a memory with its queue of work: the host, or one GPU and stream.
#pragma once

#include <cstdint>

#include "nbor.h"

namespace nbor {

inline constexpr int phase_count = NBOR_PHASE_FINISH + 1;

struct ScratchSpan {
    char *data = nullptr;
    int64_t bytes = 0; // This is the allocated size.
};

class Space {
  public:
    virtual ~Space() = default;

    // Returns NBOR_HOST or NBOR_DEVICE.
    virtual int32_t memory() const = 0;

    // enter() makes this space's GPU current, and leave() restores the caller's. All functions
    // below must be called between the two.
    virtual void enter(const nbor_options &options) = 0;
    virtual void leave() noexcept = 0;

    // Returns memory that is aligned to at least 64 bytes, or throws NBOR_OUT_OF_MEMORY.
    virtual void *allocate(int64_t bytes) = 0;
    // Memory may be freed while queued work still uses it.
    virtual void deallocate(void *pointer) noexcept = 0;
    virtual int64_t available_bytes() = 0;

    // Queues a copy. Each side is in NBOR_HOST or in this space, and must not change until wait().
    virtual void copy(int32_t to_memory, void *to, int32_t from_memory, const void *from,
                      int64_t bytes) = 0;
    virtual void wait() = 0;

    // Copies up to max_fetched_bytes to the host and waits, in one synchronisation.
    virtual void wait_and_fetch(void *to, const void *from, int64_t bytes) = 0;
    static constexpr int64_t max_fetched_bytes = 4096;
};

} // namespace nbor
