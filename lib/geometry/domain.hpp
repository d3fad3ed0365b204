// Checks the particles' bounds against the limits, and makes a grid that covers them.
#pragma once

#include "lib/geometry/grid.hpp"
#include "lib/geometry/lattice.hpp"

namespace nbor {

// Bounds the rounding of the defining formula and of the grid. Together they take under 64
// operations, on values no larger than the magnitude.
NBOR_INLINE double rounding_error_at(double magnitude) {
    return 0x1p-47 * magnitude;
}

// The Domain is the region to cover, in the lattice's axes and the caller's unit of length. That
// region is a rectangular box, called the brick. It is one period long on each axis that wraps.
struct Domain {
    Lattice lattice;
    Vec3 origin; // This is the particles' lower corner, in the caller's coordinates.
    Vec3 corner; // The brick's lower corner is this far from the origin.
    Vec3 extent; // These are the brick's side lengths.
    Shift wraps; // An axis wraps, and is nonzero here, if some pair may need an image along it.
    Vec3 shift_bound; // This bounds the shift |S| along each row of the caller's cell.
    double radius;    // This is the largest r, the cutoff plus the skin, of any pair.
    double magnitude; // This bounds |x[i]| + |x[j]| + sum |Sk| |row k|.

    NBOR_HD double rounding_error() const { return rounding_error_at(magnitude); }

    // Returns the brick's lower corner in the caller's coordinates.
    NBOR_HD Vec3 brick_corner() const { return origin + combine(corner, lattice.axes); }

