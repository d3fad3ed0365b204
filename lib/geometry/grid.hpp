// Defines the grid, and finds where a position falls in it.
//
// In the lattice's axes the periodic rows are triangular, so a rectangular box, the brick, tiles
// space and a skewed cell costs no more than a cubic one. Lengths here are in ticks. A tick is a
// fixed-point unit, chosen so that the low 32 bits of two nearby coordinates give their exact
// difference. Float precision therefore does not depend on the size of the box. For a tree, a tick
// is the largest r, and the cells are the smallest cubes that its keys can tell apart.
#pragma once

#include "lib/geometry/keys.hpp"
#include "lib/geometry/vectors.hpp"

namespace nbor {

struct Location {
    Vec3 point; // This is the position after wrapping it into the brick.
    Vec3 wraps; // Wrapping subtracted this many periods along each axis.
    Vec3 cell;  // The cell's coordinates are whole numbers.
};

// The periods are lower triangular. A row is zero if no pair needs an image along it.
struct Periods {
    struct {
        double x;
    } a;
    struct {
        double x, y;
    } b;
    Vec3 c;

    NBOR_INLINE Vec3 operator[](int row) const {
        return row == 0 ? Vec3{a.x, 0, 0} : row == 1 ? Vec3{b.x, b.y, 0} : c;
    }

    // Returns the offset of an image that is counted in periods.
    NBOR_INLINE Vec3 offset_of(Vec3 image) const {
        return {(image.x * a.x + image.y * b.x) + image.z * c.x, image.y * b.y + image.z * c.y,
                image.z * c.z};
    }
};

// Says how the brick tiles space, which is all that a search needs once the points are located.
struct Tiling {
    Periods periods;
    Vec3 inverse_period;
    double ticks_per_length;
    double radius; // This is the largest r, the cutoff plus the skin, of any pair.
    double slack;  // The slack bounds how far a distance here is from the defining formula's.
    // These give the lattice's rows as multiples of the caller's cell rows, modulo 2^32.
    Shift period_shifts[3];
    int32_t sets; // This is 2 if ghosts have their own cells, after those of owned particles.

    NBOR_INLINE Shift shift_of(Shift periods_taken) const {
        return periods_taken.a * period_shifts[0] + periods_taken.b * period_shifts[1] +
               periods_taken.c * period_shifts[2];
    }
};

struct Grid : Tiling {
    Vec3 origin;       // The origin is in the caller's coordinates.
    Mat3 to_ticks;     // The rows are the lattice's axes times ticks_per_length.
    Vec3 corner;       // The brick's lower corner is this far from the origin.
    Mat3 in_cell_rows; // These are the period_shifts as doubles.
    Vec3 cells;
    Vec3 inverse_cells;
    Vec3 width;
    Vec3 inverse_width;
    double reach; // The search looks this far: the radius plus the slack.
    // This is cell_count() as an integer, if it fits one. A tree leaves it at 0.
    int32_t dense_cells;

    // The period_shifts and ticks_per_length must be set.
    NBOR_INLINE void orient(Vec3 at, const Mat3 &axes) {
        origin = at;
        to_ticks = {ticks_per_length * axes.a, ticks_per_length * axes.b,
                    ticks_per_length * axes.c};
        in_cell_rows = {to_vector(period_shifts[0]), to_vector(period_shifts[1]),
                        to_vector(period_shifts[2])};
    }

    NBOR_INLINE Location locate(Vec3 position) const {
        const Vec3 from = position - origin;
        Vec3 p = Vec3{along(from, to_ticks.a), along(from, to_ticks.b), along(from, to_ticks.c)} -
                 corner;
        const double wraps_z = interval_of(p.z, inverse_period.z);
        p = {multiply_add(-wraps_z, periods.c.x, p.x), multiply_add(-wraps_z, periods.c.y, p.y),
             multiply_add(-wraps_z, periods.c.z, p.z)};
        const double wraps_y = interval_of(p.y, inverse_period.y);
        p.x = multiply_add(-wraps_y, periods.b.x, p.x);
        p.y = multiply_add(-wraps_y, periods.b.y, p.y);
        const double wraps_x = interval_of(p.x, inverse_period.x);
        p.x = multiply_add(-wraps_x, periods.a.x, p.x);
        return {p,
                {wraps_x, wraps_y, wraps_z},
                {cell_along(p.x, inverse_width.x, cells.x),
                 cell_along(p.y, inverse_width.y, cells.y),
                 cell_along(p.z, inverse_width.z, cells.z)}};
    }

    // Locates a point of a second set, which may lie anywhere. A point that is out of reach of the
    // brick stays out of reach, but is moved near enough for its ticks to be subtracted.
    NBOR_INLINE Location locate_near(Vec3 position) const {
        Location location = locate(position);
        const Vec3 border{2 * reach, 2 * reach, 2 * reach};
        const Vec3 brick{cells.x * width.x, cells.y * width.y, cells.z * width.z};
        location.point = lower_corner(upper_corner(location.point, -1 * border), brick + border);
        return location;
    }

    using Tiling::shift_of;
    NBOR_INLINE Shift shift_of(Vec3 periods_taken) const {
        return to_shift(combine(periods_taken, in_cell_rows));
    }

    NBOR_INLINE double cell_count() const { return sets * cells.x * cells.y * cells.z; }

    // Numbers the cells by pencil, which is a row of cells along x. cell.x may be one past the end.
    NBOR_INLINE int32_t dense_key(double set, Vec3 cell) const {
        const double pencil = multiply_add(multiply_add(set, cells.z, cell.z), cells.y, cell.y);
        return static_cast<int32_t>(multiply_add(pencil, cells.x, cell.x));
    }

    // Key may be a 64-bit type if key_bits() is at most 64.
    template <class Key = CellKey>
    NBOR_INLINE Key sparse_key(double set, Vec3 cell) const {
        const Key layer = whole_bits(set * cells.z + cell.z);
        return (layer * whole_bits(cells.y) + whole_bits(cell.y)) * whole_bits(cells.x) +
               whole_bits(cell.x);
    }

    NBOR_HD int32_t key_bits() const { return ilogb(cell_count() * (1 + 0x1p-40)) + 1; }

  private:
    NBOR_INLINE static double along(Vec3 v, Vec3 axis) {
        return multiply_add(v.z, axis.z, multiply_add(v.y, axis.y, v.x * axis.x));
    }

    // Returns the interval that holds `ticks`. A point on a boundary may go to either side.
    NBOR_INLINE static double interval_of(double ticks, double per_tick) {
        return nearest_integer(multiply_add(ticks, per_tick, -0.5));
    }

    // Rounding can leave a point just outside the brick; the slack covers that.
    NBOR_INLINE static double cell_along(double ticks, double per_tick, double count) {
        return clamped(interval_of(ticks, per_tick), 0.0, count - 1);
    }
};

} // namespace nbor
