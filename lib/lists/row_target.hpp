// Says where the rows of a list go. Every sink that makes a list places its rows through this, on
// every backend and in every layout. Only the CPU appends rows, which its RowPlacer does.
#pragma once

#include "lib/lists/list_view.hpp"
#include "lib/search/hits.hpp"

namespace nbor {

// Each row's count is recorded under every placement, even if its entries do not fit.
enum class Placement : int32_t {
    nowhere,    // The pass only counts.
    at_offsets, // The offsets come from an earlier count.
    pitched,    // Each row has row_width slots.
    appended,   // Each row goes wherever there is room next, which only the CPU's sinks offer.
};

// The threads of one search pass add to these counters.
struct PassCounters {
    int64_t entries;
    int64_t distance_tests;
    int64_t slots;           // This many slots were handed out to appended rows.
    int64_t logged, streaks; // So many places and streaks of the RowLog were handed out.
    int64_t kept_bytes;      // A GPU's counting pass needs this many bytes to keep all its hits.
};

// A row's entry k has the slot first + k * stride, if k is below size.
struct RowRoom {
    int64_t first;
    int64_t size;
};

struct RowTarget {
    ListView list;
    Placement placement;
    bool with_shifts; // This flag is valid even before the list has its arrays.
    PassCounters *counters;
    int64_t entry_limit; // A pass may stop once it has found more entries than this.
    SharedFault *faults;

    NBOR_INLINE bool only_counts() const { return placement == Placement::nowhere; }
    NBOR_INLINE bool is_past_limit() const { return atomic_read(&counters->entries) > entry_limit; }

    // Adds to the count of entries, and returns the total of all threads so far.
    NBOR_INLINE int64_t add_entries(int64_t entries) const {
        return atomic_add(&counters->entries, entries) + entries;
    }

    // A pitched row that is too long is cut off. Its count makes the host build again.
    NBOR_INLINE RowRoom room_of(int32_t row) const {
        assert(0 <= row && row < list.rows && "the list has no such row");
        assert(placement != Placement::appended && "an appended row has no room of its own");
        if (placement == Placement::pitched)
            return {row * list.row_step, list.row_width};
        return only_counts() ? RowRoom{} : RowRoom{list.offsets[row], list.total_counts[row]};
    }

    NBOR_INLINE void record(int32_t row, int32_t count) const {
        list.total_counts[row] = count;
        if (placement == Placement::pitched)
            list.offsets[row] = row * list.row_step;
    }

    NBOR_INLINE void store(int32_t row, const RowRoom &room, int64_t k, const Found &found) const {
        assert(k < room.size && "the row has no room for this entry");
        const int64_t slot = room.first + k * list.stride;
        list.neighbors[slot] = list.entry_of(found.j, found.bits);
        list.set_shift(slot, found.shift, row, *faults);
    }

    // Writes a whole row, as a NearestSink. After a fault, a row may be shorter than its count.
    template <class Team>
    NBOR_INLINE void take_row(int32_t row, const Found *found, int32_t count,
                              const Team &team) const {
        const RowTarget target = *this; // No store below can change a copy.
        const RowRoom room = room_of(row);
        for (int64_t k = team.lane; k < smaller<int64_t>(count, room.size); k += Team::size)
            target.store(row, room, k, found[k]);
        team.sync();
        if (team.lane == 0)
            record(row, count);
    }
};

} // namespace nbor
