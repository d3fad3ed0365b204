// Says which pairs within the cutoff are listed: it adds half lists, self pairs and exclusions.
#pragma once

#include "lib/rule/cutoff.hpp"

namespace nbor {

struct Rule : Cutoff {
    int32_t pairs = NBOR_FULL;
    int32_t nearest = 0;
    Shift exclusion_actions{};
    uint32_t moved_bit = 0; // This bit flags an entry until it has been moved to its row's end.
    bool self_pairs = false;
    bool two_sets = false; // The rows belong to one set of points, and the entries name another.

    // Returns the bits that mark the entry of a pair that is excluded at this level.
    NBOR_INLINE uint32_t marks_of_level(int32_t level) const {
        assert(1 <= level && level <= 3 && "exclusions have the levels 1 to 3");
        const int32_t action = exclusion_actions[level - 1];
        return action == NBOR_MARK          ? static_cast<uint32_t>(level) << 30
               : action == NBOR_MOVE_TO_END ? moved_bit
                                            : 0;
    }
};

// Gives tags a strict order. The order is scrambled because tags tend to follow position, and the
// MPI rank with the lower ones would get all the pairs across a boundary.
NBOR_INLINE int64_t tag_precedence(int64_t tag) {
    return static_cast<int64_t>(scrambled(static_cast<uint64_t>(tag)));
}

// Returns whether this MPI rank, and not the owner of ghost j, lists the pair under NBOR_HALF.
NBOR_INLINE bool lists_ghost_pair(int64_t tag_i, int64_t tag_j, Vec3 d, double r) {
    if (tag_i != tag_j)
        return tag_precedence(tag_i) < tag_precedence(tag_j);
    const double tolerance = 1e-4 * r;
    return (fabs(d.z) > tolerance ? d.z : fabs(d.y) > tolerance ? d.y : d.x) > 0;
}

NBOR_INLINE bool comes_first_by_index(int32_t i, int32_t j, Shift shift) {
    return i != j ? i < j : !(shift < Shift{});
}

} // namespace nbor
