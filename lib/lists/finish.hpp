// After the search, these stages order each row and add the outputs that follow from (i, j, S).
#pragma once

#include "lib/base/executor.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/lists/list_view.hpp"

namespace nbor {

NBOR_INLINE void store_geometry(const ListView &list, int64_t slot, Vec3 d) {
    if (list.vectors)
        list.vectors.set_vector(slot, d);
    if (list.distances)
        list.distances.set(slot, length(d));
}

// A Run is a range of consecutive entries in one row.
struct Run {
    const ListView &list;
    int64_t first;
    int64_t count;

    NBOR_INLINE int64_t slot(int64_t k) const { return first + k * list.stride; }
};

template <class Team>
NBOR_HD void store_row_geometry(const Run &row, Vec3 from, const Vec3 *positions, Mat3 cell,
                                const Team &team) {
    // The view is copied, since the compiler cannot know that the stores below leave it alone.
    const ListView out = row.list;
    for (int64_t k = team.lane; k < row.count; k += Team::size) {
        const int64_t slot = row.first + k * out.stride;
        store_geometry(out, slot,
                       displacement(from, positions[out.particle(slot)], out.shift(slot), cell));
    }
}

// Sorts by a bitonic network whose comparisons all point the same way, so that any length works.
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
    ListView list;
    const Vec3 *positions, *source_positions;
    Frames frames;
    bool sorted;

    bool has_work() const {
        return sorted || list.moved_bit || list.vectors || list.distances || list.row_indices;
    }

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        list.prefetch_ahead<Team>(i, true);
        const Run row{list, list.offsets[i], list.total_counts[i]};
        int64_t count = row.count;
        if (list.moved_bit) {
            count = move_flagged_to_end(row, team);
            if (team.lane == 0)
                list.counts[i] = static_cast<int32_t>(count);
        }
        if (sorted) {
            sort(Run{list, row.first, count}, team);
            sort(Run{list, row.slot(count), row.count - count}, team);
        }
        if (list.row_indices)
            for (int64_t k = team.lane; k < row.count; k += Team::size)
                list.row_indices[row.slot(k)] = static_cast<int32_t>(i) + list.index_base;
        if (list.vectors || list.distances)
            store_row_geometry(row, positions[i], source_positions, frames.of(i).cell, team);
    }

    // The sorting network pays only with many lanes.
    template <class Team>
    NBOR_INLINE static void sort(const Run &run, const Team &team) {
        if constexpr (Team::size == 1)
            team.sort(run);
        else
            sort_run(run, team);
    }
};

struct TabulateImages {
    const Mat3 *cell;
    Reals table;

    NBOR_INLINE void operator()(int64_t image) const {
        table.set_vector(image,
                         displacement({}, {}, shift_of_image(static_cast<int32_t>(image)), *cell));
    }
};

} // namespace nbor
