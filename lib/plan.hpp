// From the particles' bounds to the limits, the grid and the expected size of the list.
// It runs where the positions are, and depends on the present input alone.
#pragma once

#include "lib/cost_model.hpp"
#include "lib/grid.hpp"
#include "lib/lattice.hpp"

namespace nbor {

// The region to cover, in the lattice's frame and the caller's unit of length.
struct Domain {
    Lattice lattice;
    Vec3 origin;      // the particles' lower corner, in the caller's coordinates
    Vec3 corner;      // of the brick, from the origin
    Vec3 extent;      // of the brick
    Shift wraps;      // nonzero where some pair may need an image
    Vec3 shift_bound; // of |S|, per row of the caller's cell
    double radius;    // the largest r
    double magnitude; // bounds |x[i]| + |x[j]| + sum |Sk| |row k|

    // Covers the defining formula's rounding and the grid's own: under 64 operations on values no
    // larger than the magnitude.
    NBOR_HD double rounding_error() const { return 0x1p-47 * magnitude; }
};

// Needs domain.lattice and domain.radius. `cancelled` is any length that cancels out of r.
NBOR_HD inline Fault measure_domain(Vec3 low, Vec3 high, const Mat3 &cell, double cancelled,
                                    Domain &domain) {
    const double r = domain.radius;
    const Vec3 farthest = upper_corner(absolute(low), absolute(high));
    if (largest_component(farthest) > max_magnitude_over_radius * r)
        return {FaultKind::too_far, 0, 2 * (largest_component(farthest) / r)};

    const Lattice &lattice = domain.lattice;
    const Vec3 size = high - low;
    domain.origin = low;
    domain.shift_bound = {};
    Vec3 spill{}; // how far the images along later axes move a point along this one
    Vec3 wraps{};
    for (int k = 2; k >= 0; k--) {
        const Vec3 axis = lattice.axes[k];
        const double span = dot(size, absolute(axis));
        const Vec3 period = project(lattice.rows[k], lattice.axes);
        // Inside the limits, rounding errors stay below r / 128.
        const double images =
            k < lattice.rank ? floor((span + spill[k] + r * (1 + 0x1p-6)) / period[k]) : 0;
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

// A number of images that surely lie within `radius` of a point, the point itself included.
NBOR_HD inline double fewest_own_images(const Lattice &lattice, double radius) {
    double images = 1;
    for (int k = 0; k < lattice.rank; k++)
        images *= 2 * floor(0.99 * radius / (lattice.rank * length(lattice.rows[k]))) + 1;
    return images;
}

// A number of images of any point that surely lie within r of any other.
NBOR_HD inline double fewest_images(const Domain &domain) {
    if (!(domain.wraps.a && domain.wraps.b && domain.wraps.c))
        return 0;
    const Vec3 brick = 1 / domain.radius * domain.extent;
    const double covered = larger(0.99 - length(brick) / 2, 0.0);
    return floor(4.18 * covered * covered * covered / (brick.x * brick.y * brick.z));
}

// Cells at least `width` wide, or a whole axis. `span` bounds the coordinate differences that the
// search will form.
NBOR_HD inline Grid make_grid(const Domain &domain, Vec3 width, double span, int32_t sets) {
    // Differences must fit 32 bits, and coordinates must stay whole numbers in a double.
    const double ticks = smaller(0x1p30 / span, 0x1p50 / (largest_component(domain.extent) + span));
    const Lattice &lattice = domain.lattice;
    Grid grid{};
    grid.origin = domain.origin;
    grid.corner = ticks * domain.corner;
    for (int k = 0; k < 3; k++) {
        grid.to_ticks[k] = ticks * lattice.axes[k];
        grid.cells[k] = clamped(floor(domain.extent[k] / width[k]), 1.0, 0x1p41);
        grid.inverse_cells[k] = 1 / grid.cells[k];
        grid.width[k] = ticks * domain.extent[k] / grid.cells[k];
        grid.inverse_width[k] = 1 / grid.width[k];
        if (!domain.wraps[k])
            continue;
        for (int axis = 0; axis <= k; axis++)
            grid.periods[k][axis] = ticks * dot(lattice.rows[k], lattice.axes[axis]);
        grid.inverse_period[k] = 1 / grid.periods[k][k];
        grid.in_cell_rows[k] = lattice.in_cell_rows[k];
    }
    grid.ticks_per_length = ticks;
    grid.radius = ticks * domain.radius;
    // Both points and the image's offset are rounded to ticks, on three axes.
    grid.slack = ticks * domain.rounding_error() + 0x1p-48 * grid.radius + 4;
    grid.reach = grid.radius + grid.slack;
    grid.sets = sets;
    return grid;
}

// The longest table of cell starts: memory must not follow the volume.
NBOR_HD inline int64_t dense_cell_limit(int64_t particles) {
    return smaller<int64_t>(4 * particles + 1024, max_particles - 1);
}

struct PlanRequest {
    SearchCosts costs;
    double cell_size; // wishes, or 0
    int32_t group_size;
    int32_t particles;
    int32_t rows;
    int32_t sets;
    bool half_stencil;
    bool half_list;
};

struct Plan {
    Grid grid;
    int32_t group_size;
    double group_cells; // a group spans at most this many cells along x
    double expected_entries;
    Workload workload; // the key under which `tuning` is cached
    Tuning tuning;
};

// Of a sample of the particles, the pairs that share a cube of side r, 8 r, 64 r and so on.
struct ClosePairs {
    static constexpr int most_levels = 14;
    static constexpr double growth = 8;

    int64_t pairs[most_levels] = {};

    NBOR_HD void merge(const ClosePairs &other) {
        for (int level = 0; level < most_levels; level++)
            pairs[level] += other.pairs[level];
    }

    NBOR_HD static double cube_volume(const Vec3 &thickness, double side) {
        const Vec3 cube = lower_corner(thickness, {side, side, side});
        return cube.x * cube.y * cube.z;
    }

    // Larger cubes are of no use once even the mean density fills them.
    NBOR_HD static int levels_for(const Vec3 &thickness, double particles) {
        const double per_particle = cube_volume(thickness, INFINITY) / particles;
        int levels = 1;
        for (double side = growth;
             levels < most_levels && cube_volume(thickness, side) < 16 * per_particle; levels++)
            side *= growth;
        return levels;
    }
};

// The density where the particles are, which for a droplet in vacuum is far above the mean. It
// comes from the smallest cubes that hold enough pairs to tell.
NBOR_HD inline double local_density(const Vec3 &thickness, double particles, double samples,
                                    const ClosePairs &close) {
    const double mean = particles / (thickness.x * thickness.y * thickness.z);
    double side = 1;
    for (const int64_t count : close.pairs) {
        const auto pairs = static_cast<double>(count);
        if (pairs >= 8) {
            const double sampled = 2 * (pairs - sqrt(pairs)) * particles / squared(samples) /
                                   ClosePairs::cube_volume(thickness, side);
            return sampled > 1.5 * mean ? sampled : mean;
        }
        side *= ClosePairs::growth;
    }
    return mean;
}

// In units of r. Longer cells or groups would make a tick, and so the slack, a large part of r.
inline constexpr double longest_side = 0x1p18;

NBOR_HD inline void make_plan(const Domain &domain, const PlanRequest &request, double samples,
                              const ClosePairs &close, Plan &plan) {
    const double r = domain.radius;
    const Vec3 thickness = 1 / r * domain.extent;
    const double particles = larger(request.particles, 1);
    const double density = local_density(thickness, particles, samples, close);

    const Workload workload{
        coarsened(density),
        {coarsened(thickness.x), coarsened(thickness.y), coarsened(thickness.z)},
        domain.wraps,
        request.half_stencil,
        request.cell_size > 0 ? clamped(request.cell_size / r, 0x1p-4, 0x1p42) : 0.0,
        request.group_size,
        clamped(request.rows / request.costs.fewest_groups / 4 * 4, 4, max_group_size),
        request.costs};
    if (!(workload == plan.workload)) {
        plan.workload = workload;
        plan.tuning = choose_tuning(workload);
    }
    plan.group_size = plan.tuning.group_size;

    // A little over, so that a pencil that is meant to be r wide still is with the slack added.
    const double pencil = smaller(plan.tuning.pencil_width, longest_side) * 1.0001;
    Vec3 cells{0, larger(floor(thickness.y / pencil), 1.0),
               larger(floor(thickness.z / pencil), 1.0)};
    Vec3 width{0, thickness.y / cells.y, thickness.z / cells.z};
    const double per_length = workload.density * width.y * width.z;
    // Thin cells of about two particles trim ranges closely. Up to eight are better than none.
    width.x = clamped(2 / per_length, 0x1p-5, larger(pencil, 1.0));
    const double fitting = request.sets * thickness.x * cells.y * cells.z /
                           static_cast<double>(dense_cell_limit(request.particles) - 1);
    if (fitting > width.x && fitting * per_length <= 8)
        width.x = smaller(fitting, longest_side);
    width.x = smaller(width.x, thickness.x);

    // A group ends at a gap of twice its expected length, or its box would hold mostly vacuum.
    const double group_length =
        smaller(2 * plan.group_size / per_length, smaller(thickness.x, longest_side));
    plan.group_cells = ceil(group_length / width.x) + 1;
    const double span = 2 * (plan.group_cells + 1) * width.x + 2 * larger(width.y, width.z) + 2;
    plan.grid = make_grid(domain, r * Vec3{width.x, pencil, pencil}, r * span, request.sets);

    double per_row = 4.19 * density;
    if (is_zero(domain.wraps))
        per_row = smaller(per_row, particles);
    plan.expected_entries = request.rows * per_row * (request.half_list ? 0.5 : 1.0);
}

} // namespace nbor
