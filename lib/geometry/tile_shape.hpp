// Defines the shape of a tile, and how the sinks make its mask without moving bits across lanes.
//
// A sink keeps a word for each candidate, with a bit for each row that lists it. Row a of cluster c
// has bit a * columns + c there. So the word's share of that cluster's mask, as column b, is
//
//     ((word >> c) & the bits of a mask's first column) << b
//
// Clusters from the `columns`-th on continue in the same way, one whole tile further up.
#pragma once

#include "lib/base/portable.hpp"
#include "nbor.h"

namespace nbor {

struct TileShape {
    // A block is a run of this many places. It holds whole clusters of every size.
    static constexpr int32_t block_bits = 4;
    static constexpr int32_t block = 1 << block_bits;

    int32_t row_bits = 0, column_bits = 0;

    static bool is_offered(int64_t rows, int64_t columns) {
        return (rows == 2 || rows == 4 || rows == 8) && columns >= 4 &&
               (rows * columns == 16 || rows * columns == 32);
    }

    // The default suits a search with so many lanes.
    static TileShape of(const nbor_options &options, int32_t lanes) {
        if (options.tile_rows == 0)
            return {2, lanes >= 8 ? 3 : 2};
        return {highest_bit(options.tile_rows), highest_bit(options.tile_columns)};
    }

    NBOR_INLINE int32_t rows() const { return 1 << row_bits; }
    NBOR_INLINE int32_t columns() const { return 1 << column_bits; }

    // Clusters and places count from the first one that a word covers.
    NBOR_INLINE int32_t first_bit_of(int32_t cluster) const {
        return (cluster >> column_bits << (column_bits + row_bits)) + (cluster & (columns() - 1));
    }
    NBOR_INLINE int32_t bit_of(int32_t place) const {
        return first_bit_of(place >> row_bits) + ((place & (rows() - 1)) << column_bits);
    }

    bool operator==(const TileShape &) const = default;
};

} // namespace nbor
