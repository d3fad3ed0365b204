// A Frame holds what the stages know of one system: its cell, and how its images tile space. A
// batch, which is many independent systems in one call, has a frame for each, so a frame is small.
// What only some options need is in a Survey, and what only a single system needs in a SoleFrame.
#pragma once

#include "lib/geometry/domain.hpp"
#include "lib/rule/exact_test.hpp"

namespace nbor {

struct ParticleRange {
    int32_t begin, end;

    NBOR_INLINE int32_t count() const { return end - begin; }
};

// Records what the grid was made for, so that later queries can tell whether it still serves.
struct IndexedFor {
    Shift wraps;
    double radius;
    double rounding_error;
};

// Of a source's images, a row can lose its own place and those that tie for an exclusion.
inline constexpr int32_t most_filtered_images = 16;

// Holds what is kept of a system's Domain.
struct Measures {
    Vec3 origin; // A tree's grid has its corner here, in the caller's coordinates.
    double radius, magnitude;
    double inverse_width; // This is that of a tree's smallest cubes.

    NBOR_INLINE double rounding_error() const { return rounding_error_at(magnitude); }
};

struct Frame {
    ParticleRange particles;
    Mat3 cell; // This is the cell of the present call.
    Tiling tiling;
    // A build finds the box, and measuring replaces that. A system with a Survey has its box there.
    union {
        Box box{};
        Measures measures;
    };
    Shift shift_bound;
    uint8_t axis_kinds; // Each axis has two bits.
    bool is_tight;      // Two images of an excluded particle may both be within r.

    // These and the tiling's period_shifts keep the lattice of the cell's periodic rows.
    bool is_left_handed;
    bool has_whole_shifts; // The period_shifts have lost no bits.
    Vec3 first_axes[2];
    double shortest_squared;

    NBOR_INLINE Shift axes() const {
        return {axis_kinds & 3, axis_kinds >> 2 & 3, axis_kinds >> 4};
    }
    NBOR_INLINE void set_axes(Shift kinds) {
        axis_kinds = static_cast<uint8_t>(kinds.a | kinds.b << 2 | kinds.c << 4);
    }
    NBOR_INLINE Shift periodic_axes() const {
        const Shift kinds = axes();
        return {kinds.a == NBOR_PERIODIC, kinds.b == NBOR_PERIODIC, kinds.c == NBOR_PERIODIC};
    }

    NBOR_INLINE int32_t rank() const {
        const Shift periodic = periodic_axes();
        return periodic.a + periodic.b + periodic.c;
    }

    NBOR_INLINE void set_lattice(const Lattice &lattice) {
        const Mat3 &counts = lattice.in_cell_rows;
        tiling.period_shifts[0] = to_shift(counts.a);
        tiling.period_shifts[1] = to_shift(counts.b);
        tiling.period_shifts[2] = to_shift(counts.c);
        has_whole_shifts = largest_component(absolute(counts.a) + absolute(counts.b) +
                                             absolute(counts.c)) <= INT32_MAX;
        is_left_handed = dot(cross(lattice.axes.a, lattice.axes.b), lattice.axes.c) < 0;
        first_axes[0] = lattice.axes.a;
        first_axes[1] = lattice.axes.b;
        shortest_squared = lattice.shortest_squared;
    }

    NBOR_INLINE Mat3 lattice_axes() const {
        const Vec3 last = cross(first_axes[0], first_axes[1]);
        return {first_axes[0], first_axes[1], is_left_handed ? Vec3{} - last : last};
    }

    NBOR_INLINE Lattice lattice() const {
        if (!has_whole_shifts) {
            Lattice reduced;
            reduce_lattice(cell, periodic_axes(), reduced);
            return Lattice{reduced}; // The copy lets a GPU keep the usual result in registers.
        }
        const Shift *shifts = tiling.period_shifts;
        const Mat3 counts{to_vector(shifts[0]), to_vector(shifts[1]), to_vector(shifts[2])};
        const Mat3 rows{combine(counts.a, cell), combine(counts.b, cell), combine(counts.c, cell)};
        return {{rows, shortest_squared}, rank(), counts, lattice_axes()};
    }

