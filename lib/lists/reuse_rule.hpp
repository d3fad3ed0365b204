// The rule for keeping a list. With F and u as in lib/geometry/motion.hpp, a pair that was r apart
// is now at least (smallest singular value of F) * r - u[i] - u[j] apart.
#pragma once

#include "lib/geometry/motion.hpp"
#include "lib/ingest/frame.hpp"

namespace nbor {

// Holds the two largest moves of all particles.
struct Moves {
    double first = 0,
           second = 0;  // A move is u plus the growth of the particle's share of the cutoff.
    double longest = 0; // This one includes wraps, and changes of radius.
    Fault fault;

    NBOR_INLINE void add(double move) {
        second = larger(second, smaller(first, move));
        first = larger(first, move);
    }
    NBOR_INLINE void merge(const Moves &other) {
        add(other.first);
        add(other.second);
        longest = larger(longest, other.longest);
        fault.merge(other.fault);
    }
};

// Records what a list was made for.
struct Coverage {
    double largest_cutoff;
    double skin;
    double magnitude; // This and shift_bound are those of the Domain.
    Vec3 shift_bound;
    bool one_radius_decides; // Another rank's largest cutoff may then be far shorter.
};

// In a subdomain the other particle of a pair may be on another rank, and have moved as far.
// An excluded image is nearer than the next image by at least `lead`.
NBOR_HD inline bool is_stale(const Coverage &coverage, const Deformation &cell, const Moves &moves,
                             bool subdomain, double lead) {
    if (moves.longest == 0 && moves.first == 0 && !cell.deformed)
        return false;
    const double r = coverage.largest_cutoff + coverage.skin;
    const double magnitude = coverage.magnitude + 2 * moves.longest;
    if (!(magnitude <= max_magnitude_over_radius * r) ||
        largest_component(coverage.shift_bound) > max_shift / 2)
        return true;
    const double rounding = 0x1p-47 * magnitude * (1 + cell.strain_bound) + 0x1p-38 * r +
                            2 * dot(coverage.shift_bound + Vec3{1, 1, 1}, cell.misfit);
    const double approach = moves.first + (subdomain ? moves.first : moves.second);
    if (2 * (approach + rounding) + 3 * cell.strain_bound * r >= lead)
        return true;
    // Ranks split a pair's shrinkage, unless the other one may see too short an r to take its half.
    const double other_half = subdomain && coverage.one_radius_decides ? (1 - cell.stretch) * r : 0;
    return !(cell.stretch * r - other_half - approach - rounding >= coverage.largest_cutoff);
}

// Holds the part of a list's Coverage that all systems share. Their frames have the rest.
struct Terms {
    double largest_cutoff; // Each system's radius caps this.
    double skin;
    double added_cutoff, added_magnitude; // A trimmed list adds what changed after the build.
    bool one_radius_decides;

    NBOR_HD Coverage coverage_of(const Frame &frame) const {
        return {smaller(largest_cutoff, frame.measures.radius) + added_cutoff, skin,
                frame.measures.magnitude + added_magnitude, to_vector(frame.shift_bound),
                one_radius_decides};
    }
};

} // namespace nbor
