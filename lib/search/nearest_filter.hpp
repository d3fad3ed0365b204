// Tells the walk for one row's nearest neighbors which nodes and images cannot hold any of them.
#pragma once

#include "lib/index/tree_walk.hpp"
#include "lib/ingest/frame.hpp"

namespace nbor {

// Returns how far along each of the lattice's axes an image can lie and still be among a row's k
// nearest. Beyond that, k images of the same source are nearer, also after the formula's rounding,
// and no filter removes them without the far one. This is what bounds the search from far outside
// a slab, and that of a row which filters leave short.
NBOR_HD inline Vec3 nearest_window(const Frame &frame, int32_t k) {
    const Domain &domain = frame.domain;
    // Two images of one source share x[j] - x[i], so only the later roundings can reorder them.
    const double error =
        0x1p-51 * (dot(domain.shift_bound, row_lengths(frame.cell)) + domain.radius);
    const Vec3 holding = 1.01 * distances_holding(domain.lattice, k + most_filtered_images);
    const double farthest =
        domain.lattice.rank < 3 ? domain.radius : smaller(domain.radius, 2 * holding.z + 4 * error);
    Vec3 window{smaller(holding.x, smaller(holding.y, holding.z)), smaller(holding.y, holding.z),
                holding.z};
    for (int axis = 0; axis < 3; axis++)
        window[axis] = sqrt(squared(window[axis]) + 4 * farthest * error);
    return window;
}

struct NearestFilter {
    OwnBody own_body{};
    const double *type_cutoffs = nullptr; // This is the row's own line of the table.
    KindRange partners{};
    Vec3 window{}; // The window is in ticks.

    NBOR_INLINE bool is_active() const { return own_body.is_active() || type_cutoffs; }

    NBOR_INLINE bool admits(const TreeNodes &nodes, int64_t node) const {
        if (own_body.is_active() && !own_body.admits(nodes, node))
            return false;
        if (!type_cutoffs)
            return true;
        const KindRange held = nodes.kinds[node];
        return held.overlaps(partners) && (held.low != held.high || held.low < first_lone_kind ||
                                           type_cutoffs[held.low - first_lone_kind] > 0);
    }
};

} // namespace nbor
