// Says how far apart a pair may be: by one cutoff, a rule over two radii, or a table by type.
// Outside this folder, only the sweeps' vector forms of these rules name a CutoffKind.
#pragma once

#include "lib/rule/input.hpp"

namespace nbor {

enum class CutoffKind : int32_t { uniform, sum, max, own, by_type };

// A pair's r is its cutoff plus the skin.
struct Cutoff {
    CutoffKind kind = CutoffKind::uniform;
    bool inclusive = false;
    bool has_pairs_off = false; // The table switches some pair of types off.
    // With types this is the table's largest entry. With only `nearest` it is infinite.
    double cutoff = 0;
    double shortest_cutoff = 0; // This is the table's smallest entry that is not off.
    double skin = 0;
    double radius_scale = 1;
    const double *type_cutoffs = nullptr;
    // Each fraction is (r / the largest r)^2, or -1 for a pair of types that is off.
    const float *type_fractions = nullptr;
    const double *type_radii = nullptr; // No pair's r is above the mean of its two types' radii.
    // A table whose entries are all equal gives a uniform cutoff, whose types are only checked.
    int32_t type_count = 0;

    NBOR_INLINE bool is_uniform() const { return kind == CutoffKind::uniform; }
    NBOR_INLINE bool uses_types() const { return kind == CutoffKind::by_type; }
    NBOR_INLINE bool uses_radii() const { return !is_uniform() && !uses_types(); }

    // Radii that are added may be negative, and a pair of images of one particle has its radius
    // twice.
    NBOR_INLINE bool adds_radii() const { return kind == CutoffKind::sum; }
    NBOR_INLINE bool takes_larger_radius() const { return kind == CutoffKind::max; }
    NBOR_INLINE bool ignores_source_radii() const { return kind == CutoffKind::own; }

    // Returns how much a pair's cutoff can grow when one of its radii grows by `growth`.
    NBOR_INLINE double growth_of_cutoff(double growth) const {
        return adds_radii() ? growth : radius_scale * growth;
    }

    // Returns the length that negative radii cancel out of the cutoff. Its rounding error remains.
    NBOR_INLINE double cancelled_length(double largest_radius) const {
        return adds_radii() ? larger(-largest_radius, 0.0) : 0;
    }

    NBOR_INLINE bool is_unbounded() const { return !is_finite(cutoff); }

    NBOR_INLINE double cutoff_of_radii(double radius_i, double radius_j) const {
        if (kind == CutoffKind::sum)
            return (radius_i + radius_j) + cutoff;
        return radius_scale * (kind == CutoffKind::max ? larger(radius_i, radius_j) : radius_i);
    }

    NBOR_INLINE double largest_cutoff(double largest_radius) const {
        return uses_radii() ? cutoff_of_radii(largest_radius, largest_radius) : cutoff;
    }

    // Returns the particle's own r, which follows from its radius or its type alone.
    NBOR_INLINE double own_radius(const Attributes &particles, int32_t i) const {
        assert(!is_uniform() && "particles have an r of their own only with radii or types");
        return uses_radii() ? largest_cutoff(particles.radii.real(i)) + skin
                            : type_radii[particles.type(i)];
    }

    // Returns whether a pair's r is bounded by the mean of two own radii, and not by one of them.
    NBOR_INLINE bool averages() const {
        return kind == CutoffKind::sum || kind == CutoffKind::by_type;
    }

    // Returns the particle's share of r. Depending on the rule, a pair's r is at most the sum of
    // its two extents, the larger of them, or the extent of particle i.
    NBOR_INLINE double extent(const Attributes &particles, int32_t i) const {
        return own_radius(particles, i) * (averages() ? 0.5 : 1.0);
    }

    // Returns the pair's r, or a negative number if the pair is never listed.
    NBOR_INLINE double list_radius(const Attributes &input, int32_t i, const Attributes &sources,
                                   int32_t j) const {
        if (kind == CutoffKind::uniform)
            return cutoff + skin;
        if (kind != CutoffKind::by_type)
            return cutoff_of_radii(input.radii.real(i), sources.radii.real(j)) + skin;
        const double entry = type_cutoffs[int64_t{input.type(i)} * type_count + sources.type(j)];
        return entry > 0 ? entry + skin : -1;
    }

    NBOR_INLINE bool is_within(Vec3 d, double r) const {
        const double d2 = length_squared(d);
        const bool within = inclusive ? d2 <= r * r : d2 < r * r;
        return within & (r >= 0);
    }
};

} // namespace nbor
