// Ranges of the index that a warp reads as if they were joined end to end, so that short ones still
// fill its lanes.
#pragma once

#include "lib/frame.hpp"
#include "src/gpu/warp.hpp"

namespace nbor::gpu {

// `Centre` is the group's centre as these slots see it, in the index's own coordinates.
template <class Centre>
struct alignas(16) SlotRange {
    Centre centre;
    Shift image; // in the grid's periods
    uint32_t begin, end;
};

// Stands for the range of a member that is its own group's candidate.
inline constexpr int range_of_members = 255;

template <class Centre, int capacity>
struct RangeTable {
    // The group may cut one range in two, and an endless one follows the last.
    SlotRange<Centre> ranges[capacity + 2];

    struct Filled {
        int ranges;
        int lanes; // whose ranges were taken, from the first lane on
    };

    // Takes the lanes' ranges while there is room. Those that are `home` lie in the group's own image
    // and lose its slots, since the members are staged before any range is read.
    template <class Runtime>
    NBOR_KERNEL_CODE Filled fill(SlotRange<Centre> range, bool home, ParticleRange group,
                                 const Warp<Runtime> &warp) {
        SlotRange<Centre> before = range;
        before.end = home ? smaller<uint32_t>(range.end, group.begin) : 0;
        range.begin = home ? larger<uint32_t>(range.begin, group.end) : range.begin;
        const bool has_two_parts = before.begin < before.end && range.begin < range.end;
        if (range.begin >= range.end)
            range = before;
        const auto wanted = warp.ballot(range.begin < range.end);
        const int place = warp.rank_among(wanted);
        const bool fits = place < capacity;
        const int whole = smaller(warp.popcount(wanted), capacity);
        const int count = whole + (warp.any(fits && has_two_parts) ? 1 : 0);

        warp.sync();
        if (fits && range.begin < range.end)
            ranges[place] = range;
        if (fits && has_two_parts)
            ranges[whole] = before;
        if (warp.lane == 0)
            ranges[count] = {{}, {}, 0, UINT32_MAX};
        warp.sync();
        const auto left_out = warp.ballot(!fits && range.begin < range.end);
        return {count, left_out != 0 ? lowest_bit(left_out) : warp.size};
    }

    NBOR_KERNEL_CODE Shift image_of(int range) const {
        return range == range_of_members ? Shift{} : ranges[range].image;
    }
};

// One lane's place in a table. It visits every width-th slot, starting at its own number.
template <int width>
struct RangeCursor {
    uint32_t slot;
    uint32_t end = 0;
    int range = -1;

    NBOR_KERNEL_CODE explicit RangeCursor(int lane) : slot(lane - width) {}

    template <class Table>
    NBOR_KERNEL_CODE void advance(const Table &table) {
        for (slot += width; slot >= end;) {
            const auto &next = table.ranges[++range];
            slot = slot - end + next.begin;
            end = next.end;
        }
    }
};

} // namespace nbor::gpu