    // A tree's grid is one cube around the brick, halved max_tree_levels times.
    NBOR_INLINE void set_tree_grid(const Domain &domain, int32_t sets) {
        set_lattice(domain.lattice);
        tiling = make_tiling(domain, NBOR_TREE, 1 / domain.radius, sets);
        measures.origin = domain.brick_corner();
        measures.inverse_width =
            most_cells_per_axis / (tiling.ticks_per_length * largest_component(domain.extent));
    }

    // The result serves only to locate points.
    NBOR_INLINE Grid tree_grid() const {
        Grid grid{};
        set_tiling(grid, tiling);
        grid.orient(measures.origin, lattice_axes());
        grid.cells = most_cells_per_axis * Vec3{1, 1, 1};
        grid.inverse_width = measures.inverse_width * Vec3{1, 1, 1};
        return grid;
    }
    NBOR_INLINE bool may_meet_own_image() const {
        return shortest_squared <= squared(1.02 * measures.radius);
    }
};

// A batch has these only for a second set of points, or for nearest neighbors or exclusions with
// axes that are not open. A single system always has one.
struct Survey {
    ParticleRange sources;
    Box source_box;
    Box point_box; // This bounds a second set of points.
    IndexedFor indexed;
    NearestImages images;
    Vec3 window; // No row's nearest neighbors are further along the lattice's axes.

    NBOR_INLINE Box &box_of(bool two_sets) { return two_sets ? point_box : source_box; }
};

// Only a single system can use cells.
struct SoleFrame : Frame {
    Survey survey;
    Domain domain;
    Grid grid;

    NBOR_INLINE void set_cells(const Grid &cells) {
        grid = cells;
        tiling = cells;
    }

    // The frame must not be one of a batch.
    NBOR_INLINE static SoleFrame &of(Frame &frame) { return static_cast<SoleFrame &>(frame); }
    NBOR_INLINE static const SoleFrame &of(const Frame &frame) {
        return static_cast<const SoleFrame &>(frame);
    }
};

// Finds the frame of a particle's system.
struct Frames {
    Frame *all;
    int32_t *systems; // This gives each particle's system in a batch, and is null otherwise.
    Survey *surveys;  // This may be null in a batch.

    NBOR_INLINE int32_t system_of(int64_t i) const { return systems ? systems[i] : 0; }
    NBOR_INLINE Frame &of(int64_t i) const { return all[system_of(i)]; }

    NBOR_INLINE ParticleRange sources_of(int64_t system) const {
        return surveys ? surveys[system].sources : all[system].particles;
    }
};

NBOR_INLINE Fault in_system(const Shape &shape, int64_t system, Fault fault) {
    fault.system = shape.is_batch() ? static_cast<int32_t>(system) : -1;
    return fault;
}

// Returns the largest r, or a shorter distance that holds each row's nearest neighbors. With images
// only a far longer r is cut, since nbor_get_cells shows those within the whole of it.
NBOR_HD inline double search_radius(const Rule &rule, const Box &box, double largest_radius,
                                    const Lattice &lattice, int32_t sources) {
    const double r = rule.largest_cutoff(largest_radius) + rule.skin;
    if (rule.nearest == 0)
        return r;
    // Unfiltered, more than k sources give a row its k entries without further images.
    const bool needs_images = !rule.is_unbounded() || sources <= rule.nearest;
    const double enough =
        larger(radius_holding(needs_images ? rule.nearest + most_filtered_images : 0, box, lattice),
               0x1p-30 * rule.cancelled_length(largest_radius));
    return r > (lattice.rank > 0 ? 1024 : 1) * enough ? enough : r;
}

// Fills the domain for the particles in `box`. Returns a fault if they pass a limit.
NBOR_HD inline Fault measure_frame(const Rule &rule, const Frame &frame, Box box, int32_t sources,
                                   double largest_radius, bool lasting, Domain &domain) {
    if (box.is_empty())
        box = {{}, {}};
    domain.lattice = frame.lattice();
    // The nearest neighbors may lie many short periods away, across the gap along a long one.
    if (rule.nearest > 0 && frame.rank() > 1) {
        Lattice ordered = domain.lattice;
        order_by_length(ordered);
        domain.lattice = ordered;
    }
    domain.radius = search_radius(rule, box, largest_radius, domain.lattice, sources);
    if (!(domain.radius >= min_radius && domain.radius <= max_radius))
        return {FaultKind::radius_out_of_range, 0, domain.radius};
    return measure_domain(box, frame.cell, rule.cancelled_length(largest_radius), lasting, domain);
}

} // namespace nbor
