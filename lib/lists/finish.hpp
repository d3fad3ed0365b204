// After the search, these stages move flagged entries and add the outputs that follow from (i, j,
// S).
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

// Few entries are flagged, so one lane looks at a block of them at once. Returns the last entry up
// to `top` that may be flagged, or -1.
NBOR_INLINE int64_t skip_unflagged(const Run &row, int64_t top) {
    constexpr int64_t block = 16;
    for (; row.list.stride == 1 && top % block == block - 1; top -= block) {
        const int32_t *entries = row.list.neighbors + row.first + (top - block + 1);
        uint32_t all = 0;
        for (int64_t k = 0; k < block; k++)
            all |= static_cast<uint32_t>(entries[k]);
        if (all & row.list.moved_bit)
            break;
    }
    return top;
}

// Moves the flagged entries to the end, and returns how many others there are. A sorted row has
// them there already, and keeps its order.
template <class Team>
NBOR_HD int64_t move_flagged_to_end(const Run &row, const Team &team) {
    const ListView &list = row.list;
    int64_t end = row.count;
    for (int64_t top = row.count - 1; top >= 0; top -= Team::size) {
        if constexpr (Team::size == 1)
            top = skip_unflagged(row, top);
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

// Stores the vectors and distances of a row.
struct MeasureRow {
    const Vec3 *positions, *source_positions;
    Frames frames;

    template <class Team>
    NBOR_INLINE void operator()(int64_t i, const Run &row, const Team &team) const {
        if (row.list.vectors || row.list.distances)
            store_row_geometry(row, positions[i], source_positions, frames.of(i).cell, team);
    }
};

struct FinishRow {
    ListView list;
    MeasureRow measure;

    bool has_work() const {
        return list.moved_bit || list.vectors || list.distances || list.row_indices;
    }

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        const Run row{list, list.offsets[i], list.total_counts[i]};
        set_integers(i, row, team);
        measure(i, row, team);
    }

    template <class Team>
    NBOR_INLINE void set_integers(int64_t i, const Run &row, const Team &team) const {
        if (list.moved_bit) {
            const int64_t count = move_flagged_to_end(row, team);
            if (team.lane == 0)
                list.counts[i] = static_cast<int32_t>(count);
        }
        if (list.row_indices)
            for (int64_t k = team.lane; k < row.count; k += Team::size)
                list.row_indices[row.slot(k)] = static_cast<int32_t>(i) + list.index_base;
    }
};

} // namespace nbor
