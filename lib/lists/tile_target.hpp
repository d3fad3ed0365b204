// Says where tiles go. They are placed as the entries of a list whose rows are clusters.
#pragma once

#include "lib/lists/row_target.hpp"
#include "lib/lists/tile_order.hpp"

namespace nbor {

struct TileTarget : RowTarget {
    TileOrder tiles;

    NBOR_INLINE void store_shift(int32_t cluster, int64_t slot, Shift shift) const {
        // A fault names a particle, not a cluster.
        list.set_shift(slot, shift, tiles.order[cluster << tiles.shape.row_bits] - list.index_base,
                       *faults);
    }
};

} // namespace nbor
