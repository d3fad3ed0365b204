// An export whose size the host does not know: it fills what the list leaves unused, and tells the
// caller's kernels how many entries there were.
#pragma once

#include "lib/lists/export.hpp"
#include "lib/lists/totals.hpp"

namespace nbor {

// Fills a slot behind the last row of NBOR_CSR.
struct FillSlot {
    ExportedRows rows;

    NBOR_HD void operator()(int64_t slot) const {
        const nbor_export_target &target = rows.target;
        if (slot < rows.sums[rows.list.rows])
            return;
        const Reals vectors{target.vectors, rows.list.precision};
        const Reals distances{target.distances, rows.list.precision};
        rows.integers(target.neighbors).set(slot, target.fill);
        rows.integers(target.row_indices)
            .set(slot, larger<int64_t>(rows.list.rows - 1, 0) + rows.index_base);
        rows.integers(target.reverse).set(slot, slot);
        for (int axis = 0; axis < 3; axis++)
            rows.integers(target.shifts).set(3 * slot + axis, 0);
        if (vectors)
            vectors.set_vector(slot, {});
        if (distances)
            distances.set(slot, 0);
    }
};

struct MarkRowUnknown {
    static constexpr int64_t few_items = INT64_MAX; // Faults are rare.

    Integers counts, total_counts;

    NBOR_INLINE void operator()(int64_t row) const {
        counts.set(row, -1);
        total_counts.set(row, -1);
    }
};

struct ReportEntries {
    int64_t *entries;
    int64_t capacity;
    const Totals *totals;
    bool is_trimmed;
    CallState *call;

    NBOR_HD void operator()() const {
        // A list that overflowed is empty, but has been counted. That count must not look like one
        // that fits.
        const bool is_counted = call->fault.kind == FaultKind::list_overflow && !is_trimmed &&
                                totals->entries > capacity;
        if (entries)
            *entries = !call->fault || is_counted ? totals->entries : -1;
        call->is_reported = 1;
    }
};

template <class Executor>
void queue_fixed_export(Executor &executor, Buffer<char> &storage, ExportedRows rows,
                        const ReportEntries &report) {
    const nbor_export_target &target = rows.target;
    rows = queue_export(executor, storage, rows, UnusedRowIndex::own);
    executor.run(
        only_if(target.layout == NBOR_CSR, each(target.capacity, FillSlot{rows})),
        each(rows.list.rows,
             MarkRowUnknown{rows.integers(target.counts), rows.integers(target.total_counts)},
             &report.call->gates.failing),
        once(report));
}

} // namespace nbor
