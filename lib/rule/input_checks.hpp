// Checks the values in the caller's arrays. The checks run where the arrays are, perhaps on a GPU,
// so they return a Fault and do not throw.
#pragma once

#include "lib/base/fault.hpp"
#include "lib/rule/cutoff.hpp"

namespace nbor {

NBOR_INLINE Fault check_position(int32_t i, Vec3 position) {
    if (is_finite(position))
        return {};
    return {FaultKind::position_not_finite, i,
            !is_finite(position.x)   ? position.x
            : !is_finite(position.y) ? position.y
                                     : position.z};
}

NBOR_INLINE Fault check_radius(const Cutoff &rule, int32_t i, double radius) {
    if (!is_finite(radius))
        return {FaultKind::radius_not_finite, i, radius};
    if (radius < 0 && !rule.adds_radii())
        return {FaultKind::radius_negative, i, radius};
    return {};
}

NBOR_INLINE Fault check_type(const Cutoff &rule, const Input &input, int32_t i) {
    if (input.type(i) >= 0 && input.type(i) < rule.type_count)
        return {};
    return {FaultKind::type_out_of_range, i, static_cast<double>(input.types.integer(i))};
}

NBOR_HD inline Fault check_exclusions(const Input &input, int32_t i) {
    const Exclusions &all = input.exclusions;
    if (all.offsets && (all.offsets[i] < 0 || all.offsets[i] > all.offsets[i + 1] ||
                        all.offsets[i + 1] > all.offsets[input.owned]))
        return {FaultKind::exclusion_range, i, static_cast<double>(all.offsets[i + 1])};
    const Excluded row = all.of(i);
    if (row.level_2_begin < 0 || row.level_2_begin > row.level_3_begin ||
        row.level_3_begin > row.count || (row.count > 0 && !all.rows) ||
        (!all.offsets && row.count * all.rows.bytes > all.rows.stride))
        return {FaultKind::exclusion_range, i, static_cast<double>(row.count)};
    for (int64_t k = 0; row.levels && k < row.count; k++)
        if (row.levels[k] < 1 || row.levels[k] > 3)
            return {FaultKind::exclusion_level, i, static_cast<double>(row.levels[k])};
    return {};
}

struct RadiusRange {
    double smallest = INFINITY;
    double largest = -INFINITY;

    NBOR_INLINE void merge(const RadiusRange &other) {
        smallest = smaller(smallest, other.smallest);
        largest = larger(largest, other.largest);
    }
    NBOR_INLINE RadiusRange or_one() const {
        return smallest > largest ? RadiusRange{1, 1} : *this;
    }
};

// A pass over all particles finds these bounds.
struct Bounds {
    Box box;
    RadiusRange radii;
    Fault fault;

    NBOR_INLINE void merge(const Bounds &other) {
        box.merge(other.box);
        radii.merge(other.radii);
        fault.merge(other.fault);
    }
};

} // namespace nbor
