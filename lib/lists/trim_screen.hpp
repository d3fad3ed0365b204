// Settles nearly all entries of a list that is trimmed, in float and without reading their shifts.
//
// A particle's ticks are its coordinates in a basis, as 32-bit fractions. The basis has the
// periodic rows of the cell, and rows at right angles to them for the other axes. Two particles'
// ticks, subtracted modulo 2^32, give the displacement of their nearest images. That is the listed
// image as long as every entry of the outer list is shorter than half of each height of the basis.
#pragma once

#include "lib/geometry/motion.hpp"
#include "nbor.h"

namespace nbor {

struct alignas(16) TickPoint {
    int32_t a, b, c, unused;
};

struct TrimScreen {
    Mat3 duals;
    float rows[3][3]; // These take ticks to lengths, in units of r.
    // A pair is within r if its squared length is below `inside`, and is not from `outside` on.
    float inside, outside;
    bool is_usable;

    // No entry is longer than `reach`, and `magnitude` is as in Domain.
    NBOR_HD static TrimScreen of(const Mat3 &cell, Shift axes, double r, double reach,
                                 double magnitude) {
        const Mat3 basis = completed(cell, axes, 4 * reach);
        TrimScreen screen{};
        screen.duals = dual_rows(basis, {1, 1, 1});
        const Vec3 sides = row_lengths(basis);
        const Vec3 inverse_heights = row_lengths(screen.duals);
        const double skew = dot(sides, inverse_heights);
        // A length is off by the ticks' rounding, by that of doubles in a basis whose skew is at
        // most 16, and by five roundings in float of terms that add up to at most skew times it.
        const double error =
            (0x1p-31 * (sides.x + sides.y + sides.z) + 0x1p-39 * magnitude) / r + 0x1p-21 * skew;
        screen.is_usable =
            skew <= 16 && error < 0.01 && reach * largest_component(inverse_heights) < 0.48;
        screen.inside = static_cast<float>(1 - 3 * error);
        screen.outside = static_cast<float>(1 + 3 * error);
        for (int row = 0; row < 3; row++)
            for (int axis = 0; axis < 3; axis++)
                screen.rows[row][axis] = static_cast<float>(basis[row][axis] / r * 0x1p-32);
        return screen;
    }

    NBOR_INLINE TickPoint ticks_of(Vec3 position) const {
        const Vec3 whole = project(position, duals);
        const auto fraction = [](double value) {
            return static_cast<int32_t>(low_word((value - nearest_integer(value)) * 0x1p32));
        };
        return {fraction(whole.x), fraction(whole.y), fraction(whole.z), 0};
    }

    NBOR_INLINE float length_squared(TickPoint from, TickPoint to) const {
        const auto a = static_cast<float>(wrapping_difference(to.a, from.a));
        const auto b = static_cast<float>(wrapping_difference(to.b, from.b));
        const auto c = static_cast<float>(wrapping_difference(to.c, from.c));
        float sum = 0;
        NBOR_UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            const float d = fmaf(a, rows[0][axis], fmaf(b, rows[1][axis], c * rows[2][axis]));
            sum = fmaf(d, d, sum);
        }
        return sum;
    }

  private:
    // Replaces the rows that are not periodic by rows of this length.
    NBOR_HD static Mat3 completed(Mat3 cell, Shift axes, double side) {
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

// Both are null for a list that is not screened.
struct TrimTicks {
    TrimScreen *screen = nullptr;
    TickPoint *points = nullptr;

    NBOR_INLINE bool are_usable() const { return screen && screen->is_usable; }
};

} // namespace nbor
