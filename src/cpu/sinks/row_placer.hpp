// Places one thread's rows in a RowTarget. It can also append rows, which only the CPU offers.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "lib/lists/row_target.hpp"

namespace nbor::cpu {

class RowPlacer {
  public:
    static constexpr int64_t no_slot = -1;

    RowPlacer(const RowTarget &target, int threads)
        : target_(target), alone_(threads == 1),
          chunk_(smaller<int64_t>(target.list.capacity / 32 / threads, 1 << 15)),
          log_chunk_(RowLog::chunk_for(target.list.rows, threads)),
          end_(alone_ && appends() ? target.list.capacity : 0) {}

    const RowTarget &target() const { return target_; }
    bool appends() const { return target_.placement == Placement::appended; }

    // Returns where the next row will start if it is no longer than `bound`, or null if that is not
    // known.
    int32_t *next_row(int64_t bound) const {
        return end_ - next_ >= bound ? target_.list.neighbors + next_ : nullptr;
    }

    // A sink may append rows to these slots, record them itself, and then advance past them.
    struct Stretch {
        int64_t next, end;
    };
    Stretch stretch() const { return {next_, end_}; }
    void advance_to(int64_t next) { entries_ += next - std::exchange(next_, next); }

    // Appended rows run into cache lines that no load has touched.
    NBOR_INLINE static void prefetch_after(const int32_t *row) {
        for (int64_t ahead = 256; ahead < 256 + 48; ahead += 16)
            __builtin_prefetch(row + ahead, 1);
    }

    // Prefetches the slots of row i, which may lie anywhere unless rows are appended.
    NBOR_INLINE void prefetch(int32_t i) {
        const ListView &list = target_.list;
        if (appends())
            return prefetch_appended();
        if (list.stride != 1)
            return;
        const int64_t first = target_.room_of(i).first;
        for (int64_t slot = first; slot < smaller(first + 64, list.capacity); slot += 16)
            __builtin_prefetch(list.neighbors + slot, 1);
    }

    // Records the row. Returns its first slot, or no_slot if its entries do not fit.
    NBOR_INLINE int64_t place(int32_t i, int32_t count) {
        entries_ += count;
        const RowRoom room = appends() ? append(i, count) : target_.room_of(i);
        target_.record(i, count);
        return count <= room.size ? room.first : no_slot;
    }

    // Notes the rows, with index_base, that were placed since the last call.
    NBOR_INLINE void log(std::span<const int32_t> rows) {
        const RowLog *log = target_.list.log;
        if (!log || !appends())
            return;
        if (!alone_)
            return log_streaks(rows);
        std::ranges::copy(rows, log->order + logged_);
        logged_ += rows.size();
    }

    // Adds this thread's share to the counters. Returns false once the pass is past its limit.
    bool report() {
        if (alone_)
            target_.counters->slots = next_;
        return target_.add_entries(std::exchange(entries_, 0)) <= target_.entry_limit;
    }

  private:
    // Threads take the log's places a chunk at a time too.
    void log_streaks(std::span<const int32_t> rows) {
        while (!rows.empty()) {
            if (logged_ == log_end_) {
                logged_ = atomic_add<int64_t>(&target_.counters->logged, log_chunk_);
                log_end_ = logged_ + log_chunk_;
                streak_ = nullptr;
            }
            const auto part = rows.first(smaller<size_t>(rows.size(), log_end_ - logged_));
            std::ranges::copy(part, target_.list.log->rows + logged_);
            if (!streak_ || has_jumped_)
                find_streaks(part);
            else
                logged_slot_ = next_;
            logged_ += part.size();
            streak_->end = logged_;
            rows = rows.subspan(part.size());
        }
    }

    // Starts a streak at each row that does not follow the one before it. A row that may have slots
    // of its own starts one too, since a later empty row could lie between the two.
    void find_streaks(std::span<const int32_t> rows) {
        const ListView &list = target_.list;
        int64_t expected = logged_slot_;
        uint32_t place = logged_;
        for (const int32_t row : rows) {
            const int64_t first = list.offsets[row - list.index_base];
            const int32_t count = list.total_counts[row - list.index_base];
            if (!streak_ || first != expected || is_long(count)) {
                if (streak_)
                    streak_->end = place;
                streak_ = list.log->streaks + atomic_add<int64_t>(&target_.counters->streaks, 1);
                streak_->begin = place;
            }
            expected = first + count;
            place++;
        }
        has_jumped_ = expected != next_;
        logged_slot_ = expected;
    }

    NBOR_INLINE bool is_long(int32_t count) const { return count > chunk_ / 16; }

    NBOR_INLINE void prefetch_appended() {
        const ListView &list = target_.list;
        prefetch_after(list.neighbors + smaller(next_, end_));
        if (list.images)
            for (int64_t ahead = 256; ahead < 256 + 64; ahead += 32)
                __builtin_prefetch(list.images + smaller(next_, end_) + ahead, 1);
        if (!list.shifts)
            return;
        const int64_t until = smaller(next_ + 256, end_);
        for (fetched_shifts_ = larger(fetched_shifts_, next_); fetched_shifts_ < until;
             fetched_shifts_ += 16)
            for (int64_t line = 0; line < 3; line++)
                __builtin_prefetch(&list.shifts[fetched_shifts_].a + 16 * line, 1);
    }

    NBOR_INLINE RowRoom append(int32_t i, int32_t count) {
        const int64_t first = take_slots(count);
        target_.list.offsets[i] = first;
        return {first, target_.list.capacity - first};
    }

    // Threads take the list's slots a chunk at a time. Gaps stay under an eighth of the list: a row
    // that would waste more than a sixteenth of a chunk gets slots of its own.
    NBOR_INLINE int64_t take_slots(int32_t count) {
        if (!alone_ && count > end_ - next_) {
            has_jumped_ = true;
            if (is_long(count))
                return atomic_add<int64_t>(&target_.counters->slots, count);
            const int64_t taken = atomic_add(&target_.counters->slots, chunk_);
            if (taken + chunk_ > target_.list.capacity)
                return target_.list.capacity;
            next_ = taken;
            end_ = taken + chunk_;
        }
        return std::exchange(next_, next_ + count);
    }

    const RowTarget target_;
    const bool alone_;
    const int64_t chunk_;
    const uint32_t log_chunk_;
    int64_t next_ = 0;
    int64_t end_;
    int64_t fetched_shifts_ = 0;
    int64_t entries_ = 0;

    uint32_t log_end_ = 0;
    uint32_t logged_ = 0;     // The log gets its next row at this place.
    int64_t logged_slot_ = 0; // The last row in the log ends at this slot.
    bool has_jumped_ = false; // Rows that are not logged yet may lie elsewhere.
    RowStreak *streak_ = nullptr;
};

} // namespace nbor::cpu
