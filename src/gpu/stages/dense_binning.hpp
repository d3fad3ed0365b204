// Fills a dense cell index: count, scan, scatter, and order each cell by index. Unlike a radix
// sort, all of it but the scan costs nothing when a queued update keeps its list.
#pragma once

#include "lib/base/fault.hpp"
#include "lib/index/cell_store.hpp"

namespace nbor::gpu {

struct DenseBinning {
    struct alignas(16) Located {
        Ticks ticks;
        int32_t cell;
    };

    Binning binning;
    int32_t *counts;   // per cell
    Located *located;  // per particle
    int32_t *arrivals; // per particle: its number in its cell, in whatever order threads ran
    int32_t *unordered;
    ScratchSpan scan_scratch;

    template <class Executor>
    void lay_out(Carver &carver, const Executor &executor, int64_t particles) {
        const int64_t table = dense_cell_limit(particles) + 1;
        counts = carver.take<int32_t>(round_up(table, 4));
        located = carver.take<Located>(particles);
        for (int32_t **array : {&arrivals, &unordered})
            *array = carver.take<int32_t>(particles);
        scan_scratch = carver.take_scratch(executor.scan_bytes(table));
    }
};

// The scan runs even while the gate is closed, and after a fault the counts may never have been
// set.
struct ClearCounts : DenseBinning {
    struct alignas(16) Four {
        int32_t counts[4];
    };

    NBOR_INLINE void operator()(int64_t k) const {
        if (*binning.gate || *binning.fault)
            reinterpret_cast<Four *>(counts)[k] = {};
    }
};

struct CountCells : DenseBinning {
    NBOR_INLINE void operator()(int64_t i) const {
        if (!*binning.gate)
            return;
        const Location location = binning.locate(i);
        const int32_t cell = binning.grid->dense_key(binning.set_of(i), location.cell);
        located[i] = {Ticks::of(location.point), cell};
        binning.index.wraps[i] = binning.grid->shift_of(to_shift(location.wraps));
        arrivals[i] = atomic_add(&counts[cell], 1);
    }
};

struct ScatterIntoCells : DenseBinning {
    NBOR_INLINE void operator()(int64_t i) const {
        if (*binning.gate)
            unordered[binning.index.starts[located[i].cell] + arrivals[i]] =
                static_cast<int32_t>(i);
    }
};

// Quadratic in a cell's particles, as the search that follows is.
struct OrderInCells : DenseBinning {
    NBOR_INLINE void operator()(int64_t k) const {
        if (!*binning.gate)
            return;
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
    const CellIndex &index = job.binning.index;
    const int64_t table = dense_cell_limit(index.count) + 1;
    executor.run(each(divide_up(table, 4), ClearCounts{job}));
    executor.run(each(index.count, CountCells{job}));
    executor.scan(job.counts, index.starts, table, job.scan_scratch);
    executor.run(each(index.count, ScatterIntoCells{job}));
    executor.run(each(index.count, OrderInCells{job}));
}

} // namespace nbor::gpu
