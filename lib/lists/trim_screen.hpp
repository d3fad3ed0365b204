// Settles nearly all entries of a list that is trimmed in float, mostly without reading shifts.
//
// A particle's ticks are its coordinates in a basis, as 32-bit fractions. The basis has whole
// multiples of the cell's periodic rows, and rows at right angles to them for the other axes. It is
// so large that every entry of the outer list is shorter than half of each of its heights. Two
// particles' ticks, subtracted modulo 2^32, then give an entry's displacement. Only a basis of more
// than one cell needs the entry's shift for that.
#pragma once

#include "lib/geometry/lattice.hpp"
#include "lib/rule/cutoff.hpp"

namespace nbor {

struct alignas(16) TickPoint {
    Shift ticks;
    int32_t size; // This is the type, or the bits of a float: the particle's share of r.
};

// Lengths are in units of the outer list's largest r, which no inner r exceeds twice.
struct TrimScreen {
    Mat3 duals;
    double per_length;
    Shift steps;                  // A cell's row has so many ticks, modulo 2^32.
    float xa, xb, xc, yb, yc, zc; // This triangular matrix takes ticks to lengths.
    float band;                   // An excess that is nearer to 0 than this is in doubt.

    // No entry is longer than `reach`, and `magnitude` is as in Domain.
    NBOR_HD static TrimScreen of(const Mat3 &cell, Shift axes, double unit, double reach,
                                 double magnitude) {
        Mat3 basis = completed(cell, axes, 4 * reach);
        const double per_volume = 1 / dot(basis.a, cross(basis.b, basis.c));
        Mat3 duals{per_volume * cross(basis.b, basis.c), per_volume * cross(basis.c, basis.a),
                   per_volume * cross(basis.a, basis.b)};
        Vec3 steps{0x1p32, 0x1p32, 0x1p32};
        NBOR_UNROLLED
        for (int row = 0; row < 3; row++)
            while (length_squared(reach * duals[row]) >= squared(0.48) && steps[row] > 1) {
                basis[row] = 2 * basis[row];
                duals[row] = 0.5 * duals[row];
                steps[row] /= 2;
            }
        const Vec3 sides = row_lengths(basis);
        const Vec3 inverse_heights = row_lengths(duals);
        const double skew = dot(sides, inverse_heights);
        // A length is off by the ticks' rounding, by that of doubles in a basis whose skew is at
        // most 16, and by five roundings in float of terms that add up to at most skew times it.
        const double error =
            (0x1p-31 * (sides.x + sides.y + sides.z) + 0x1p-39 * magnitude) / unit + 0x1p-20 * skew;
        if (!(skew <= 16 && error < 0.01 && reach * largest_component(inverse_heights) < 0.48))
            return {{}, 0, {}, 0, 0, 0, 0, 0, 0, INFINITY};
        const double per_unit = 1 / unit;
        const Vec3 x = 1 / sides.x * basis.a;
        const Vec3 z = 1 / inverse_heights.z * duals.c;
        const Vec3 y = cross(z, x);
        const auto part = [&](Vec3 axis, Vec3 row) {
            return static_cast<float>(dot(axis, row) * per_unit * 0x1p-32);
        };
        return {duals,
                per_unit,
                to_shift(steps),
                part(x, basis.a),
                part(x, basis.b),
                part(x, basis.c),
                part(y, basis.b),
                part(y, basis.c),
                part(z, basis.c),
                static_cast<float>(5 * error)};
    }

    NBOR_INLINE bool needs_shifts() const { return !is_zero(steps); }

    NBOR_INLINE Shift ticks_of(Shift shift) const {
        return {(steps.a * shift).a, (steps.b * shift).b, (steps.c * shift).c};
    }

    NBOR_INLINE Shift ticks_of(Vec3 position) const {
        const Vec3 whole = project(position, duals);
        const Vec3 nearest{nearest_integer(whole.x), nearest_integer(whole.y),
                           nearest_integer(whole.z)};
        return to_shift(0x1p32 * (whole - nearest));
    }

    NBOR_INLINE int32_t size_of(const Cutoff &rule, const Attributes &particles, int32_t i) const {
        if (rule.uses_types())
            return particles.type(i);
        const double size = rule.is_uniform() ? rule.cutoff + rule.skin : rule.extent(particles, i);
        return bits_as<int32_t>(static_cast<float>(larger(size * per_length, -4.0)));
    }

    NBOR_INLINE float radius_by_type(const Cutoff &rule, int32_t own, int32_t other) const {
        return static_cast<float>(
            (rule.type_cutoffs[int64_t{own} * rule.type_count + other] + rule.skin) * per_length);
    }

    NBOR_INLINE float radius(const Cutoff &rule, int32_t own, int32_t other) const {
        if (rule.uses_types())
            return radius_by_type(rule, own, other);
        const auto p = bits_as<float>(own);
        const auto q = bits_as<float>(other);
        return rule.adds_radii()            ? larger(p + q, 0.0F)
               : rule.takes_larger_radius() ? larger(p, q)
                                            : p;
    }

    // Returns d2 - r2.
    NBOR_INLINE float excess(Shift ticks, float r) const {
        const auto a = static_cast<float>(ticks.a);
        const auto b = static_cast<float>(ticks.b);
        const auto c = static_cast<float>(ticks.c);
        const float x = fmaf(a, xa, fmaf(b, xb, c * xc));
        const float y = fmaf(b, yb, c * yc);
        return fmaf(x, x, fmaf(y, y, fmaf(c * zc, c * zc, -r * r)));
    }

  private:
    // Replaces the rows that are not periodic by rows of this length.
    NBOR_HD static Mat3 completed(Mat3 cell, Shift axes, double side) {
        if (axes.a == NBOR_PERIODIC && axes.b == NBOR_PERIODIC && axes.c == NBOR_PERIODIC)
            return cell;
        Mat3 spanned{};
        int count = 0;
        for (int row = 0; row < 3; row++)
            if (axes[row] == NBOR_PERIODIC) {
                spanned[count] = normalized(orthogonal_part(cell[row], spanned, count));
                count++;
            }
        for (int row = 0; row < 3; row++) {
            if (axes[row] == NBOR_PERIODIC)
                continue;
            // Some unit vector keeps at least a third of its squared length.
            Vec3 rest{};
            for (int axis = 0; axis < 3 && dot(rest, rest) < 0.3; axis++)
                rest = orthogonal_part(unit_vector(axis), spanned, count);
            spanned[count] = normalized(rest);
            cell[row] = side * spanned[count++];
        }
        return cell;
    }
};

// Only a trimmed list has these.
struct TrimTicks {
    TrimScreen *screens = nullptr; // Each system has one.
    TickPoint *points = nullptr;
};

} // namespace nbor
