// Guesses how far a row must look for its nearest neighbors. The guess changes only the speed.
#pragma once

#include "lib/search/hits.hpp"
#include "lib/search/nearest_filter.hpp"
#include "lib/search/view.hpp"

namespace nbor {

// Returns the gap from the point to the box's nearest image, as if the cell were not skewed.
NBOR_INLINE Vec3 rough_gap(const Box &box, Vec3 point, const Tiling &tiling) {
    const Vec3 offset = point - 0.5 * (box.low + box.high);
    for (int axis = 0; axis < 3; axis++)
        point[axis] -=
            rint(offset[axis] * tiling.inverse_period[axis]) * tiling.periods[axis][axis];
    return box.gap_to(point);
}

// Guesses from the smallest node near the point that has over k particles. The result leaves out
// the squared gap `gap2` to the root.
NBOR_INLINE double guess_from_nodes(const TreeNodes &nodes, int32_t node,
                                    const NearestFilter &filter, int32_t k, Vec3 point,
                                    double gap2) {
    for (int32_t parent = -1; parent != node;) {
        parent = node;
        double least = INFINITY;
        const int32_t first = nodes.first_children[parent];
        for (int32_t child = first; child < first + nodes.child_counts[parent]; child++) {
            const double distance2 = filter.is_active() && !filter.admits(nodes, child)
                                         ? INFINITY
                                         : length_squared(nodes.box(child).gap_to(point));
            node = distance2 < least ? child : node;
            least = smaller(least, distance2);
        }
        node = nodes.ends[node] - nodes.begins[node] > k ? node : parent;
    }
    const Box box = nodes.box(node);
    return sqrt(larger(length_squared(box.gap_to(point)) - gap2, 0.0)) +
           0.25 * length(box.high - box.low);
}

struct Farthest {
    double d2;

    NBOR_INLINE void merge(const Farthest &other) { d2 = larger(d2, other.d2); }
};

// Returns how far particle i is from the k entries of another row, whose wraps are `rewrapped` less
// than its own. Deep inside a body, that is a far closer bound than the other row's distance plus
// the step between the two, which would take in a whole shell.
template <LaneTeam Team>
NBOR_INLINE double reach_of_entries(const SearchView &view, int32_t i, const Found *found,
                                    Shift rewrapped, const Team &team) {
    const Mat3 &cell = view.frame_of(i).cell;
    Farthest farthest{};
    for (int32_t k = team.lane; k < view.rule.nearest; k += Team::size)
        farthest.merge(
            {length_squared(displacement(view.positions[i], view.sources.positions[found[k].j],
                                         found[k].shift + rewrapped, cell))});
    return sqrt(team.merged(farthest).d2);
}

} // namespace nbor
