// Runs loops, scans and sorts on OpenMP threads.
#pragma once

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "lib/base/executor.hpp"
#include "src/cpu/runtime/forks.hpp"
#include "src/cpu/runtime/host_space.hpp"
#include "src/cpu/runtime/kernels.hpp"
#include "src/cpu/runtime/stop_check.hpp"
#include "src/cpu/runtime/team.hpp"
#include "src/cpu/runtime/work_shares.hpp"

namespace nbor::cpu {

struct Interval {
    int64_t begin, end;

    static Interval part_of(int64_t count, int part, int parts) {
        return {count * part / parts, count * (part + 1) / parts};
    }

    // No store can alias a copy of the function, so it stays in registers.
    template <class Function>
    void each(const Function function) const {
        for (int64_t i = begin, past = end; i < past; i++)
            function(i);
    }
};

class Threads : public HostSpace {
  public:
    explicit Threads(const nbor_options &options) { Threads::enter(options); }

    void enter(const nbor_options &options) override;

    int threads() const { return threads_; }
    const Kernels &kernels() const { return *kernels_; }

    StopCheck::Armed allow_stops(const nbor_options &options) { return {stop_, options}; }
    const StopCheck &stop() const { return stop_; }

    // Returns how many threads `count` items of a few nanoseconds each are worth.
    int parts_for(int64_t count) const {
        return static_cast<int>(clamped<int64_t>(count / 2048, 1, threads_));
    }

    int parts_for_rows(int64_t rows) const { return parts_for(16 * rows); }

    bool takes_rows_at_once(int64_t rows) const {
        return parts_for_rows(rows) == 1 && !stop_.is_armed();
    }

    // Every region asks for all threads, since OpenMP ends and starts threads when their number
    // changes. Inside the caller's own parallel region there may be fewer than asked for.
    template <class Function>
    void in_parts(int parts, const Function &function) const {
        if (parts == 1) {
            function(0);
        } else {
            note_threads();
#pragma omp parallel for num_threads(threads_) schedule(static, 1)
            for (int part = 0; part < parts; part++)
                function(part);
        }
        stop_.end_if_stopped();
    }

    template <class Function>
    void in_intervals(int64_t count, int parts, const Function &function) const {
        constexpr int64_t too_few_to_stop = 1 << 14;
        in_parts(parts, [&](int part) {
            if (count <= too_few_to_stop || stop_.goes_on(part))
                function(Interval::part_of(count, part, parts), part);
        });
    }

    // Calls function(piece) for each thread's whole interval, or if it may have to stop, for pieces
    // of about 10 ms. An item costs `weight` times a few nanoseconds.
    template <class Function>
    void in_pieces(int64_t count, int parts, int64_t weight, const Function &function) const {
        const int64_t size = stop_.is_armed() ? divide_up(1 << 18, weight) : INT32_MAX;
        in_intervals(count, parts, [&](Interval interval, int part) {
            for (int64_t begin = interval.begin; begin < interval.end; begin += size)
                if (begin == interval.begin || stop_.goes_on(part))
                    function(Interval{begin, smaller(begin + size, interval.end)});
        });
    }

    template <class Function>
    void in_batches(int64_t batches, int parts, const Function &function) const {
        WorkShares shares(batches, parts);
        in_parts(parts, [&](int part) {
            shares.take(part, [&](int64_t batch) {
                function(batch);
                return stop_.goes_on(part);
            });
        });
    }

    template <class... Loops>
    void run(const Loops &...loops) const {
        ((!loops.is_left_out() && loops.is_open() ? run_open(loops) : void()), ...);
    }

