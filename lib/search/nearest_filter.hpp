// Tells the walk for one row's nearest neighbors which nodes and images cannot hold any of them.
#pragma once

#include "lib/index/tree_walk.hpp"

namespace nbor {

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
