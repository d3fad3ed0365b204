// The cell, and the coordinates in which domains are boxes.
#pragma once

#include <array>
#include <cstdint>

#include "memory.hpp"
#include "world.hpp"

namespace nbor::mpi {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;
using Shift = std::array<int32_t, 3>;

inline double dot(const Vector &u, const Vector &v) {
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

struct Cell {
    int dimensions = 3;
    std::array<bool, 3> periodic{};
    Matrix rows{}; // zero on open axes and past the dimensions

    static Cell of(const nbor_system &system, const Memory &memory);

    void hash_into(World &world) const;
    bool has_axes_of(const Cell &other) const {
        return dimensions == other.dimensions && periodic == other.periodic;
    }
    // In the order of the list's own formula.
    double displacement(const Shift &shift, int component) const {
        return (shift[0] * rows[0][component] + shift[1] * rows[1][component]) +
               shift[2] * rows[2][component];
    }
};

// Whole numbers of the cell's rows that span the same lattice. They are the identity unless the
// cell is skewed by more than a whole row, where a box's halo would hold far too many images.
Matrix compact_basis(const Cell &cell);

// A periodic axis counts rows of the basis from the corner; an open one, length along a direction
// at right angles to all other axes.
class CoordinateFrame {
  public:
    CoordinateFrame(const Cell &cell, const Matrix &basis, const Vector &corner);

    const Cell &cell() const { return cell_; }
    const Matrix &basis() const { return basis_; }
    const Matrix &axes() const { return axes_; }
    const Vector &corner() const { return corner_; }

    Vector coordinates(const Vector &x) const {
        return {dot(axes_[0], x) - corner_[0], dot(axes_[1], x) - corner_[1],
                dot(axes_[2], x) - corner_[2]};
    }
    // The most that a coordinate changes over a unit of length.
    double per_length(int axis) const;
    // Whole steps along the axes, as a shift in the cell's own rows.
    Shift shift(const Vector &steps) const;
    // A bound on what rounding adds to the difference in a coordinate between a particle and a
    // ghost within `range`, when no position's component exceeds that of `extent`.
    double rounding(int axis, const Vector &extent, double range, int32_t precision) const;

  private:
    Cell cell_;
    Matrix basis_;
    Matrix axes_{};
    Vector corner_{};
    double skewness_ = 1; // the product of the rows' lengths over the volume
};

} // namespace nbor::mpi
