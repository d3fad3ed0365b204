// Defines vectors, and the formula for a pair's distance.
#pragma once

#include "lib/base/portable.hpp"

namespace nbor {

struct Vec3 {
    double x, y, z;

    NBOR_INLINE double &operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    NBOR_INLINE double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

NBOR_INLINE Vec3 operator+(Vec3 a, Vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
NBOR_INLINE Vec3 operator-(Vec3 a, Vec3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
NBOR_INLINE Vec3 operator*(double factor, Vec3 a) {
    return {factor * a.x, factor * a.y, factor * a.z};
}
NBOR_INLINE bool operator==(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
NBOR_INLINE double dot(Vec3 a, Vec3 b) {
    return (a.x * b.x + a.y * b.y) + a.z * b.z;
}
NBOR_INLINE Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
NBOR_INLINE double length_squared(Vec3 a) {
    return dot(a, a);
}
NBOR_INLINE double length(Vec3 a) {
    return sqrt(length_squared(a));
}
NBOR_INLINE Vec3 absolute(Vec3 a) {
    return {fabs(a.x), fabs(a.y), fabs(a.z)};
}
NBOR_INLINE Vec3 lower_corner(Vec3 a, Vec3 b) {
    return {smaller(a.x, b.x), smaller(a.y, b.y), smaller(a.z, b.z)};
}
NBOR_INLINE Vec3 upper_corner(Vec3 a, Vec3 b) {
    return {larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)};
}
NBOR_INLINE double largest_component(Vec3 a) {
    return larger(larger(fabs(a.x), fabs(a.y)), fabs(a.z));
}
NBOR_INLINE bool is_finite(Vec3 a) {
    return is_finite(a.x) && is_finite(a.y) && is_finite(a.z);
}
NBOR_INLINE Vec3 unit_vector(int axis) {
    return {axis == 0 ? 1.0 : 0.0, axis == 1 ? 1.0 : 0.0, axis == 2 ? 1.0 : 0.0};
}

// A box is empty until something is added.
struct Box {
    Vec3 low{INFINITY, INFINITY, INFINITY};
    Vec3 high{-INFINITY, -INFINITY, -INFINITY};

    NBOR_INLINE void merge(const Box &other) {
        low = lower_corner(low, other.low);
        high = upper_corner(high, other.high);
    }
    NBOR_INLINE void add(Vec3 point) { merge({point, point}); }
    NBOR_INLINE bool is_empty() const { return low.x > high.x; }

    // Returns the distance from the point to the box along each axis.
    NBOR_INLINE Vec3 gap_to(Vec3 point) const {
        return upper_corner(upper_corner(low - point, point - high), {});
    }
};

struct Mat3 {
    Vec3 a, b, c;

    NBOR_INLINE Vec3 &operator[](int row) { return row == 0 ? a : row == 1 ? b : c; }
    NBOR_INLINE Vec3 operator[](int row) const { return row == 0 ? a : row == 1 ? b : c; }
};

NBOR_INLINE bool operator==(const Mat3 &m, const Mat3 &n) {
    return m.a == n.a && m.b == n.b && m.c == n.c;
}
NBOR_INLINE Mat3 identity() {
    return {unit_vector(0), unit_vector(1), unit_vector(2)};
}
// Returns the weighted sum of the rows.
NBOR_INLINE Vec3 combine(Vec3 weights, const Mat3 &rows) {
    return (weights.x * rows.a + weights.y * rows.b) + weights.z * rows.c;
}
// Returns the dot product of v with each row.
NBOR_INLINE Vec3 project(Vec3 v, const Mat3 &rows) {
    return {dot(v, rows.a), dot(v, rows.b), dot(v, rows.c)};
}
NBOR_INLINE Vec3 row_lengths(const Mat3 &m) {
    return {length(m.a), length(m.b), length(m.c)};
}

// A shift S names a periodic image by multiples of the cell's rows. Its arithmetic is modulo 2^32,
// because a pair's shift always fits 32 bits but its terms may not.
struct Shift {
    int32_t a, b, c;

    NBOR_INLINE int32_t operator[](int row) const { return row == 0 ? a : row == 1 ? b : c; }
};

NBOR_INLINE int32_t wrapping_sum(int32_t p, int32_t q) {
    return static_cast<int32_t>(static_cast<uint32_t>(p) + static_cast<uint32_t>(q));
}
NBOR_INLINE int32_t wrapping_difference(int32_t p, int32_t q) {
    return static_cast<int32_t>(static_cast<uint32_t>(p) - static_cast<uint32_t>(q));
}
NBOR_INLINE Shift operator+(Shift s, Shift t) {
    return {wrapping_sum(s.a, t.a), wrapping_sum(s.b, t.b), wrapping_sum(s.c, t.c)};
}
NBOR_INLINE Shift operator-(Shift s, Shift t) {
    return {wrapping_difference(s.a, t.a), wrapping_difference(s.b, t.b),
            wrapping_difference(s.c, t.c)};
}
NBOR_INLINE Shift operator*(int32_t times, Shift s) {
    const auto factor = static_cast<uint32_t>(times);
    return {static_cast<int32_t>(factor * static_cast<uint32_t>(s.a)),
            static_cast<int32_t>(factor * static_cast<uint32_t>(s.b)),
            static_cast<int32_t>(factor * static_cast<uint32_t>(s.c))};
}
NBOR_INLINE bool is_zero(Shift s) {
    return (s.a | s.b | s.c) == 0;
}
NBOR_INLINE bool operator<(Shift s, Shift t) {
    return s.a != t.a ? s.a < t.a : s.b != t.b ? s.b < t.b : s.c < t.c;
}
NBOR_INLINE Shift to_shift(Vec3 whole) {
    return {static_cast<int32_t>(low_word(whole.x)), static_cast<int32_t>(low_word(whole.y)),
            static_cast<int32_t>(low_word(whole.z))};
}
NBOR_INLINE Vec3 to_vector(Shift s) {
    return {static_cast<double>(s.a), static_cast<double>(s.b), static_cast<double>(s.c)};
}

// With length_squared, this is the defining formula of a distance. The build forbids fusing it.
// Rows of open axes are zero here, so what the caller left in them never matters.
NBOR_INLINE Vec3 displacement(Vec3 from, Vec3 to, Shift shift, const Mat3 &cell) {
    return (to - from) + combine(to_vector(shift), cell);
}

} // namespace nbor
