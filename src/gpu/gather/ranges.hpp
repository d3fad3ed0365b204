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

template <class Centre, int width>
struct RangeTable {
    // One for each lane, and one more because the group cuts its own range in two.
    static constexpr int capacity = width + 1;
    // Stands for the range of a member that is its own group's candidate.
    static constexpr int members = 255;
    static constexpr uint32_t past_all_slots = 1U << 31;

    SlotRange<Centre> ranges[capacity + 1];

    // Takes a range from each lane. Those that are `home` lie in the group's own image and lose its
    // slots, since the members are staged before any range is read.
    template <class Runtime>
    NBOR_KERNEL_CODE void fill(SlotRange<Centre> range, bool home, ParticleRange group,
                               const Warp<Runtime> &warp) {
        SlotRange<Centre> before = range;
        before.end = home ? smaller<uint32_t>(range.end, group.begin) : 0;
        range.begin = home ? larger<uint32_t>(range.begin, group.end) : range.begin;
        const bool is_cut = before.begin < before.end && range.begin < range.end;
        if (range.begin >= range.end)
            range = before;
        const auto filled = warp.ballot(range.begin < range.end);
        const int count = warp.popcount(filled);
        const int cuts = warp.any(is_cut) ? 1 : 0;

        warp.sync();
        if (range.begin < range.end)
            ranges[warp.rank_among(filled)] = range;
        if (is_cut)
            ranges[count] = before;
        if (warp.lane == 0)
            ranges[count + cuts] = {{}, {}, past_all_slots, UINT32_MAX};
        warp.sync();
    }

    NBOR_KERNEL_CODE Shift image_of(int range) const {
        return range == members ? Shift{} : ranges[range].image;
    }
};

// One lane's place in a table. It visits every width-th slot, starting at its own number.
template <class Centre, int width>
struct RangeCursor {
    using Table = RangeTable<Centre, width>;

    uint32_t slot;
    uint32_t end = 0;
    int range = -1;

    NBOR_KERNEL_CODE explicit RangeCursor(int lane) : slot(lane - width) {}

    // Returns false past the last range.
    NBOR_KERNEL_CODE bool advance(const Table &table) {
        for (slot += width; slot >= end;) {
            const SlotRange<Centre> &next = table.ranges[++range];
            slot += next.begin - end;
            end = next.end;
        }
        return slot < Table::past_all_slots;
    }
};

} // namespace nbor::gpu
