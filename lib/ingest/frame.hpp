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

// Fills frame.domain for the particles in `box`. Returns a fault if they pass a limit.
NBOR_HD inline Fault measure_frame(const Rule &rule, Box box, double largest_radius, bool lasting,
                                   Frame &frame) {
    if (box.is_empty())
        box = {{}, {}};
    Domain &domain = frame.domain;
    domain.radius = rule.is_unbounded()
                        ? radius_holding(rule.nearest, box, frame.sources.count(), domain.lattice)
                        : rule.largest_cutoff(largest_radius) + rule.skin;
    if (!(domain.radius >= min_radius && domain.radius <= max_radius))
        return {FaultKind::radius_out_of_range, 0, domain.radius};
    return measure_domain(box, frame.cell, rule.cancelled_length(largest_radius), lasting, domain);
}

} // namespace nbor
