// Fills a dense cell index: count, scan, scatter, and order each cell by index. A library's sort or
// scan cannot be gated or fused. These loops cost next to nothing when a queued update keeps its
// list, and for a small system they share one launch.
#pragma once

#include "lib/index/cell_store.hpp"
#include "src/gpu/runtime/runtime.hpp"

namespace nbor::gpu {

struct DenseBinning {
    // The table for 1,024 particles has this many quads.
    static constexpr int64_t few_items = 1281;
    // One warp scans this many quads at a time.
    static constexpr int span = 128;

    struct alignas(16) Located {
        Ticks ticks;
        int32_t cell;
    };

    Binning binning;
    int32_t *counts;      // The scan turns each cell's count into its start within its span.
    int32_t *span_counts; // The scan turns each span's count into its start.
    Located *located;
    int32_t *arrivals; // Each particle has a number in its cell, in the order that threads ran.
    int32_t *unordered;

    static int64_t most_quads(int64_t particles) {
        return divide_up(dense_cell_limit(particles) + 1, 4);
    }
    static int64_t most_spans(int64_t particles) {
        return round_up(divide_up(most_quads(particles), span), 4);
    }

    void lay_out(Carver &carver, int64_t particles) {
        counts = carver.take<int32_t>(4 * most_quads(particles));
        span_counts = carver.take<int32_t>(most_spans(particles));
        located = carver.take<Located>(particles);
        for (int32_t **array : {&arrivals, &unordered})
            *array = carver.take<int32_t>(particles);
    }

    // The host does not know the grid, which uses only this much of the table.
    NBOR_KERNEL_CODE int32_t quads() const { return (binning.grid->dense_cells >> 2) + 1; }

    // Turns the span that starts at quad `first` into exclusive sums from `start`. Returns the end.
    template <class Team>
    NBOR_KERNEL_CODE static int32_t scan_span(int32_t *values, int32_t first, int32_t quads,
                                              int32_t start, const Team &team) {
        constexpr int share = span / Team::size;
        first += team.lane * share;
        Quad *const own = reinterpret_cast<Quad *>(values);
        Quad loaded[share];
        int32_t sum = 0;
        NBOR_UNROLLED
        for (int k = 0; k < share; k++) {
            loaded[k] = first + k < quads ? own[first + k] : Quad{};
            NBOR_UNROLLED
            for (int32_t &value : loaded[k].of) {
                sum += value;
                value = sum - value;
            }
        }
        const int32_t end = start + team.running_sum(sum);
        const int32_t before = end - sum;
        NBOR_UNROLLED
        for (int k = 0; k < share; k++)
            if (first + k < quads)
                own[first + k] = plus(loaded[k], before);
        return team.shuffle(end, Team::size - 1);
    }

    NBOR_KERNEL_CODE static Quad plus(const Quad &quad, int32_t more) {
        return {{quad.of[0] + more, quad.of[1] + more, quad.of[2] + more, quad.of[3] + more}};
    }
};

struct ClearCounts : DenseBinning {
    NBOR_KERNEL_CODE void operator()(int64_t quad) const {
        if (quad < quads())
            reinterpret_cast<Quad *>(counts)[quad] = {};
    }
};

struct CountCells : DenseBinning {
    NBOR_KERNEL_CODE void operator()(int64_t i) const {
        const Location location = binning.locate(i);
        const int32_t cell = binning.grid->dense_key(binning.set_of(i), location.cell);
        located[i] = {Ticks::of(location.point), cell};
        binning.index.wraps[i] = binning.grid->shift_of(to_shift(location.wraps));
        arrivals[i] = atomic_add(&counts[cell], 1);
    }
};

struct ScanCells : DenseBinning {
    static constexpr int64_t few_items = 12;

    template <class Team>
    NBOR_KERNEL_CODE void operator()(int64_t number, const Team &team) const {
        const auto first = static_cast<int32_t>(number * span);
        const int32_t count = first < quads() ? scan_span(counts, first, quads(), 0, team) : 0;
        if (team.lane == 0)
            span_counts[number] = count;
    }
};

struct ScanSpans : DenseBinning {
    template <class Team>
    NBOR_KERNEL_CODE void operator()(int64_t, const Team &team) const {
        const auto span_quads = static_cast<int32_t>(divide_up(quads(), int64_t{4} * span));
        NBOR_ROLLED
        for (int32_t first = 0, start = 0; first < span_quads; first += span)
            start = scan_span(span_counts, first, span_quads, start, team);
    }
};

// Item k stores the starts of one quad of cells, and puts particle k into its cell.
struct ScatterIntoCells : DenseBinning {
    NBOR_KERNEL_CODE void operator()(int64_t k) const {
        if (k < quads())
            reinterpret_cast<Quad *>(binning.index.starts)[k] =
                plus(reinterpret_cast<const Quad *>(counts)[k], span_counts[k / span]);
        if (k >= binning.index.count)
            return;
        const auto cell = static_cast<uint32_t>(located[k].cell);
        unordered[span_counts[cell / (4 * span)] + counts[cell] + arrivals[k]] =
            static_cast<int32_t>(k);
    }
};

// The work is quadratic in a cell's particles, as that of the search is.
struct OrderInCells : DenseBinning {
    NBOR_KERNEL_CODE void operator()(int64_t k) const {
        const int32_t i = unordered[k];
        const Located own = located[i];
        const int32_t *bounds = binning.index.starts + own.cell;
        int32_t place = bounds[0];
        for (int32_t other = place, end = bounds[1]; other < end; other++)
            place += unordered[other] < i ? 1 : 0;
        binning.index.store(place, i, own.ticks);
    }
};

template <class Executor>
void queue_dense_binning(Executor &executor, const DenseBinning &job) {
    const int64_t particles = job.binning.index.count;
    const int64_t quads = DenseBinning::most_quads(particles);
    const Gate gate = job.binning.gate;
    executor.run(each(quads, ClearCounts{job}, gate), each(particles, CountCells{job}, gate),
                 each_row(DenseBinning::most_spans(particles), ScanCells{job}, gate),
                 each_row(1, ScanSpans{job}, gate),
                 each(larger(quads, particles), ScatterIntoCells{job}, gate),
                 each(particles, OrderInCells{job}, gate));
}

} // namespace nbor::gpu
