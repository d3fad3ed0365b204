// Keeps the order in which a list's rows lie in memory.
#pragma once

#include <algorithm>

#include "lib/base/storage.hpp"
#include "lib/lists/row_target.hpp"

namespace nbor {

struct NumberRow {
    int32_t *order;
    int32_t index_base;

    NBOR_INLINE void operator()(int64_t row) const {
        order[row] = static_cast<int32_t>(row) + index_base;
    }
};

class RowOrder {
  public:
    explicit RowOrder(Pool &pool) : order_(pool), scratch_(pool) {}

    // Returns the log for passes that append rows, or null if there will be none.
    const RowLog *reserve(int64_t rows, bool appends) {
        if (4 * rows > order_.bytes())
            numbered_ = 0;
        rows_ = rows;
        log_ = {order_.reserve(rows)};
        if (!appends)
            return nullptr;
        carve(scratch_, [&](Carver &carver) {
            log_.rows = carver.take<int32_t>(RowLog::length_for(rows));
            log_.streaks = carver.take<RowStreak>(rows);
        });
        return &log_;
    }

    void shrink() {
        order_.cut_to(4 * rows_);
        numbered_ = smaller(numbered_, rows_);
        log_ = {order_.data()};
    }

    const int32_t *data() const { return order_.data(); }

    // Rows that are not appended lie in the order of their indices, so later builds queue nothing.
    template <class Executor>
    void queue_by_index(Executor &executor, int32_t index_base) {
        if (rows_ <= numbered_ && index_base == index_base_)
            return;
        numbered_ = 0;
        const int64_t held = smaller<int64_t>(order_.bytes() / 4, INT32_MAX - 1);
        executor.run(each(held, NumberRow{order_.data(), index_base}));
        numbered_ = held;
        index_base_ = index_base;
    }

    // Runs on the host, after a pass that has appended the rows of this list.
    template <class Threads>
    void follow_log(const Threads &threads, const ListView &list, const PassCounters &counters) {
        numbered_ = 0;
        const std::span streaks(log_.streaks, counters.streaks);
        if (streaks.empty())
            return;
        const int32_t *rows = log_.rows;
        // Streaks of empty rows can start where another one does.
        std::ranges::sort(streaks, [&](RowStreak p, RowStreak q) {
            const int64_t ahead = list.offsets[rows[q.begin] - list.index_base] -
                                  list.offsets[rows[p.begin] - list.index_base];
            const auto end_of = [&](RowStreak streak) {
                const int32_t last = rows[streak.end - 1] - list.index_base;
                return list.offsets[last] + list.total_counts[last];
            };
            return ahead != 0 ? ahead > 0 : end_of(p) < end_of(q);
        });
        threads.in_intervals(rows_, threads.parts_for(rows_ / 16), [&](auto share, int) {
            int64_t first = 0;
            for (const RowStreak streak : streaks) {
                if (share.begin <= first && first < share.end)
                    std::copy(rows + streak.begin, rows + streak.end, log_.order + first);
                first += streak.end - streak.begin;
            }
        });
    }

  private:
    Buffer<int32_t> order_;
    Buffer<char> scratch_;
    RowLog log_;
    int64_t rows_ = 0;
    int64_t numbered_ = 0; // So many elements count up from index_base_.
    int32_t index_base_ = 0;
};

} // namespace nbor
