// A warp reads these ranges of the index as if they were joined end to end, so that short ones
// still fill its lanes.
#pragma once

#include "lib/ingest/frame.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

// `Centre` is the group's centre as these places see it, in the index's own coordinates.
template <class Centre>
struct alignas(16) PlaceRange {
    Centre centre;
    int32_t end, length;
    Shift image; // The image is counted in the caller's cell rows.
};

// This range number marks a candidate that is a member of the group itself.
inline constexpr int range_of_members = 255;

template <class Centre, int capacity>
struct RangeTable {
    // Two are spare: the group may cut one range in two, and an endless range follows the last.
    PlaceRange<Centre> ranges[capacity + 2];

    struct Filled {
        int ranges;
        int lanes; // The ranges of this many lanes were taken, from the first lane on.
    };

    // Takes the lanes' ranges while there is room. A `home` range lies in the group's own image,
    // and loses the group's places, since the members are staged before any range is read.
    template <class Runtime>
    NBOR_KERNEL_CODE Filled fill(PlaceRange<Centre> range, bool home, ParticleRange group,
                                 const Warp<Runtime> &warp) {
        const int32_t begin = range.end - range.length;
        PlaceRange<Centre> before = range;
        before.end = smaller(range.end, group.begin);
        before.length = home ? before.end - begin : 0;
        range.length = home ? range.end - larger(begin, group.end) : range.length;
        const bool has_two_parts = before.length > 0 && range.length > 0;
        if (range.length <= 0)
            range = before;
        const auto wanted = warp.ballot(range.length > 0);
        const int number = warp.rank_among(wanted);
        const bool fits = number < capacity;
        const int whole = smaller(warp.popcount(wanted), capacity);
        const int count = whole + (warp.any(fits && has_two_parts) ? 1 : 0);

        warp.sync();
        if (fits && range.length > 0)
            ranges[number] = range;
        if (fits && has_two_parts)
            ranges[whole] = before;
        if (warp.lane == 0)
            ranges[count] = {{}, 0, INT32_MAX, {}};
        warp.sync();
        const auto left_out = warp.ballot(!fits && range.length > 0);
        return {count, left_out != 0 ? lowest_bit(left_out) : warp.size};
    }

    NBOR_KERNEL_CODE Shift image_of(int range) const {
        return range == range_of_members ? Shift{} : ranges[range].image;
    }
};

// Leads one lane through a table. It visits every width-th place, starting at the lane's number.
template <int width>
struct RangeCursor {
    int32_t past_end; // This counts places from the range's end, and is negative inside the range.
    int range = -1;

    NBOR_KERNEL_CODE explicit RangeCursor(int lane) : past_end(lane - width) {}

    template <class Table>
    NBOR_KERNEL_CODE void advance(const Table &table) {
        for (past_end += width; past_end >= 0;)
            past_end -= table.ranges[++range].length;
    }
};

} // namespace nbor::gpu