    NBOR_HD Vec3 thickness() const { return 1 / radius * extent; }
};

// Fills the domain, whose lattice and radius must be set. `cancelled` is any length that cancels
// out of r. With `lasting`, the brick also serves later query points, because images then never
// move a point along an axis that does not wrap.
NBOR_HD inline Fault measure_domain(const Box &box, const Mat3 &cell, double cancelled,
                                    bool lasting, Domain &domain) {
    const Vec3 low = box.low;
    const Vec3 high = box.high;
    const double r = domain.radius;
    const Vec3 farthest = upper_corner(absolute(low), absolute(high));
    if (largest_component(farthest) > max_magnitude_over_radius * r)
        return {FaultKind::too_far, 0, 2 * (largest_component(farthest) / r)};

    const Lattice &lattice = domain.lattice;
    const Vec3 size = high - low;
    domain.origin = low;
    domain.shift_bound = {};
    Vec3 spill{}; // Images along the later axes move a point this far along each axis.
    Vec3 wraps{};
    NBOR_UNROLLED
    for (int k = 2; k >= 0; k--) {
        const Vec3 axis = lattice.axes[k];
        const double span = dot(size, absolute(axis));
        const Vec3 period = project(lattice.rows[k], lattice.axes);
        // Inside the limits, rounding errors stay below r / 128.
        const double fewest = lasting && spill[k] > 0 ? 1 : 0;
        const double images =
            k < lattice.rank
                ? larger(floor((span + spill[k] + r * (1 + 0x1p-6)) / period[k]), fewest)
                : 0;
        domain.corner[k] = dot(size, lower_corner(axis, {}));
        if (images > 0) {
            wraps[k] = 1;
            domain.extent[k] = period[k];
            spill = spill + images * absolute(period);
            domain.shift_bound = domain.shift_bound + images * absolute(lattice.in_cell_rows[k]);
        } else {
            domain.corner[k] -= spill[k];
            domain.extent[k] = larger(span + 2 * spill[k], r);
        }
    }
    domain.wraps = to_shift(wraps);
    for (int row = 0; row < 3; row++)
        if (!(domain.shift_bound[row] <= max_shift))
            return {FaultKind::shift_too_large, row, domain.shift_bound[row]};

    domain.magnitude =
        2 * length(farthest) + dot(domain.shift_bound, row_lengths(cell)) + cancelled;
    if (domain.magnitude > max_magnitude_over_radius * r)
        return {FaultKind::too_far, 0, domain.magnitude / r};
    return {};
}

// Returns a lower bound on a point's own images within `radius` of it, the point itself included.
NBOR_HD inline double fewest_own_images(const Lattice &lattice, double radius) {
    if (lattice.shortest_squared > squared(radius))
        return 1;
    double images = 1;
    for (int k = 0; k < lattice.rank; k++)
        images *= 2 * floor(0.99 * radius / (lattice.rank * length(lattice.rows[k]))) + 1;
    return images;
}

// Returns a lower bound on the images of any point that lie within `radius` of any other point,
// which is at most `across` away along the open axes.
NBOR_HD inline double fewest_images(const Domain &domain, double radius, double across) {
    const int32_t rank = domain.lattice.rank;
    Vec3 brick{};
    double volume = 1;
    for (int k = 0; k < rank; k++) {
        if (!domain.wraps[k] || domain.extent[k] > 2 * radius)
            return 0;
        brick[k] = domain.extent[k] / radius;
        volume *= brick[k];
    }
    const double left2 = squared(0.99) - (rank < 3 ? squared(across / radius) : 0);
    const double covered = sqrt(larger(left2, 0.0)) - length(brick) / 2;
    if (covered <= 0)
        return 0;
    const double ball = rank == 3   ? 4.18 * covered * covered * covered
                        : rank == 2 ? 3.14 * covered * covered
                        : rank == 1 ? 2 * covered
                                    : 1;
    return floor(ball / volume);
}

// Returns a radius within which each point in the box finds every other, and so many of its images.
NBOR_HD inline double radius_holding(int32_t images, const Box &box, const Lattice &lattice) {
    const double beyond = images > 0 && lattice.rank > 0
                              ? smaller(distances_holding(lattice, images).z,
                                        (images / 2.0 + 1) * sqrt(lattice.shortest_squared))
                              : 0;
    const double farthest = largest_component(upper_corner(absolute(box.low), absolute(box.high)));
    const double r = 1.001 * (length(box.high - box.low) + beyond);
    return larger(larger(r, 0x1p-30 * farthest), 1e-90);
}

NBOR_HD inline void set_radius(Tiling &tiling, int32_t method, double radius,
                               double rounding_error) {
    const double error = tiling.ticks_per_length * rounding_error;
    tiling.radius = tiling.ticks_per_length * radius;
    // Cells round both points and the image's offset to ticks, on three axes. A tree rounds each
    // point to two floats.
    tiling.slack = method == NBOR_CELLS ? error + 0x1p-48 * tiling.radius + 4
                                        : 16 * error + 0x1p-40 * tiling.radius;
}

NBOR_HD inline Tiling make_tiling(const Domain &domain, int32_t method, double ticks,
                                  int32_t sets) {
    const Lattice &lattice = domain.lattice;
    Tiling tiling{};
    Mat3 periods{};
    NBOR_UNROLLED
    for (int k = 0; k < 3; k++) {
        tiling.period_shifts[k] = to_shift(lattice.in_cell_rows[k]);
        if (!domain.wraps[k])
            continue;
        periods[k] = ticks * project(lattice.rows[k], lattice.axes);
        tiling.inverse_period[k] = 1 / periods[k][k];
    }
    tiling.periods = {{periods.a.x}, {periods.b.x, periods.b.y}, periods.c};
    tiling.ticks_per_length = ticks;
    tiling.sets = sets;
    set_radius(tiling, method, domain.radius, domain.rounding_error());
    return tiling;
}

NBOR_HD inline void set_tiling(Grid &grid, const Tiling &tiling) {
    static_cast<Tiling &>(grid) = tiling;
    grid.reach = tiling.radius + tiling.slack;
}

// Makes a grid whose cells are at least `width` wide, or cover a whole axis. `span` bounds the
// coordinate differences that the search will form.
NBOR_HD inline Grid make_grid(const Domain &domain, Vec3 width, double span, int32_t sets) {
    // Differences must fit 32 bits, and coordinates must stay whole numbers in a double.
    const double ticks = smaller(0x1p30 / span, 0x1p50 / (largest_component(domain.extent) + span));
    Grid grid{};
    set_tiling(grid, make_tiling(domain, NBOR_CELLS, ticks, sets));
    grid.orient(domain.origin, domain.lattice.axes);
    grid.corner = ticks * domain.corner;
    NBOR_UNROLLED
    for (int k = 0; k < 3; k++) {
        grid.cells[k] = clamped(floor(domain.extent[k] / width[k]), 1.0, most_cells_per_axis);
        grid.inverse_cells[k] = 1 / grid.cells[k];
        grid.width[k] = ticks * domain.extent[k] / grid.cells[k];
        grid.inverse_width[k] = 1 / grid.width[k];
    }
    grid.dense_cells = static_cast<int32_t>(smaller<double>(grid.cell_count(), INT32_MAX));
    return grid;
}

} // namespace nbor
