// These keys sort particles by cell, or along a tree's Morton curve.
#pragma once

#include "lib/base/portable.hpp"

namespace nbor {

inline constexpr int max_tree_levels = 41;
inline constexpr double most_cells_per_axis = int64_t{1} << max_tree_levels;

__extension__ using CellKey = unsigned __int128;

// The key must not be 0.
NBOR_INLINE int highest_key_bit(CellKey key) {
    const auto high = static_cast<uint64_t>(key >> 64);
    return high ? 64 + highest_bit(high) : highest_bit(static_cast<uint64_t>(key));
}

struct Keys {
    uint64_t *low = nullptr;
    uint64_t *high = nullptr; // This is null if the keys fit 64 bits.

    NBOR_INLINE CellKey operator[](int64_t place) const {
        return high ? CellKey{high[place]} << 64 | low[place] : low[place];
    }
};

} // namespace nbor
