// When a list can be kept. Motion since it was made is split into the cell's deformation F, whole
// cell rows (wrapping), and what is left of each particle's move, u. A pair that was r apart is now
// at least (smallest singular value of F) * r - u[i] - u[j] apart.
#pragma once

#include "lib/geometry/lattice.hpp"

namespace nbor {

// Rows whose dot product with row k of the cell is 1, and with the others 0. They lie in the span
// of the rows that are nonzero in `chosen`, and the others are zero.
NBOR_HD inline Mat3 dual_rows(const Mat3 &cell, Shift chosen) {
    Mat3 duals{};
    for (int k = 0; k < 3; k++) {
        if (chosen[k] == 0)
            continue;
        Mat3 others{};
        int count = 0;
        for (int row = 0; row < 3; row++)
            if (row != k && chosen[row] != 0) {
                others[count] = normalized(orthogonal_part(cell[row], others, count));
                count++;
            }
        const Vec3 height = orthogonal_part(cell[k], others, count);
        duals[k] = 1 / dot(height, cell[k]) * height;
    }
    return duals;
}

// A lower bound on min(smallest singular value of I + strain, 1).
NBOR_HD inline double least_stretch(const Mat3 &strain) {
    // E = F F^T - I, formed from the strain so that errors are relative to it.
    Mat3 e{};
    for (int p = 0; p < 3; p++)
        for (int q = 0; q < 3; q++)
            e[p][q] = strain[p][q] + strain[q][p] + dot(strain[p], strain[q]);
    const double mean = (e.a.x + e.b.y + e.c.z) / 3;
    for (int p = 0; p < 3; p++)
        e[p][p] -= mean;
    const double spread = sqrt(length_squared(row_lengths(e)) / 6);
    double lowest = mean - 2 * spread;
    if (spread > 1e-50) {
        // The characteristic cubic's lowest root. Near a double root half the digits are lost.
        const double cosine = dot(e.a, cross(e.b, e.c)) / (2 * spread * spread * spread);
        lowest = mean - spread * (2 * cos(acos(clamped(-cosine, -1.0, 1.0)) / 3) + 1e-6);
    }
    return is_finite(lowest) ? sqrt(clamped(1 + lowest, 0.0, 1.0)) : 0;
}

struct Move {
    Shift wraps;
    double left;  // u
    double whole; // before the wraps were taken off
};

struct Motion {
    Mat3 strain;     // F - I
    Mat3 cell;       // now
    Mat3 wrap_duals; // zero on axes through ghosts, where no shift could undo a jump
    double stretch;
    Vec3 misfit; // per row, how far rounding leaves (row before) * F from the row now
    bool deformed;

    // `axes` holds NBOR_OPEN, NBOR_PERIODIC or NBOR_THROUGH_GHOSTS.
    NBOR_HD static Motion between(const Mat3 &before, const Mat3 &now, Shift axes) {
        Motion motion{{}, now, dual_rows(now, axes), 1, {}, !(before == now)};
        for (int row = 0; row < 3; row++)
            if (axes[row] != NBOR_PERIODIC)
                motion.wrap_duals[row] = {};
        if (!motion.deformed)
            return motion;
        const Mat3 duals = dual_rows(before, axes);
        const Mat3 change{now.a - before.a, now.b - before.b, now.c - before.c};
        for (int p = 0; p < 3; p++)
            motion.strain[p] = combine({duals.a[p], duals.b[p], duals.c[p]}, change);
        motion.stretch = least_stretch(motion.strain);
        for (int row = 0; row < 3; row++)
            motion.misfit[row] = length(combine(before[row], motion.strain) - change[row]);
        return motion;
    }

    // Bounds how much the deformation changes any length, as a fraction of it.
    NBOR_HD double strain_bound() const { return length(row_lengths(strain)); }

    NBOR_INLINE Vec3 beyond_deformation(Vec3 before, Vec3 now) const {
        return (now - before) - combine(before, strain);
    }

    NBOR_INLINE Move move(Vec3 before, Vec3 now) const {
        const Vec3 w = beyond_deformation(before, now);
        const Vec3 rows = project(w, wrap_duals);
        const Vec3 wraps{rint(rows.x), rint(rows.y), rint(rows.z)};
        const double whole = length(w);
        // In a very skewed cell the nearest whole rows may only make it longer. Past 2^28 of them,
        // shifts could leave their range.
        const double left = length(w - combine(wraps, cell));
        if (left < whole && largest_component(wraps) <= 0x1p28)
            return {to_shift(wraps), left, whole};
        return {{}, whole, whole};
    }

    // As move().wraps, and quick for the many particles that have not wrapped.
    NBOR_INLINE Shift wraps(Vec3 before, Vec3 now) const {
        const Vec3 rows = project(beyond_deformation(before, now), wrap_duals);
        return largest_component(rows) < 0.5 ? Shift{} : move(before, now).wraps;
    }
};

// The largest moves of all particles.
struct Moves {
    double first = 0, second = 0; // u, plus the growth of the particle's share of the cutoff
    double longest = 0;           // wraps included, or a change of radius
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

// What a list was made for.
struct Coverage {
    double largest_cutoff;
    double skin;
    double magnitude; // as in Domain
    Vec3 shift_bound;
    bool one_radius_decides; // a pair's cutoff, so that another rank's may be far shorter
};

// In a subdomain the other particle of a pair may be on another rank, and have moved as far.
// `lead`: how much nearer an excluded image is than the next, at least.
NBOR_HD inline bool is_stale(const Coverage &coverage, const Motion &motion, const Moves &moves,
                             bool subdomain, double lead) {
    if (moves.longest == 0 && moves.first == 0 && !motion.deformed)
        return false;
    const double r = coverage.largest_cutoff + coverage.skin;
    const double magnitude = coverage.magnitude + 2 * moves.longest;
    if (!(magnitude <= max_magnitude_over_radius * r) ||
        largest_component(coverage.shift_bound) > max_shift / 2)
        return true;
    const double rounding = 0x1p-47 * magnitude * (1 + motion.strain_bound()) + 0x1p-38 * r +
                            2 * dot(coverage.shift_bound + Vec3{1, 1, 1}, motion.misfit);
    const double approach = moves.first + (subdomain ? moves.first : moves.second);
    if (2 * (approach + rounding) + 3 * motion.strain_bound() * r >= lead)
        return true;
    // Ranks split a pair's shrinkage, unless the other one may see too short an r to take its half.
    const double other_half =
        subdomain && coverage.one_radius_decides ? (1 - motion.stretch) * r : 0;
    return !(motion.stretch * r - other_half - approach - rounding >= coverage.largest_cutoff);
}

} // namespace nbor
