// What cells and trees share: the particles in another order. A place is a position in that
// order, as in nbor_cells.places. A slot is always a position in a list.
#pragma once

#include "lib/geometry/grid.hpp"

namespace nbor {

struct SortedParticles {
    int32_t count = 0;
    int32_t *order = nullptr; // place -> particle
    // Per particle, in the caller's rows. Cells on the host keep them only for shifts.
    Shift *wraps = nullptr;

    NBOR_INLINE Shift wraps_of(int32_t particle, const Grid &grid, const Vec3 *positions) const {
        return wraps ? wraps[particle] : grid.shift_of(grid.locate(positions[particle]).wraps);
    }
};

// Leaves room for a whole vector to be loaded at the last place.
inline int64_t padded(int64_t particles) {
    return round_up(particles + 16, 64);
}

} // namespace nbor