    template <class Sum>
    void scan(const int32_t *counts, Sum *sums, int64_t count, ScratchSpan) {
        const int parts = parts_for(count / 16);
        std::array<Sum, max_parts> totals; // Each part but the last has a total.
        in_intervals(count, parts, [&](Interval interval, int part) {
            if (part + 1 < parts)
                totals[part] = std::reduce(counts + interval.begin, counts + interval.end, Sum{},
                                           std::plus<Sum>{});
        });
        in_intervals(count, parts, [&](Interval interval, int part) {
            std::exclusive_scan(counts + interval.begin, counts + interval.end,
                                sums + interval.begin,
                                std::reduce(totals.begin(), totals.begin() + part));
        });
    }
    static int64_t scan_bytes(int64_t) {
        return 0;
    }

    void sort_pairs(uint64_t *keys, int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                    int64_t count, int bits, ScratchSpan scratch);
    int64_t sort_bytes(int64_t count) const;

    // Sorts stably by counting, and calls move(item, place) for each item. `cursors` has room for
    // parts * buckets. If given, `starts` gets each bucket's first place, and the end.
    template <class BucketOf, class Move>
    void distribute(int64_t count, int parts, int64_t buckets, int32_t *cursors, int32_t *starts,
                    const BucketOf &bucket_of, const Move &move) const {
        in_intervals(count, parts, [&](Interval interval, int part) {
            int32_t *own = cursors + part * buckets;
            std::fill_n(own, buckets, 0);
            for (int64_t item = interval.begin; item < interval.end; item++)
                own[bucket_of(item)]++;
        });
        counts_to_cursors(cursors, parts, buckets, starts);
        in_intervals(count, parts, [&](Interval interval, int part) {
            int32_t *own = cursors + part * buckets;
            for (int64_t item = interval.begin; item < interval.end; item++)
                move(item, own[bucket_of(item)]++);
        });
    }

  private:
    void counts_to_cursors(int32_t *cursors, int parts, int64_t buckets, int32_t *starts) const;

    // A stage with a member `over` takes a whole interval of items at once.
    template <class Function>
    void run_open(const EachLoop<Function> &loop) const {
        constexpr int64_t weight = weight_of<Function>();
        in_pieces(loop.count, parts_for(loop.count * weight), weight, [&](Interval piece) {
            if constexpr (requires { loop.function.over(piece); })
                loop.function.over(piece);
            else
                piece.each(loop.function);
        });
    }

    // Rows differ in length, so threads take them a batch at a time. One thread takes all at once,
    // unless it may have to stop.
    template <class Function>
    void run_open(const RowLoop<Function> &loop) const {
        const int64_t count = loop.count;
        const int parts = parts_for(count * larger<int64_t>(weight_of<Function>(), 16));
        const int64_t size = parts == 1 && !stop_.is_armed()
                                 ? larger<int64_t>(count, 1)
                                 : clamped<int64_t>(count / larger(parts, 4) / 16, 16, 1024);
        in_batches(divide_up(count, size), parts, [&](int64_t batch) {
            const Interval rows{batch * size, smaller((batch + 1) * size, count)};
            if constexpr (requires { loop.function.over(rows); })
                loop.function.over(rows);
            else
                for (int64_t i = rows.begin; i < rows.end; i++)
                    loop.function(i, Team{kernels_});
        });
    }

    template <class Total, class Map, class Finish>
    void run_open(const Reduction<Total, Map, Finish> &loop) const {
        Total total{};
        std::mutex guard;
        in_intervals(loop.count, parts_for(loop.count * weight_of<Map>()),
                     [&](Interval interval, int) {
                         Total partial{};
                         if constexpr (requires { loop.map.over(interval, partial); })
                             loop.map.over(interval, partial);
                         else
                             for (int64_t i = interval.begin; i < interval.end; i++)
                                 loop.map(i, partial);
                         const std::lock_guard lock(guard);
                         total.merge(partial);
                     });
        loop.finish(total);
    }

    StopCheck stop_;
    int threads_ = 1;
    int32_t wished_instruction_set_ = -1;
    const Kernels *kernels_ = nullptr;
};

} // namespace nbor::cpu
