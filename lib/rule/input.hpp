// The caller's arrays, read in place whatever their precision, stride and dimension.
#pragma once

#include "lib/geometry/vectors.hpp"
#include "nbor.h"

namespace nbor {

template <class T>
NBOR_INLINE T load(const char *address) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    // GPUs copy byte by byte unless they are told of the alignment.
    if (reinterpret_cast<uintptr_t>(address) % sizeof(T) == 0)
        return *reinterpret_cast<const T *>(address);
#endif
    T value;
    __builtin_memcpy(&value, address, sizeof value);
    return value;
}

NBOR_INLINE int64_t bytes_of_real(int32_t precision) {
    return precision == NBOR_F64 ? 8 : 4;
}

// A column has one number for each particle.
struct Column {
    const char *data = nullptr;
    int64_t stride = 0;
    int32_t bytes = 0; // A number has 4 or 8 bytes.

    NBOR_INLINE explicit operator bool() const { return data != nullptr; }

    // A low bit that is clear here is clear in the address of every number.
    NBOR_INLINE uint32_t address_bits() const {
        return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(data) | stride);
    }
    template <class T>
    NBOR_INLINE T aligned(int64_t i) const {
        return *reinterpret_cast<const T *>(data + i * stride);
    }

    template <class T>
    NBOR_INLINE T at(int64_t i) const {
        return load<T>(data + i * stride);
    }

    NBOR_INLINE double real(int64_t i) const { return bytes == 8 ? at<double>(i) : at<float>(i); }
    NBOR_INLINE int64_t integer(int64_t i) const {
        return bytes == 8 ? at<int64_t>(i) : at<int32_t>(i);
    }
};

// These are the exclusions of one particle.
struct Excluded {
    Column tags;
    const int32_t *levels = nullptr;
    int64_t count = 0;
    int64_t level_2_begin = 0; // These two give the levels if there is no array of them.
    int64_t level_3_begin = 0;

    NBOR_INLINE int32_t level(int64_t k) const {
        return levels ? levels[k] : k < level_2_begin ? 1 : k < level_3_begin ? 2 : 3;
    }

    NBOR_INLINE Excluded part(int64_t begin, int64_t end) const {
        const auto within = [&](int64_t k) { return clamped(k, begin, end) - begin; };
        return {{tags.data + begin * tags.stride, tags.stride, tags.bytes},
                levels ? levels + begin : nullptr,
                end - begin,
                within(level_2_begin),
                within(level_3_begin)};
    }

    // Returns 0 if the tag is not excluded.
    NBOR_INLINE int32_t level_of(int64_t tag) const {
        for (int64_t k = 0; k < count; k++)
            if (tags.integer(k) == tag)
                return level(k);
        return 0;
    }
};

struct Exclusions {
    Column rows; // With offsets, the stride is that of one tag.
    const int64_t *offsets = nullptr;
    const int32_t *levels = nullptr;
    Column counts;
    int32_t counts_per_row = 1;

    NBOR_INLINE explicit operator bool() const { return offsets != nullptr || counts; }

    NBOR_INLINE Excluded of(int64_t i) const {
        if (offsets) {
            const int64_t begin = offsets[i];
            const int64_t count = offsets[i + 1] - begin;
            return {{rows.data + begin * rows.bytes, rows.bytes, rows.bytes},
                    levels ? levels + begin : nullptr,
                    count,
                    count,
                    count};
        }
        const Column tags{rows.data + i * rows.stride, rows.bytes, rows.bytes};
        const Column totals{counts.data + i * counts.stride, counts_per_row == 3 ? 4 : 0, 4};
        return {tags, nullptr, totals.integer(2), totals.integer(0), totals.integer(1)};
    }
};

// A list can be kept only while the shape of the input stays the same.
struct Shape {
    int32_t owned = 0;
    int32_t total = 0;
    int32_t dimensions = 3;
    int32_t precision = NBOR_F64;
    int32_t systems = 0; // Only a batch has a count of systems.
    // Each axis is NBOR_OPEN, NBOR_PERIODIC or NBOR_THROUGH_GHOSTS. If the systems of a batch have
    // their own axes, all are periodic here.
    Shift axes{};

