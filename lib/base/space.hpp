// A memory space with its queue of work: the host, or one GPU and stream.
#pragma once

#include <cstdint>

#include "nbor.h"

namespace nbor {

inline constexpr int phase_count = NBOR_PHASE_FINISH + 1;

struct ScratchSpan {
    char *data = nullptr;
    int64_t bytes = 0; // as allocated
};

class Space {
  public:
    virtual ~Space() = default;

    // NBOR_HOST or NBOR_DEVICE.
    virtual int32_t memory() const = 0;

    // Makes this space's GPU current, and gives back the caller's. Everything below is called
    // between the two.
    virtual void enter(const nbor_options &options) = 0;
    virtual void leave() noexcept = 0;

    // Aligned to at least 64 bytes. Throws NBOR_OUT_OF_MEMORY.
    virtual void *allocate(int64_t bytes) = 0;
    // Safe while queued work still uses the memory.
    virtual void deallocate(void *pointer) noexcept = 0;
    virtual int64_t available_bytes() = 0;

    // Queued. Each side is NBOR_HOST or this space, and must stay as it is until wait().
    virtual void copy(int32_t to_memory, void *to, int32_t from_memory, const void *from,
                      int64_t bytes) = 0;
    virtual void wait() = 0;

    // Copies up to max_fetched_bytes to the host and waits, in one synchronisation.
    virtual void wait_and_fetch(void *to, const void *from, int64_t bytes) = 0;
    static constexpr int64_t max_fetched_bytes = 4096;
};

} // namespace nbor
