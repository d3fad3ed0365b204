#include "coordinate_frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace nbor::mpi {
namespace {

constexpr Matrix identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

double length(const Vector &v) {
    return std::hypot(v[0], v[1], v[2]);
}

Vector scaled(const Vector &v, double factor) {
    return {v[0] * factor, v[1] * factor, v[2] * factor};
}

Vector plus(const Vector &u, double factor, const Vector &v) {
    return {u[0] + factor * v[0], u[1] + factor * v[1], u[2] + factor * v[2]};
}

Vector cross(const Vector &u, const Vector &v) {
    return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

Vector combine(const Vector &weights, const Matrix &rows) {
    return plus(plus(scaled(rows[0], weights[0]), weights[1], rows[1]), weights[2], rows[2]);
}

// Returns unit vectors along the periodic rows, and for each open axis one at right angles to the
// rest.
Matrix directions(const Cell &cell, const Matrix &rows) {
    Matrix result{};
    Matrix orthonormal{};
    const auto remainder = [&](Vector v) {
        for (const Vector &taken : orthonormal)
            v = plus(v, -dot(v, taken), taken);
        return v;
    };
    const auto unit = [](const Vector &v) { return scaled(v, 1 / length(v)); };
    for (int axis = 0; axis < 3; ++axis)
        if (cell.periodic[axis]) {
            result[axis] = unit(rows[axis]);
            orthonormal[axis] = unit(remainder(result[axis]));
        }
    for (int axis = 0; axis < 3; ++axis)
        for (int k = 0; k < 3 && !cell.periodic[axis]; ++k) {
            // One of the three Cartesian axes keeps at least 1 / sqrt(3) of its length.
            const Vector candidate = remainder(identity[(axis + k) % 3]);
            if (length(candidate) > 0.5) {
                result[axis] = orthonormal[axis] = unit(candidate);
                break;
            }
        }
    return result;
}

double determinant(const Matrix &m) {
    return dot(m[0], cross(m[1], m[2]));
}

// Shortens row i of the basis by adding multiples of other rows, if the gain is large enough.
// Returns whether it did.
bool shorten(const Cell &cell, Matrix &basis, int i) {
    const Vector row = combine(basis[i], cell.rows);
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    for (const int other : {j, k}) {
        const Vector by = combine(basis[other], cell.rows);
        const double tilt = cell.periodic[other] ? dot(row, by) / dot(by, by) : 0;
        if (std::abs(tilt) > 1.001) {
            basis[i] = plus(basis[i], -std::round(tilt), basis[other]);
            return true;
        }
    }
    // Three rows can lie nearly in a plane although no two are close.
    for (const int signs : {0, 1, 2, 3}) {
        const Vector sum =
            plus(plus(basis[i], signs % 2 ? 1 : -1, basis[j]), signs / 2 ? 1 : -1, basis[k]);
        if (cell.periodic[j] && cell.periodic[k] &&
            length(combine(sum, cell.rows)) < length(row) / 2) {
            basis[i] = sum;
            return true;
        }
    }
    return false;
}

} // namespace

Cell Cell::of(const nbor_system &system, const Memory &memory) {
    require(system.dimensions >= 0 && system.dimensions <= 3, "system.dimensions is ",
            system.dimensions, "; use 1 to 3");
    require(system.memory == NBOR_HOST || system.memory == NBOR_DEVICE, "system.memory is ",
            system.memory, "; use NBOR_HOST or NBOR_DEVICE");
    require(system.system_count == 0 && system.periodic_array == nullptr,
            "the system is a batch, which has no domains or ghosts; give each rank whole systems "
            "and call nbor_build alone");
    Matrix given{};
    if (system.cell_array != nullptr)
        memory.copy(NBOR_HOST, &given, system.memory, system.cell_array, sizeof given);

    Cell cell;
    cell.dimensions = system.dimensions == 0 ? 3 : system.dimensions;
    for (int axis = 0; axis < cell.dimensions; ++axis) {
        const int32_t kind = system.periodic[axis];
        require(kind == NBOR_OPEN || kind == NBOR_THROUGH_GHOSTS, "system.periodic[", axis, "] is ",
                kind, "; ghosts are the images here, so use NBOR_THROUGH_GHOSTS or NBOR_OPEN");
        cell.periodic[axis] = kind == NBOR_THROUGH_GHOSTS;
        for (int k = 0; k < cell.dimensions && cell.periodic[axis]; ++k) {
            const double value = system.cell_array ? given[axis][k] : system.cell[axis][k];
            require(std::abs(value) < 1e150, "cell[", axis, "][", k, "] is ", value,
                    "; it must be finite and below 1e150");
            cell.rows[axis][k] = value;
        }
    }
    require(std::abs(determinant(directions(cell, cell.rows))) > 1e-14,
            "the periodic rows of the cell are zero or linearly dependent");
    return cell;
}

void Cell::hash_into(World &world) const {
    world.hash_argument(dimensions);
    for (const Vector &row : rows)
        for (const double value : row)
            world.hash_argument(value);
}

Matrix compact_basis(const Cell &cell) {
    // Rounding could keep the loop going for ever. Any basis is valid, so it may stop early.
    constexpr int most_passes = 200;
    Matrix basis = identity;
    bool changed = true;
    for (int pass = 0; changed && pass < most_passes; ++pass) {
        changed = false;
        for (int axis = 0; axis < 3; ++axis)
            changed |= cell.periodic[axis] && shorten(cell, basis, axis);
    }
    return basis;
}

CoordinateFrame::CoordinateFrame(const Cell &cell, const Matrix &basis, const Vector &corner)
    : cell_(cell), basis_(basis) {
    Matrix rows{};
    for (int axis = 0; axis < 3; ++axis)
        rows[axis] = combine(basis[axis], cell.rows);
    const Matrix units = directions(cell, rows);
    const double volume = determinant(units);
    skewness_ = 1 / std::abs(volume);
    for (int axis = 0; axis < 3; ++axis) {
        const double row_length = cell.periodic[axis] ? length(rows[axis]) : 1;
        axes_[axis] =
            scaled(cross(units[(axis + 1) % 3], units[(axis + 2) % 3]), 1 / (volume * row_length));
        corner_[axis] = cell.periodic[axis] ? corner[axis] : 0;
    }
}

double CoordinateFrame::per_length(int axis) const {
    return length(axes_[axis]);
}

Shift CoordinateFrame::shift(const Vector &steps) const {
    Shift result{};
    const Vector rows = combine(steps, basis_);
    for (int axis = 0; axis < 3; ++axis) {
        if (!(std::abs(rows[axis]) <= 0x1p30))
            fail(NBOR_LIMIT_EXCEEDED, "a particle or an image is ", rows[axis],
                 " cells away along axis ", axis, ", over the limit of 2^30");
        result[axis] = static_cast<int32_t>(rows[axis]);
    }
    return result;
}

// Each component of a ghost has gone through a few roundings of numbers no larger than `largest`:
// in double for the shift, the axes and the distance, and in the caller's precision if it is
// shifted. The factors leave room of several times their number.
double CoordinateFrame::rounding(int axis, const Vector &extent, double range,
                                 int32_t precision) const {
    const double in_double = 64 * std::numeric_limits<double>::epsilon() * skewness_;
    const double in_storage = precision == NBOR_F32 ? 4 * std::numeric_limits<float>::epsilon() : 0;
    double bound = in_double * std::abs(corner_[axis]);
    for (int k = 0; k < 3; ++k) {
        double shifted = 0;
        for (int step = 0; step < 3; ++step)
            for (int row = 0; row < 3; ++row)
                shifted += (3 * range * per_length(step) + 2) *
                           std::abs(basis_[step][row] * cell_.rows[row][k]);
        const double largest = extent[k] + shifted + range;
        bound += std::abs(axes_[axis][k]) * largest * (in_double + (shifted > 0 ? in_storage : 0));
        // An entry of the axes that should be 0 may be off by the rounding of the others.
        bound += per_length(axis) * (shifted + range) * in_double;
    }
    return bound;
}

} // namespace nbor::mpi
