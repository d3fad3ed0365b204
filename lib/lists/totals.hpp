// Adds up the rows after a pass, and checks that they had room.
#pragma once

#include "lib/base/call_state.hpp"
#include "lib/base/loops.hpp"
#include "lib/lists/row_target.hpp"

namespace nbor {

struct Totals {
    int64_t entries = 0;
    int64_t longest_row = 0;

    NBOR_INLINE void merge(const Totals &other) {
        entries += other.entries;
        longest_row = larger(longest_row, other.longest_row);
    }
};

struct PassState {
    PassCounters running;
    PassCounters last; // These slots reach to the end of the last row, unless rows are pitched.
};

struct AddUpRow {
    const int32_t *total_counts;

    NBOR_INLINE void operator()(int64_t row, Totals &totals) const {
        totals.merge({total_counts[row], total_counts[row]});
    }
};

// A pass that has stopped at its limit leaves rows without a count, so then none is read.
struct AddUpRowOfPass : AddUpRow {
    const PassCounters *counters;
    int64_t entry_limit;

    NBOR_INLINE void operator()(int64_t row, Totals &totals) const {
        if (counters->entries <= entry_limit)
            AddUpRow::operator()(row, totals);
    }
};

struct EndPass {
    CallState *call;
    PassState *pass;
    Totals *out;
    ListView list;
    Placement placement; // This is nowhere only while the rows' placement is still undecided.
    int64_t entry_limit;

    NBOR_HD void operator()(const Totals &totals) const {
        list.total_counts[list.rows] = 0;
        *out = totals;
        pass->last = pass->running;
        pass->running = {};
        if (const int64_t entries = pass->last.entries; entries > entry_limit) {
            call->passes({FaultKind::too_many_entries, 0, static_cast<double>(entries)});
            return;
        }
        const bool pitched = placement == Placement::pitched;
        int64_t &slots = pass->last.slots;
        if (placement != Placement::appended)
            slots = pitched ? totals.longest_row * list.rows : totals.entries;
        const bool fits = placement == Placement::nowhere ||
                          (pitched ? totals.longest_row <= list.row_width : slots <= list.capacity);
        call->passes(fits ? Fault{}
                          : Fault{FaultKind::list_overflow, 0, static_cast<double>(slots)});
    }
};

struct EmptyRow {
    // Faults are rare, so their loop never gets a launch of its own.
    static constexpr int64_t few_items = INT64_MAX;

    int32_t *counts, *total_counts;
    int64_t rows;

    NBOR_INLINE void operator()(int64_t row) const {
        total_counts[row] = 0;
        if (row < rows)
            counts[row] = 0;
    }
};

// After a fault, whatever is already queued then reads no entries: a scan, or the caller's kernels.
inline EachLoop<EmptyRow> empty_on_fault(const ListView &list, const CallState *call) {
    return each(list.rows + 1, EmptyRow{list.counts, list.total_counts, list.rows},
                &call->gates.failing);
}

} // namespace nbor
