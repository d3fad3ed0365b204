// Which pairs are listed: cutoffs, half lists, bodies and exclusions, stated once.
#pragma once

#include "lib/geometry/lattice.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

enum class CutoffKind : int32_t { uniform, sum, max, own, by_type };

struct Rule {
    CutoffKind kind = CutoffKind::uniform;
    double cutoff = 0; // by type: the table's largest entry; infinite if only `nearest` limits
    double skin = 0;
    double radius_scale = 1;
    int32_t type_count = 0;
    const double *type_cutoffs = nullptr;
    const float *type_fractions = nullptr; // (r / the largest r)^2, or -1 for a pair that is off
    const double *type_radii = nullptr;    // no pair's r is above the mean of its two
    int32_t pairs = NBOR_FULL;
    int32_t nearest = 0;
    Shift exclusion_actions{};
    uint32_t moved_bit = 0; // flags an entry until it has been moved to its row's end
    bool inclusive = false;
    bool self_pairs = false;

    NBOR_INLINE bool uses_radii() const {
        return kind != CutoffKind::uniform && kind != CutoffKind::by_type;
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

    // The r that a particle stands for. Not under a uniform cutoff.
    NBOR_INLINE double own_radius(const Attributes &particles, int32_t i) const {
        return uses_radii() ? largest_cutoff(particles.radii.real(i)) + skin
                            : type_radii[particles.type(i)];
    }

    // Whether a pair's r is bounded by the mean of two own radii, and not by one of them.
    NBOR_INLINE bool averages() const {
        return kind == CutoffKind::sum || kind == CutoffKind::by_type;
    }

    // A pair's r is at most the sum of its two extents, the larger one, or the row's.
    NBOR_INLINE double extent(const Attributes &particles, int32_t i) const {
        return own_radius(particles, i) * (averages() ? 0.5 : 1.0);
    }

    // r, or a negative number for a pair that is never listed.
    NBOR_INLINE double list_radius(const Attributes &input, int32_t i, const Attributes &sources,
                                   int32_t j) const {
        if (kind == CutoffKind::uniform)
            return cutoff + skin;
        if (kind != CutoffKind::by_type)
            return cutoff_of_radii(input.radii.real(i), sources.radii.real(j)) + skin;
        const double entry = type_cutoffs[int64_t{input.type(i)} * type_count + sources.type(j)];
        return entry > 0 ? entry + skin : -1;
    }

    // The bits that the entry of an excluded pair gets.
    NBOR_INLINE uint32_t marks_of_level(int32_t level) const {
        const int32_t action = exclusion_actions[level - 1];
        return action == NBOR_MARK          ? static_cast<uint32_t>(level) << 30
               : action == NBOR_MOVE_TO_END ? moved_bit
                                            : 0;
    }

    // A level whose entries get these bits, or 0 for none.
    NBOR_INLINE int32_t level_with_marks(uint32_t marks) const {
        return marks == 0 ? 0 : marks == marks_of_level(1) ? 1 : marks == marks_of_level(2) ? 2 : 3;
    }

    NBOR_INLINE bool is_within(Vec3 d, double r) const {
        const double d2 = length_squared(d);
        const bool within = inclusive ? d2 <= r * r : d2 < r * r;
        return within & (r >= 0);
    }
};

// A strict order of tags. Scrambled, because tags tend to follow position, and the rank with the
// lower ones would get a whole boundary's pairs.
NBOR_INLINE int64_t tag_precedence(int64_t tag) {
    return static_cast<int64_t>(scrambled(static_cast<uint64_t>(tag)));
}

// Whether this rank, and not the one that owns ghost j, lists the pair under NBOR_HALF.
NBOR_INLINE bool lists_ghost_pair(int64_t tag_i, int64_t tag_j, Vec3 d, double r) {
    if (tag_i != tag_j)
        return tag_precedence(tag_i) < tag_precedence(tag_j);
    const double tolerance = 1e-4 * r;
    return (fabs(d.z) > tolerance ? d.z : fabs(d.y) > tolerance ? d.y : d.x) > 0;
}

NBOR_INLINE bool comes_first_by_index(int32_t i, int32_t j, Shift shift) {
    return i != j ? i < j : !(shift < Shift{});
}

// In a cell under 2 r, motion can change which image of an excluded pair is the nearest. The least
// lead of any such image is kept, in these parts of the largest r.
inline constexpr int32_t no_tight_exclusion = 1 << 20;

struct PairDecision {
    bool listed = false;
    uint32_t bits = 0; // to add to the entry
};

// The whole rule for one pair. Under NBOR_HALF the search itself offers a pair of two owned
// particles, or of two ghosts, from one side only, and never offers a ghost an owned particle.
struct ExactTest {
    const Rule &rule;
    const Input &input;
    const Vec3 *positions;
    const PointSet &sources;
    const Mat3 &cell;
    const Lattice &repeats; // of the periodic rows and those through ghosts
    double largest_radius;
    int32_t &tightest_exclusion;

    NBOR_INLINE Vec3 vector(int32_t i, int32_t j, Shift shift) const {
        return displacement(positions[i], sources.positions[j], shift, cell);
    }

    NBOR_HD PairDecision operator()(int32_t i, int32_t j, Shift shift) const {
        return decide(i, j, shift, vector(i, j, shift));
    }

    NBOR_INLINE PairDecision decide(int32_t i, int32_t j, Shift shift, Vec3 d) const {
        const double r = rule.list_radius(input, i, sources, j);
        if (!rule.is_within(d, r) ||
            (i == j && is_zero(shift) && !rule.self_pairs && !sources.two_sets))
            return {};
        if (rule.pairs == NBOR_HALF_BY_INDEX && !comes_first_by_index(i, j, shift))
            return {};
        if (rule.pairs == NBOR_HALF && i < input.owned && j >= input.owned &&
            !lists_ghost_pair(input.tag(i), input.tag(j), d, r))
            return {};
        if (input.body(i) >= 0 && input.body(i) == sources.body(j))
            return {};
        return input.exclusions && i < input.owned ? apply_exclusions(i, j, d) : PairDecision{true};
    }

    NBOR_HD PairDecision apply_exclusions(int32_t i, int32_t j, Vec3 d) const {
        const int32_t level = input.exclusions.of(i).level_of(sources.tag(j));
        if (level == 0 || !repeats.is_nearest_image(d))
            return {true};
        const int32_t action = rule.exclusion_actions[level - 1];
        if (action != NBOR_KEEP && repeats.shortest_squared <= squared(2.02 * largest_radius))
            atomic_lower(&tightest_exclusion,
                         static_cast<int32_t>(
                             clamped(repeats.lead_of_nearest(d) / largest_radius, 0.0, 1.0) *
                             no_tight_exclusion));
        return {action != NBOR_DROP, rule.marks_of_level(level)};
    }
};

} // namespace nbor
