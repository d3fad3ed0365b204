// Reduces a cell to the shortest basis of its lattice, and finds axes in which that is triangular.
#pragma once

#include "lib/base/fault.hpp"
#include "lib/geometry/vectors.hpp"

namespace nbor {

// Holds the vectors by which space repeats.
struct Repeats {
    // The rows are Minkowski reduced. A cell that is so already keeps its rows and their order.
    Mat3 rows{};
    double shortest_squared = INFINITY; // This is the squared length of the shortest row.

    // Returns whether no other image of this displacement is shorter. In a reduced basis it is
    // enough to try the coefficients -1, 0 and 1. If two images tie, both count as nearest.
    NBOR_HD bool is_nearest_image(Vec3 d) const {
        if (4 * length_squared(d) < shortest_squared)
            return true;
        NBOR_ROLLED
        for (int code = 14; code < 27; code++) { // Opposite vectors are tried only once.
            const Shift counts{code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
            const Vec3 step = combine(to_vector(counts), rows);
            if (2 * fabs(dot(d, step)) > length_squared(step))
                return false;
        }
        return true;
    }

    // Returns how much longer the second nearest image is than the nearest one, d.
    NBOR_HD double lead_of_nearest(Vec3 d) const {
        double next = INFINITY;
        NBOR_ROLLED
        for (int code = 0; code < 27; code++) {
            const Vec3 step =
                combine(to_vector({code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1}), rows);
            if (length_squared(step) > 0)
                next = smaller(next, length_squared(d + step));
        }
        return sqrt(next) - length(d);
    }
};

// The first `rank` rows of each matrix belong to the lattice.
struct Lattice : Repeats {
    int32_t rank = 0;
    Mat3 in_cell_rows{}; // These whole numbers give rows[k] = combine(in_cell_rows[k], cell).
    Mat3 axes{}; // The three axes are orthonormal, and rows[k] lies in the span of axes 0 to k.
};

// Returns the part of v that is orthogonal to the first `count` axes.
NBOR_HD inline Vec3 orthogonal_part(Vec3 v, const Mat3 &axes, int count) {
    for (int pass = 0; pass < 2; pass++) // The second pass removes the rounding of the first.
        for (int k = 0; k < count; k++)
            v = v - dot(v, axes[k]) * axes[k];
    return v;
}

NBOR_HD inline Vec3 normalized(Vec3 v) {
    const double size = length(v);
    return {v.x / size, v.y / size, v.z / size};
}

// Below this fraction of its terms, a combination of rows is rounding noise.
inline constexpr double dependence_threshold = 0x1p-46;

// Fills lattice.axes. Returns a row that depends on the earlier ones, or -1.
NBOR_HD inline int set_axes(Lattice &lattice) {
    for (int k = 0; k < lattice.rank; k++) {
        const Vec3 height = orthogonal_part(normalized(lattice.rows[k]), lattice.axes, k);
        if (!(length(height) > dependence_threshold))
            return k;
        lattice.axes[k] = normalized(height);
    }
    for (int k = lattice.rank; k < 3; k++) {
        Vec3 best{};
        for (int axis = 0; axis < 3; axis++) {
            const Vec3 free = orthogonal_part(unit_vector(axis), lattice.axes, k);
            if (length_squared(free) > length_squared(best))
                best = free;
        }
        lattice.axes[k] = normalized(best);
    }
    return -1;
}

// Shortens row k by another row, or by their sum or difference. Returns false if none helps.
NBOR_HD inline bool shorten_row(Lattice &lattice, int k, const Mat3 &cell) {
    const int p = (k + 1) % 3;
    const int q = (k + 2) % 3;
    for (int trial = 0; trial < 4; trial++) {
        const double of_p = trial == 1 ? 0 : 1;
        const double of_q = trial == 0 ? 0 : trial == 3 ? -1 : 1;
        const Vec3 step = of_p * lattice.rows[p] + of_q * lattice.rows[q];
        const double overlap = dot(lattice.rows[k], step);
        // The margin keeps ties, as in hexagonal cells, from going round in circles.
        if (!(fabs(overlap) > 0.500001 * length_squared(step)))
            continue;
        const Vec3 counts = of_p * lattice.in_cell_rows[p] + of_q * lattice.in_cell_rows[q];
        lattice.in_cell_rows[k] =
            lattice.in_cell_rows[k] - rint(overlap / length_squared(step)) * counts;
        // The row is formed from the caller's rows each time, so that rounding does not add up.
        lattice.rows[k] = combine(lattice.in_cell_rows[k], cell);
        return true;
    }
    return false;
}

// Puts the longest row last, and so along the axis that a walk over images fixes first.
NBOR_HD inline void order_by_length(Lattice &lattice) {
    for (int step = 0; step < 3; step++) {
        const int k = step % 2;
        if (k + 1 >= lattice.rank ||
            length_squared(lattice.rows[k]) <= length_squared(lattice.rows[k + 1]))
            continue;
        const Lattice before = lattice;
        for (int other = k; other < k + 2; other++) {
            lattice.rows[other] = before.rows[2 * k + 1 - other];
            lattice.in_cell_rows[other] = before.in_cell_rows[2 * k + 1 - other];
        }
    }
    set_axes(lattice);
}

// Returns how far any point must look to find `count` points of the lattice: along its first row,
// in the plane of the first two, and in the span of all.
NBOR_HD inline Vec3 distances_holding(const Lattice &lattice, int32_t count) {
    const Vec3 sides = row_lengths(lattice.rows);
    const double line = (count / 2.0 + 1) * sides.x;
    if (lattice.rank < 2)
        return {line, line, line};
    const double plane = smaller(length({line, sides.y / 2, 0}),
                                 (sqrt(1.0 * count) / 2 + 1) * length({sides.x, sides.y, 0}));
    if (lattice.rank < 3)
        return {line, plane, plane};
    return {line, plane,
            smaller(length({plane, sides.z / 2, 0}), (cbrt(1.0 * count) / 2 + 1) * length(sides))};
}

// Makes the reduced lattice of the cell rows that are nonzero in `chosen`.
NBOR_HD inline Fault reduce_lattice(const Mat3 &cell, Shift chosen, Lattice &lattice) {
    lattice = {};
    int cell_row[3] = {};
    for (int row = 0; row < 3; row++) {
        if (chosen[row] == 0)
            continue;
        const double size = largest_component(cell[row]);
        if (size == 0)
            return {FaultKind::cell_dependent, row};
        if (size > max_row_length || size < 1 / max_row_length)
            return {FaultKind::cell_out_of_range, row, size};
        cell_row[lattice.rank] = row;
        lattice.rows[lattice.rank] = cell[row];
        lattice.in_cell_rows[lattice.rank++] = unit_vector(row);
    }
    int dependent = set_axes(lattice);

    // Any basis gives the right pairs, so the cap on rounds only risks speed.
    bool changed = false;
    for (int round = 0, idle = 0; dependent < 0 && idle < lattice.rank && round < 3000; round++) {
        const int k = round % lattice.rank;
        if (!shorten_row(lattice, k, cell)) {
            idle++;
            continue;
        }
        idle = 0;
        changed = true;
        const double terms = dot(absolute(lattice.in_cell_rows[k]), row_lengths(cell));
        if (!(length(lattice.rows[k]) > dependence_threshold * terms))
            dependent = k;
    }
    if (changed && dependent < 0)
        dependent = set_axes(lattice);
    for (int k = 0; k < lattice.rank; k++)
        lattice.shortest_squared =
            smaller(lattice.shortest_squared, length_squared(lattice.rows[k]));
    return dependent < 0 ? Fault{} : Fault{FaultKind::cell_dependent, cell_row[dependent]};
}

} // namespace nbor
