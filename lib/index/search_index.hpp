// A search reads the index, which is cells or a tree, through this view.
#pragma once

#include "lib/index/cell_index.hpp"
#include "lib/index/tree_index.hpp"

namespace nbor {

struct SearchIndex {
    int32_t method;
    CellIndex row_cells, cells; // The two differ only with two point sets.
    TreeIndex tree;
    bool is_kept; // The sources are in the places that they had in the last search.

    const SortedParticles &rows() const {
        return method == NBOR_TREE ? static_cast<const SortedParticles &>(tree.rows) : row_cells;
    }
    const SortedParticles &sources() const {
        return method == NBOR_TREE ? static_cast<const SortedParticles &>(tree.sources) : cells;
    }
};

} // namespace nbor