    NBOR_INLINE bool has_axis(int32_t kind) const {
        return axes.a == kind || axes.b == kind || axes.c == kind;
    }
    NBOR_INLINE bool has_ghosts() const { return total > owned; }
    // Ghosts are indexed apart from the owned particles.
    NBOR_INLINE int32_t particle_sets() const { return has_ghosts() ? 2 : 1; }
    NBOR_INLINE bool is_batch() const { return systems > 0; }
    NBOR_INLINE int32_t frame_count() const { return larger(systems, 1); }

    bool operator==(const Shape &other) const {
        return owned == other.owned && total == other.total && dimensions == other.dimensions &&
               precision == other.precision && systems == other.systems &&
               is_zero(axes - other.axes);
    }
};

// The rules know this much of either particle of a pair, beside its position.
struct Attributes {
    Column tags, radii, types, bodies;
    int32_t index_base = 0;

    NBOR_INLINE int64_t tag(int64_t i) const { return tags ? tags.integer(i) : i + index_base; }
    NBOR_INLINE int32_t type(int64_t i) const {
        return wrapping_difference(static_cast<int32_t>(types.integer(i)), index_base);
    }
    NBOR_INLINE int32_t body(int64_t i) const {
        return bodies ? static_cast<int32_t>(bodies.integer(i)) : -1;
    }
};

// The systems of a call, and their cells.
struct SystemCells : Shape {
    Mat3 cell{};
    const double *cell_array = nullptr;
    const int64_t *system_offsets = nullptr;
    const int32_t *periodic_array = nullptr;

    NBOR_HD Shift axes_of(int64_t system) const {
        if (!periodic_array)
            return axes;
        const int32_t *own = periodic_array + 3 * system;
        return {own[0], dimensions > 1 ? own[1] : 0, dimensions > 2 ? own[2] : 0};
    }

    // Returns the cell with zeros for open rows and missing dimensions.
    NBOR_HD Mat3 repeating_rows(int64_t system, Shift own_axes) const {
        const auto value = [&](int row, int axis) {
            if (axis >= dimensions || own_axes[row] == NBOR_OPEN)
                return 0.0;
            return cell_array ? cell_array[9 * system + (3 * row + axis)] : cell[row][axis];
        };
        const auto whole = [&](int row) {
            return Vec3{value(row, 0), value(row, 1), value(row, 2)};
        };
        return {whole(0), whole(1), whole(2)};
    }
};

struct Positions {
    Column x, y, z; // In fewer dimensions, y and z are empty.

    NBOR_INLINE Vec3 position(int64_t i) const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
        // A loop makes this test once, where Column::real makes two for each coordinate.
        if (z && ((x.address_bits() | y.address_bits() | z.address_bits()) & (x.bytes - 1)) == 0)
            return x.bytes == 8 ? aligned<double>(i) : aligned<float>(i);
#endif
        return {x.real(i), y ? y.real(i) : 0.0, z ? z.real(i) : 0.0};
    }

    template <class Real>
    NBOR_INLINE Vec3 aligned(int64_t i) const {
        return {x.aligned<Real>(i), y.aligned<Real>(i), z.aligned<Real>(i)};
    }
};

struct Input : SystemCells, Positions, Attributes {
    Column masses, softenings;
    Exclusions exclusions;
    int32_t memory = NBOR_HOST;
    bool subdomain = false;
};

// Particles whose positions have been copied: those of the input, or those that nbor_build_index
// took. The ones that entries name are called the sources.
struct PointSet : Attributes {
    const Vec3 *positions = nullptr;
    const int32_t *systems = nullptr; // Each particle of a batch has one.
    int32_t count = 0;

    NBOR_INLINE int32_t system_of(int64_t i) const { return systems ? systems[i] : 0; }
};

} // namespace nbor
