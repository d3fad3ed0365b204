// The domain decomposition says which rank owns a position. Axis 0 is cut into slabs, each slab on
// its own into columns, and each column on its own into boxes, so that any distribution of
// particles can be balanced.
#pragma once

#include <algorithm>

#include "grid.hpp"
#include "quantiles.hpp"

namespace nbor::mpi {

using Box = std::array<Span, 3>;

struct Domains {
    CoordinateFrame frame; // It has the cell of the last migration.
    std::shared_ptr<Grid> grid;
    // These are the bounds of the domains along the three lines of ranks through this one. They run
    // from 0 to 1 on a periodic axis, and between the infinities on an open one.
    std::array<std::vector<double>, 3> bounds;

    Span span(int axis, int coordinate) const {
        return {bounds[axis][coordinate], bounds[axis][coordinate + 1]};
    }
    Box own_box() const {
        const Shape &own = grid->coordinates();
        return {span(0, own[0]), span(1, own[1]), span(2, own[2])};
    }
    int owner(int axis, double coordinate) const {
        const auto first_cut = bounds[axis].begin() + 1;
        return static_cast<int>(std::upper_bound(first_cut, bounds[axis].end() - 1, coordinate) -
                                first_cut);
    }
};

// These are the ranks whose boxes, or any image of them, come within `reach` of this rank's box on
// all axes.
struct NeighborDomains {
    Vector reach{};
    std::vector<Box> boxes;
    std::shared_ptr<Neighborhood> neighborhood;

    // This call is collective.
    static NeighborDomains find(World &world, const Domains &domains, const Vector &reach);
};

} // namespace nbor::mpi
