// A Frame holds what the stages know of one system: its cell, bounds and grid. A batch, which is
// many independent systems in one call, has a frame for each.
#pragma once

#include "lib/geometry/domain.hpp"
#include "lib/rule/pair_rule.hpp"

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

struct Frame {
    ParticleRange particles, sources; // The two ranges differ only with two point sets.
    Box box, source_box;
    Shift axes;
    int32_t tightest_exclusion;
    Mat3 cell; // This is the cell of the present call.
    Lattice repeats;
    Domain domain;
    Grid grid;
    IndexedFor indexed;

    // A second set of points leaves the box of the sources as it is.
    NBOR_INLINE void set_box(const Box &found, bool two_sets) {
        box = found;
        if (!two_sets)
            source_box = found;
    }
};

// Finds the frame of a particle's system.
struct Frames {
    Frame *all;
    int32_t *systems; // This gives each particle's system in a batch, and is null otherwise.

    NBOR_INLINE int32_t system_of(int64_t i) const { return systems ? systems[i] : 0; }
    NBOR_INLINE Frame &of(int64_t i) const { return all[system_of(i)]; }
};

NBOR_INLINE Fault in_system(const Shape &shape, int64_t system, Fault fault) {
    fault.system = shape.is_batch() ? static_cast<int32_t>(system) : -1;
    return fault;
}

// Returns the largest r, or a shorter distance that holds each row's nearest neighbors. With images
// only a far longer r is cut, since nbor_get_cells shows those within the whole of it.
NBOR_HD inline double search_radius(const Rule &rule, const Box &box, double largest_radius,
                                    const Frame &frame) {
    const Lattice &lattice = frame.domain.lattice;
    const double r = rule.largest_cutoff(largest_radius) + rule.skin;
    if (rule.nearest == 0)
        return r;
    // Unfiltered, more than k sources give a row its k entries without further images.
    const bool needs_images = !rule.is_unbounded() || frame.sources.count() <= rule.nearest;
    const double enough =
        larger(radius_holding(needs_images ? rule.nearest + most_filtered_images : 0, box, lattice),
               0x1p-30 * rule.cancelled_length(largest_radius));
    return r > (lattice.rank > 0 ? 1024 : 1) * enough ? enough : r;
}

// Fills frame.domain for the particles in `box`. Returns a fault if they pass a limit.
NBOR_HD inline Fault measure_frame(const Rule &rule, Box box, double largest_radius, bool lasting,
                                   Frame &frame) {
    if (box.is_empty())
        box = {{}, {}};
    Domain &domain = frame.domain;
    domain.radius = search_radius(rule, box, largest_radius, frame);
    if (!(domain.radius >= min_radius && domain.radius <= max_radius))
        return {FaultKind::radius_out_of_range, 0, domain.radius};
    return measure_domain(box, frame.cell, rule.cancelled_length(largest_radius), lasting, domain);
}

} // namespace nbor
