// What the stages know of one system. A batch has a frame for each.
#pragma once

#include "lib/geometry/domain.hpp"
#include "lib/geometry/motion.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

struct ParticleRange {
    int32_t begin, end;

    NBOR_INLINE int32_t count() const { return end - begin; }
};

// Of the outer list, or the trimmed one.
struct Tracking {
    Mat3 cell; // when it was made
    Coverage coverage;
    Motion motion; // since then
};

// What the grid was made for. Later searches of a second point set keep it while it serves.
struct IndexedFor {
    Shift wraps;
    double radius;
    double rounding_error;
};

struct Frame {
    ParticleRange particles, sources; // they differ only with two point sets
    Box box, source_box;
    Shift axes;
    int32_t tightest_exclusion;
    Mat3 cell; // of this call
    Lattice repeats;
    Domain domain;
    Grid grid;
    IndexedFor indexed;
    Tracking outer, inner;
};

// Fills frame.domain for the particles in `box`, and returns what limit they pass.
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
    // Negative radii cancel part of the cutoff, and leave its rounding behind.
    const double cancelled = rule.kind == CutoffKind::sum ? larger(-largest_radius, 0.0) : 0;
    return measure_domain(box, frame.cell, cancelled, lasting, domain);
}

} // namespace nbor
