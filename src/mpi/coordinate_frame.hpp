// This file has the simulation cell, and the fractional coordinates in which domains are boxes.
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
    Matrix rows{}; // Entries are zero on open axes and past the dimensions.

    static Cell of(const nbor_system &system, const Memory &memory);

    void hash_into(World &world) const;
    bool has_axes_of(const Cell &other) const {
        return dimensions == other.dimensions && periodic == other.periodic;
    }
    // Returns one component of shift * cell, summed in the same order as in nbor.h.
    double displacement(const Shift &shift, int component) const {
        return (shift[0] * rows[0][component] + shift[1] * rows[1][component]) +
               shift[2] * rows[2][component];
    }
};

// Returns integer combinations of the cell's rows that span the same lattice. They are the identity
// unless the cell is tilted by more than a whole row, where a box's halo would hold far too many
// images.
Matrix compact_basis(const Cell &cell);

// Along a periodic axis, a coordinate counts rows of the basis from the corner. Along an open axis,
// it is the length in a direction at right angles to all other axes.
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
    // Returns the most that a coordinate changes over a unit of length.
    double per_length(int axis) const;
    // Converts whole steps along the basis into a shift in the cell's own rows.
    Shift shift(const Vector &steps) const;
    // Returns a bound on what rounding adds to the difference in a coordinate between a particle
    // and a ghost within `range`. No position's component may exceed that of `extent`.
    double rounding(int axis, const Vector &extent, double range, int32_t precision) const;

  private:
    Cell cell_;
    Matrix basis_;
    Matrix axes_{};
    Vector corner_{};
    double skewness_ = 1; // This is the product of the rows' lengths divided by the volume.
};

} // namespace nbor::mpi
