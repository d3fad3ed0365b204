#include "tile_rows.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace nbor_lammps {
namespace {

// Calls visit(i, the tile's entry, the bits of its columns) for each tile of each owned atom.
template <class Visit>
void each_row_of_tile(const nbor_tiles &tiles, int owned, const Visit &visit) {
    const uint32_t one_row = (1U << tiles.tile_columns) - 1;
    for (int place = 0; place < owned; place++) {
        const int cluster = place / tiles.tile_rows;
        const int first_bit = place % tiles.tile_rows * tiles.tile_columns;
        const int64_t first = tiles.offsets[cluster], end = first + tiles.counts[cluster];
        for (int64_t slot = first; slot < end; slot++)
            visit(tiles.order[place], tiles.neighbors[slot],
                  tiles.masks[slot] >> first_bit & one_row);
    }
}

} // namespace

void expand_into_rows(const nbor_tiles &tiles, int owned, NeighList &list,
                      std::vector<int> &entries) {
    list.grow(owned, static_cast<int>(tiles.particles));
    list.inum = owned;
    std::iota(list.ilist, list.ilist + owned, 0);
    std::fill_n(list.numneigh, owned, 0);
    each_row_of_tile(tiles, owned, [&](int i, int, uint32_t columns) {
        list.numneigh[i] += std::popcount(columns);
    });
    entries.resize(
        std::reduce(list.numneigh, list.numneigh + owned, size_t{0}, std::plus<size_t>{}));
    int *next = entries.data();
    for (int i = 0; i < owned; i++)
        list.firstneigh[i] = std::exchange(next, next + list.numneigh[i]);

    std::fill_n(list.numneigh, owned, 0);
    each_row_of_tile(tiles, owned, [&](int i, int entry, uint32_t columns) {
        const int cluster = NBOR_ENTRY_INDEX(entry);
        const int32_t *atoms = tiles.order + int64_t{cluster} * tiles.tile_columns;
        int *row = list.firstneigh[i] + list.numneigh[i];
        list.numneigh[i] += std::popcount(columns);
        for (; columns != 0; columns &= columns - 1)
            *row++ = atoms[std::countr_zero(columns)] | (entry - cluster);
    });
}

} // namespace nbor_lammps
