// Finds where an export has put (j, i, -S), for each entry (i, j, S) of a sorted, symmetric list.
#pragma once

#include "lib/lists/exported_rows.hpp"

namespace nbor {

// Holds the neighbors of one row, in ascending order.
struct SortedRow {
    const int32_t *neighbors;
    int64_t stride;
    int32_t count;

    NBOR_INLINE int32_t operator[](int32_t k) const { return neighbors[k * stride]; }

    // No branch depends on the neighbors, so that a processor overlaps one search with the next.
    NBOR_INLINE int32_t count_below(int32_t entry) const {
        if (count == 0)
            return 0;
        int32_t low = 0;
        for (int32_t length = count; length > 1;) {
            const int32_t half = length >> 1;
            low = (*this)[low + half] < entry ? low + half : low;
            length -= half;
        }
        return low + ((*this)[low] < entry);
    }
};

// The images of one pair stand together in both rows, in opposite orders, so no shift is read.
struct ReverseRow {
    ExportedRows exported;

    template <class Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        if (exported.target.index_bytes == 8)
            write(i, team, static_cast<int64_t *>(exported.target.reverse));
        else
            write(i, team, static_cast<int32_t *>(exported.target.reverse));
    }

    template <class Team, class Index>
    NBOR_INLINE void write(int64_t i, const Team &team, Index *__restrict reverse) const {
        const nbor_list &list = exported.list;
        const auto row_of = [&](int64_t row) {
            return SortedRow{list.neighbors + list.offsets[row], list.stride,
                             list.total_counts[row]};
        };
        const int32_t base = exported.index_base;
        const auto own_entry = static_cast<int32_t>(i + base);
        const SortedRow row = row_of(i);
        const ExportedRow own = exported[i];
        // Each pair is looked up once, from its lower row.
        for (int32_t k = row.count_below(own_entry) + team.lane; k < row.count; k += Team::size) {
            const int32_t entry = row[k];
            const bool is_last_image = k + 1 == row.count || row[k + 1] != entry;
            const int32_t later_images = is_last_image ? 0 : row.count_below(entry + 1) - k - 1;
            const int32_t place = row_of(entry - base).count_below(own_entry) + later_images;
            const ExportedRow other = exported[entry - base];
            const auto here = static_cast<Index>(own.slot(k));
            const auto there = static_cast<Index>(other.slot(place));
            if (k < own.kept)
                reverse[here] = place < other.kept ? there : here;
            if (entry != own_entry && place < other.kept)
                reverse[there] = k < own.kept ? here : there;
        }
        for (int64_t k = own.kept + team.lane; k < own.width; k += Team::size)
            reverse[own.slot(k)] = static_cast<Index>(own.slot(k));
    }
};

} // namespace nbor
