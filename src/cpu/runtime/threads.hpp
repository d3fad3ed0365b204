// The executor of lib/base/space.hpp on OpenMP threads.
#pragma once

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "lib/lists/reuse.hpp"
#include "lib/plan/close_pairs.hpp"
#include "src/cpu/runtime/host_space.hpp"
#include "src/cpu/runtime/kernels.hpp"
#include "src/cpu/runtime/work_shares.hpp"
#include "src/cpu/stages/team.hpp"

namespace nbor::cpu {

struct Interval {
    int64_t begin, end;

    static Interval part_of(int64_t count, int part, int parts) {
        return {count * part / parts, count * (part + 1) / parts};
    }
};

template <class Function>
constexpr int64_t weight_of() {
    if constexpr (requires { Function::weight; })
        return Function::weight;
    return 1;
}

class Executor : public HostSpace {
  public:
    explicit Executor(const nbor_options &options) { Executor::enter(options); }

    void enter(const nbor_options &options) override;

    int threads() const { return threads_; }
    const Kernels &kernels() const { return *kernels_; }

    // For `count` items of a few nanoseconds each.
    int parts_for(int64_t count) const {
        return static_cast<int>(clamped<int64_t>(count / 2048, 1, threads_));
    }

    // The team is always whole, since OpenMP ends and starts threads when its size changes. Inside
    // the caller's own parallel region it may be smaller than asked for.
    template <class Function>
    void in_parts(int parts, const Function &function) const {
        if (parts == 1) {
            function(0);
            return;
        }
#pragma omp parallel for num_threads(threads_) schedule(static, 1)
        for (int part = 0; part < parts; part++)
            function(part);
    }

    template <class Function>
    void in_intervals(int64_t count, int parts, const Function &function) const {
        in_parts(parts, [&](int part) { function(Interval::part_of(count, part, parts), part); });
    }

    template <class Function>
    void in_batches(int64_t batches, int parts, const Function &function) const {
        WorkShares shares(batches, parts);
        in_parts(parts, [&](int part) {
            shares.take(part, [&](int64_t batch) {
                function(batch);
                return true;
            });
        });
    }

    template <class Function>
    void once(const Function &function) {
        function();
    }

    template <class Function>
    void each(int64_t count, const Function &function) {
        in_intervals(count, parts_for(count * weight_of<Function>()),
                     [&](Interval interval, int) { visit(function, interval); });
    }

    // Rows differ in length, so threads take them a batch at a time.
    template <class Function>
    void each_row(int64_t count, const Function &function) {
        const int parts = parts_for(count * larger<int64_t>(weight_of<Function>(), 16));
        const int64_t size = clamped<int64_t>(count / parts / 16, 16, 1024);
        in_batches(divide_up(count, size), parts, [&](int64_t batch) {
            for (int64_t i = batch * size; i < smaller((batch + 1) * size, count); i++)
                function(i, Team{kernels_});
        });
    }

    template <class T, class Map, class Finish>
    void reduce(int64_t count, const Map &map, const Finish &finish) {
        T total{};
        std::mutex guard;
        in_intervals(count, parts_for(count * weight_of<Map>()), [&](Interval interval, int) {
            T partial{};
            accumulate(map, interval, partial);
            const std::lock_guard lock(guard);
            total.merge(partial);
        });
        finish(total);
    }

    template <class Sum>
    void scan(const int32_t *counts, Sum *sums, int64_t count, ScratchSpan) {
        const int parts = parts_for(count / 16);
        std::array<Sum, max_parts> totals; // of each part but the last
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

    // A stable counting sort: calls move(item, place) for each item. `cursors` has room for
    // parts * buckets; if given, `starts` gets each bucket's first place, and the end.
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

    // By value: no store can alias a copy, so it stays in registers.
    template <class Function>
    static void visit_all(const Function function, Interval interval) {
        for (int64_t i = interval.begin; i < interval.end; i++)
            function(i);
    }

    template <class Function>
    void visit(const Function &function, Interval interval) const {
        visit_all(function, interval);
    }

    // These two use vectors where they can.
    void visit(const LocateSparse &stage, Interval interval) const;
    void visit(const LocateOnCurve &stage, Interval interval) const;

    template <class Map, class T>
    void accumulate(const Map &map, Interval interval, T &total) const {
        for (int64_t i = interval.begin; i < interval.end; i++)
            map(i, total);
    }

    // These two are all that a check or a small build does per particle, so they use vectors.
    void accumulate(const Ingest &ingest, Interval interval, Bounds &bounds) const;
    void accumulate(const MeasureMoves &measure, Interval interval, Moves &moves) const;

    // Prefetches the samples: behind the table's atomics, each cache miss would wait alone.
    static void accumulate(const CountClosePairs &count, Interval interval, ClosePairs &close);

    int threads_ = 1;
    int32_t wished_instruction_set_ = -1;
    const Kernels *kernels_ = nullptr;
};

} // namespace nbor::cpu
