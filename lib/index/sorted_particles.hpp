// Cells and trees both keep the particles in a sorted order. A place is a position in that order,
// as in nbor_cells.places. A slot is always a position in a list.
#pragma once

#include "lib/ingest/frame.hpp"

namespace nbor {

struct SortedParticles {
    int32_t count = 0;
    int32_t *order = nullptr; // This gives the particle at each place.
    // A particle's wraps are the multiples of the caller's cell rows that were subtracted to bring
    // it into the brick. Cells on the host store them only if shifts are wanted.
    Shift *wraps = nullptr;

    NBOR_INLINE Shift wraps_of(int32_t particle, const Frame &frame, const Vec3 *positions) const {
        if (wraps)
            return wraps[particle];
        const Grid &grid = SoleFrame::of(frame).grid;
        return grid.shift_of(grid.locate(positions[particle]).wraps);
    }
};

// Leaves room for a whole vector to be loaded at the last place.
inline int64_t padded(int64_t particles) {
    return round_up(particles + 16, 64);
}

} // namespace nbor
