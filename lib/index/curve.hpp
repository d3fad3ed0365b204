// Defines the Morton curve, and cuts it into groups.
#pragma once

#include "lib/geometry/keys.hpp"
#include "lib/geometry/vectors.hpp"

namespace nbor {

// Moves the low 21 bits to every third bit.
NBOR_INLINE uint64_t spread_bits(uint64_t bits) {
    bits &= 0x1FFFFF;
    bits = (bits | bits << 32) & 0x1F00000000FFFF;
    bits = (bits | bits << 16) & 0x1F0000FF0000FF;
    bits = (bits | bits << 8) & 0x100F00F00F00F00F;
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
    return (bits | bits << 2) & 0x1249249249249249;
}

NBOR_INLINE uint64_t interleave(uint64_t x, uint64_t y, uint64_t z) {
    return spread_bits(x) | spread_bits(y) << 1 | spread_bits(z) << 2;
}

inline constexpr int levels_per_word = 21;

// Returns a cell's Morton key of `levels` octal digits, or only its last 21 digits if it has more.
NBOR_INLINE uint64_t short_curve_key(Vec3 cell, int levels) {
    const int dropped = max_tree_levels - levels;
    return interleave(whole_bits(cell.x) >> dropped, whole_bits(cell.y) >> dropped,
                      whole_bits(cell.z) >> dropped);
}

NBOR_INLINE CellKey curve_key(Vec3 cell, int levels) {
    const CellKey low = short_curve_key(cell, levels);
    if (levels <= levels_per_word)
        return low;
    return CellKey{short_curve_key(cell, levels - levels_per_word)} << 3 * levels_per_word | low;
}

// Halving the keys' range bit by bit gives a binary tree, whose largest nodes of at most `size`
// particles are the groups. Groups are compact and about two thirds full whatever the leaves hold,
// and any thread can find them from the heights nearby.
struct Splits {
    static constexpr uint8_t barrier = 255; // This height lies between roots and at both ends.

    uint8_t *heights; // Each place parts from the one before it at this height in that tree.

    // Equal keys are halved by `in_root`, the place's distance from the start of its root.
    NBOR_INLINE static uint8_t height(CellKey before, CellKey key, int64_t in_root) {
        if (in_root == 0)
            return barrier;
        return static_cast<uint8_t>(before != key ? 32 + highest_key_bit(before ^ key)
                                                  : lowest_bit(static_cast<uint64_t>(in_root)));
    }

    NBOR_INLINE int32_t group_end(int32_t begin, int32_t size) const {
        return highest(begin + 1, size, heights[begin]);
    }

    // Returns the start of a group, less than `size` places on. `limit` must be at a barrier.
    NBOR_INLINE int32_t group_near(int64_t place, int32_t size, int64_t limit) const {
        return place < limit ? highest(static_cast<int32_t>(place), size, barrier)
                             : static_cast<int32_t>(limit);
    }

  private:
    NBOR_INLINE int32_t highest(int32_t first, int32_t count, int enough) const {
        int32_t best = 0; // This packs a height above its distance from `first`.
        for (int32_t k = 0; k < count; k++) {
            const int32_t own = heights[first + k];
            if (own >= enough)
                return first + k;
            best = larger(best, own << 16 | k);
        }
        return first + (best & 0xFFFF);
    }
};

} // namespace nbor
