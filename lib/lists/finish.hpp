// After the search: totals, order inside rows, and the outputs that follow from (i, j, S).
#pragma once

#include "lib/driver/state.hpp"

namespace nbor {

NBOR_INLINE void store_geometry(const ListView &list, int64_t slot, Vec3 d) {
    if (list.vectors)
        list.vectors.set_vector(slot, d);
    if (list.distances)
        list.distances.set(slot, length(d));
}

// A fault, or a search that stops at its limit, leaves rows without a count. They get one here,
// since a scan that is already queued will read it.
struct AddUpRows {
    const State *state;
    const int32_t *gate;
    int32_t *total_counts;
    int64_t entry_limit = INT64_MAX;

    NBOR_INLINE void operator()(int64_t row, Totals &totals) const {
        if (state->fault || state->counters.entries > entry_limit)
            total_counts[row] = 0;
        else if (*gate)
            totals.merge({total_counts[row], total_counts[row]});
    }
};

// Ends a pass of the search.
struct CheckRoom {
    State *state;
    ListView list;
    Placement placement; // that the rows have, or will have; nowhere if that is still open
    int64_t entry_limit;

    NBOR_HD void operator()(const Totals &totals) const {
        list.total_counts[list.rows] = 0;
        if (!state->gates.building)
            return;
        const SearchCounters counters = state->counters;
        state->counters = {};
        state->candidates = counters.candidates;
        state->kept_bytes = counters.kept_bytes;
        state->outer.totals = totals;
        // The search may have stopped early, so the totals mean nothing.
        if (counters.entries > entry_limit) {
            state->passes({FaultKind::too_many_entries, 0, static_cast<double>(counters.entries)});
            return;
        }
        const bool pitched = placement == Placement::pitched;
        const int64_t slots = pitched                            ? totals.longest_row * list.rows
                              : placement == Placement::appended ? counters.slots
                                                                 : totals.entries;
        state->slots = slots;
        const bool fits = placement == Placement::nowhere ||
                          (pitched ? totals.longest_row <= list.row_width : slots <= list.capacity);
        state->passes(fits ? Fault{}
                           : Fault{FaultKind::list_overflow, 0, static_cast<double>(slots)});
    }
};

// Consecutive entries of one row.
struct Run {
    const ListView &list;
    int64_t first;
    int64_t count;

    NBOR_INLINE int64_t slot(int64_t k) const { return first + k * list.stride; }
};

template <class Team>
NBOR_HD void store_row_geometry(const Run &row, Vec3 from, const Vec3 *positions, Mat3 cell,
                                const Team &team) {
    // A copy, since the compiler cannot know that the stores below leave it alone.
    const ListView out = row.list;
    for (int64_t k = team.lane; k < row.count; k += Team::size) {
        const int64_t slot = row.first + k * out.stride;
        store_geometry(out, slot,
                       displacement(from, positions[out.particle(slot)], out.shift(slot), cell));
    }
}

// A bitonic network in which every comparison points the same way, so that any length works.
template <class Team>
NBOR_HD void sort_run(const Run &run, const Team &team) {
    const ListView &list = run.list;
    for (int64_t block = 2; block / 2 < run.count; block *= 2)
        for (int64_t step = block / 2; step > 0; step /= 2) {
            for (int64_t pair = team.lane;; pair += Team::size) {
                const int64_t low = 2 * pair - (pair & (step - 1));
                if (low >= run.count)
                    break;
                const int64_t high = low ^ (step == block / 2 ? block - 1 : step);
                if (high >= run.count)
                    continue;
                const int64_t p = run.slot(low);
                const int64_t q = run.slot(high);
                const int32_t at_p = list.particle(p);
                const int32_t at_q = list.particle(q);
                if (at_q < at_p || (at_q == at_p && list.shift(q) < list.shift(p)))
                    list.swap_entries(p, q);
            }
            team.sync();
        }
}

// Moves the flagged entries to the end, and returns how many others there are.
template <class Team>
NBOR_HD int64_t move_flagged_to_end(const Run &row, const Team &team) {
    const ListView &list = row.list;
    int64_t end = row.count;
    for (int64_t top = row.count - 1; top >= 0; top -= Team::size) {
        const int64_t k = top - team.lane;
        uint64_t flagged = team.ballot(
            k >= 0 && (static_cast<uint32_t>(list.neighbors[row.slot(k)]) & list.moved_bit));
        if (flagged == 0)
            continue;
        team.sync();
        for (; flagged != 0; flagged &= flagged - 1) {
            const int64_t slot = row.slot(top - lowest_bit(flagged));
            end--;
            if (team.lane != 0)
                continue;
            list.neighbors[slot] =
                static_cast<int32_t>(static_cast<uint32_t>(list.neighbors[slot]) & ~list.moved_bit);
            list.swap_entries(slot, row.slot(end));
        }
        team.sync();
    }
    return end;
}

struct FinishRow {
    Scene scene;
    ListView list;
    bool sorted;

    bool has_work() const {
        return sorted || list.moved_bit || list.vectors || list.distances || list.row_indices;
    }

    template <class Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        if (!scene.state->gates.building)
            return;
        list.prefetch_ahead<Team>(i, true);
        const Run row{list, list.offsets[i], list.total_counts[i]};
        int64_t count = row.count;
        if (list.moved_bit) {
            count = move_flagged_to_end(row, team);
            if (team.lane == 0)
                list.counts[i] = static_cast<int32_t>(count);
        }
        if (sorted) {
            sort_run(Run{list, row.first, count}, team);
            sort_run(Run{list, row.slot(count), row.count - count}, team);
        }
        if (list.row_indices)
            for (int64_t k = team.lane; k < row.count; k += Team::size)
                list.row_indices[row.slot(k)] = static_cast<int32_t>(i) + list.index_base;
        if (list.vectors || list.distances)
            store_row_geometry(row, scene.snapshot.positions[i], scene.sources.positions,
                               scene.frame_of(i).cell, team);
    }
};

struct TabulateImages {
    const State *state;
    Reals table;

    NBOR_INLINE void operator()(int64_t image) const {
        if (state->gates.tabulating)
            table.set_vector(image,
                             displacement({}, {}, shift_of_image(static_cast<int32_t>(image)),
                                          state->frame.cell));
    }
};

} // namespace nbor
