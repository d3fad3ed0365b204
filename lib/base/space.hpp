// A memory space with its queue of work: the host, or one GPU and stream.
//
// An executor is a Space that also runs loops. The stages in lib/ are templates over it, so they
// are written once. Work runs in the order it was queued; on the host, at once. Function objects
// are trivially copyable, with NBOR_HD call operators, and never throw.
//
//   static constexpr bool queues;        whether reading a result needs wait()
//   once(f)                              f() on one thread
//   each(n, f)                           f(i) for 0 <= i < n, in any order
//   each_row(n, f)                       f(i, team) on all lanes of one team per i
//   reduce<T>(n, map, finish)            map(i, total) adds item i to a T that starts as T{};
//                                        T::merge(other) is associative and commutative;
//                                        then finish(total) on one thread. Also for n = 0.
//                                        T has at most max_reduced_bytes, a multiple of 8.
//   scan(counts, sums, n, scratch)       int32_t counts to exclusive sums, int32_t or int64_t
//   sort_pairs(keys, values, sorted_keys, sorted_values, n, bits, scratch)
//                                        stable, uint64_t keys below 2^bits with int32_t values;
//                                        may overwrite keys and values
//   scan_bytes(n), sort_bytes(n)         the ScratchSpan those two need, for any count up to n
//   begin_phase(phase), end_phases()     label and time what is queued from here on; phases may
//                                        repeat and add up, until reset_phases(time_on_gpu)
//   phase_seconds(phase)                 after wait()
//
// A function object whose items take more than a few nanoseconds says how many times more, in a
// static constexpr int weight. None of these calls allocates or waits. A team has:
//
//   static constexpr int size;  int lane;
//   uint64_t ballot(bool)                bit k is lane k's vote; all lanes must call it
//   sync()                               orders the team's accesses to memory
//   static constexpr int batch;          the most items that votes() takes
//   votes<most>(count, vote)             bit k is vote(k), for k < count <= most; it may call vote
//                                        for any k below most
//   merged(total)                        all lanes' totals, merged as in reduce
#pragma once

#include <cstdint>

#include "nbor.h"

namespace nbor {

inline constexpr int max_reduced_bytes = 128;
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
    virtual void fetch(void *to, const void *from, int64_t bytes) = 0;
    static constexpr int64_t max_fetched_bytes = 4096;
};

} // namespace nbor
