// Finds each finished row its place in the list, for one thread.
#pragma once

#include <utility>

#include "lib/driver/state.hpp"

namespace nbor::cpu {

class RowWriter {
  public:
    static constexpr int64_t no_slot = -1;

    RowWriter(const SearchJob &job, int threads)
        : list_(job.list), placement_(job.placement), counters_(job.scene.state->counters),
          alone_(threads == 1), chunk_(smaller<int64_t>(list_.capacity / 32 / threads, 1 << 15)),
          end_(alone_ && placement_ == Placement::appended ? list_.capacity : 0) {}

    // Where the next row will start if it is no longer than `bound`; null if that is not known.
    int32_t *next_row(int64_t bound) const {
        return end_ - next_ >= bound ? list_.neighbors + next_ : nullptr;
    }

    // Slots that this thread may append rows to, and record them itself.
    struct Stretch {
        int64_t next, end;
    };
    Stretch stretch() const { return {next_, end_}; }
    void advance_to(int64_t next) { entries_ += next - std::exchange(next_, next); }

    // Appended rows run into lines that no load has touched.
    NBOR_INLINE static void prefetch_after(const int32_t *row) {
        for (int64_t ahead = 256; ahead < 256 + 48; ahead += 16)
            __builtin_prefetch(row + ahead, 1);
    }

    // Rows with places of their own lie anywhere.
    NBOR_INLINE void prefetch(int32_t i) {
        if (placement_ == Placement::appended)
            prefetch_appended();
        if ((placement_ != Placement::pitched && placement_ != Placement::at_offsets) ||
            list_.stride != 1)
            return;
        const int64_t first =
            placement_ == Placement::pitched ? i * list_.row_step : list_.offsets[i];
        for (int64_t slot = first; slot < smaller(first + 64, list_.capacity); slot += 16)
            __builtin_prefetch(list_.neighbors + slot, 1);
    }

    // Records the row. Returns its first slot, or no_slot if its entries are not to be written.
    NBOR_INLINE int64_t place(int32_t i, int32_t count) {
        entries_ += count;
        if (placement_ == Placement::at_offsets)
            return list_.offsets[i];
        list_.total_counts[i] = count;
        if (placement_ == Placement::nowhere)
            return no_slot;
        const bool pitched = placement_ == Placement::pitched;
        const int64_t first = pitched ? i * list_.row_step : append(count);
        list_.offsets[i] = first;
        return (pitched ? count <= list_.row_width : first + count <= list_.capacity) ? first
                                                                                      : no_slot;
    }

    void count_candidates(int64_t candidates) { candidates_ += candidates; }

    // Adds this thread's share to the counters, and returns the entries of all threads so far.
    int64_t report() {
        if (alone_)
            counters_.slots = next_;
        atomic_add(&counters_.candidates, std::exchange(candidates_, 0));
        const int64_t added = std::exchange(entries_, 0);
        return atomic_add(&counters_.entries, added) + added;
    }

  private:
    NBOR_INLINE void prefetch_appended() {
        prefetch_after(list_.neighbors + smaller(next_, end_));
        if (!list_.shifts)
            return;
        const int64_t until = smaller(next_ + 256, end_);
        for (fetched_ = larger(fetched_, next_); fetched_ < until; fetched_ += 16)
            for (int64_t line = 0; line < 3; line++)
                __builtin_prefetch(&list_.shifts[fetched_].a + 16 * line, 1);
    }

    // Threads take the list's slots a chunk at a time. Gaps stay under an eighth of the list: a row
    // that would waste more than a sixteenth of a chunk gets slots of its own.
    NBOR_INLINE int64_t append(int32_t count) {
        if (!alone_ && count > end_ - next_) {
            if (count > chunk_ / 16)
                return atomic_add<int64_t>(&counters_.slots, count);
            const int64_t taken = atomic_add(&counters_.slots, chunk_);
            if (taken + chunk_ > list_.capacity)
                return list_.capacity;
            next_ = taken;
            end_ = taken + chunk_;
        }
        return std::exchange(next_, next_ + count);
    }

    const ListView list_;
    const Placement placement_;
    SearchCounters &counters_;
    const bool alone_;
    const int64_t chunk_;
    int64_t next_ = 0;
    int64_t end_;
    int64_t fetched_ = 0; // of the shifts
    int64_t entries_ = 0;
    int64_t candidates_ = 0;
};

} // namespace nbor::cpu
