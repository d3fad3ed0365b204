// Splits the motion between two times into the cell's deformation F, whole cell rows (wrapping),
// and what is left of each particle's move, u.
#pragma once

#include "lib/geometry/lattice.hpp"

namespace nbor {

// Returns dual_rows for any cell, however flat.
NBOR_HD inline Mat3 duals_by_heights(Mat3 cell, Shift chosen) {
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

// Returns rows whose dot product with the same row of the cell is 1, and with the others 0. They
// lie in the span of the rows that are nonzero in `chosen`, and the others are zero.
NBOR_INLINE Mat3 dual_rows(const Mat3 &cell, Shift chosen) {
    // A batch forms these for each run of particles, and most cells are far from flat.
    if (chosen.a != 0 && chosen.b != 0 && chosen.c != 0) {
        const double volume = dot(cell.a, cross(cell.b, cell.c));
        if (squared(volume) >
            0x1p-6 * length_squared(cell.a) * length_squared(cell.b) * length_squared(cell.c))
            return {1 / volume * cross(cell.b, cell.c), 1 / volume * cross(cell.c, cell.a),
                    1 / volume * cross(cell.a, cell.b)};
    }
    return is_zero(chosen) ? Mat3{} : duals_by_heights(cell, chosen);
}

// Returns a lower bound on min(smallest singular value of I + strain, 1).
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
    double left;  // This is the length of u.
    double whole; // This is the length before the wraps were taken off.
};

// Returns F - I. `axes` holds NBOR_OPEN, NBOR_PERIODIC or NBOR_THROUGH_GHOSTS.
NBOR_INLINE Mat3 strain_between(const Mat3 &before, const Mat3 &now, Shift axes) {
    if (before == now)
        return {};
    const Mat3 duals = dual_rows(before, axes);
    const Mat3 change{now.a - before.a, now.b - before.b, now.c - before.c};
    return {combine({duals.a.x, duals.b.x, duals.c.x}, change),
            combine({duals.a.y, duals.b.y, duals.c.y}, change),
            combine({duals.a.z, duals.b.z, duals.c.z}, change)};
}

// Bounds what a change of the cell does to any pair.
struct Deformation {
    double stretch = 1;      // No length shrinks by more than this factor.
    double strain_bound = 0; // No length changes by more than this fraction of it.
    Vec3 misfit{}; // Rounding leaves each earlier row, times F, this far from the present one.
    bool deformed = false;

    NBOR_HD static Deformation between(const Mat3 &before, const Mat3 &now, Shift axes) {
        if (before == now)
            return {};
        const Mat3 strain = strain_between(before, now, axes);
        const Mat3 misfits{combine(before.a, strain) - (now.a - before.a),
                           combine(before.b, strain) - (now.b - before.b),
                           combine(before.c, strain) - (now.c - before.c)};
        return {least_stretch(strain), length(row_lengths(strain)), row_lengths(misfits), true};
    }
};

// Tells each particle's move.
struct Motion {
    Mat3 strain;      // This is F - I.
    Mat3 cell;        // This is the present cell.
    Mat3 wrap_duals;  // Axes through ghosts have zeros, since no shift could undo a jump there.
    double wrap_free; // No shorter move has any wraps.
    bool deformed;

    NBOR_INLINE static Motion between(const Mat3 &before, const Mat3 &now, Shift axes) {
        const Mat3 all = dual_rows(now, axes);
        const Mat3 duals{axes.a == NBOR_PERIODIC ? all.a : Vec3{},
                         axes.b == NBOR_PERIODIC ? all.b : Vec3{},
                         axes.c == NBOR_PERIODIC ? all.c : Vec3{}};
        const double sum =
            length_squared(duals.a) + length_squared(duals.b) + length_squared(duals.c);
        return {strain_between(before, now, axes), now, duals, 0.49 / sqrt(sum), !(before == now)};
    }

    NBOR_INLINE Vec3 beyond_deformation(Vec3 before, Vec3 now) const {
        return (now - before) - combine(before, strain);
    }

    NBOR_INLINE Move move(Vec3 before, Vec3 now) const {
        const Vec3 w = deformed ? beyond_deformation(before, now) : now - before;
        const double whole = length(w);
        if (whole < wrap_free)
            return {{}, whole, whole};
        const Vec3 rows = project(w, wrap_duals);
        const Vec3 wraps{rint(rows.x), rint(rows.y), rint(rows.z)};
        // In a very skewed cell the nearest whole rows may only make it longer. Past 2^28 of them,
        // shifts could leave their range.
        const double left = length(w - combine(wraps, cell));
        if (left < whole && largest_component(wraps) <= 0x1p28)
            return {to_shift(wraps), left, whole};
        return {{}, whole, whole};
    }
};

} // namespace nbor
