// Decides whether one pair is listed, by the defining formula (displacement) and the whole rule.
#pragma once

#include "lib/geometry/lattice.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

// In a cell shorter than 2 r, motion can change which image of an excluded pair is the nearest. The
// search records the least lead_of_nearest of such pairs, scaled so that the largest r is this.
inline constexpr int32_t no_tight_exclusion = 1 << 20;

// Returns false only if no two images of a particle can both be within 1.01 r of one point.
NBOR_INLINE bool is_tight(const Repeats &repeats, double r) {
    return repeats.shortest_squared <= squared(2.02 * r);
}

// Tells the nearest image of a pair, which is the one that an exclusion applies to.
struct NearestImages {
    Repeats repeats; // These are the periodic rows and the NBOR_THROUGH_GHOSTS rows.
    int32_t tightest_exclusion;
};

struct PairDecision {
    bool listed = false;
    uint32_t bits = 0; // These mark bits are added to the entry.
};

// Under NBOR_HALF the search itself offers a pair of two owned particles, or of two ghosts, from
// one side only, and never offers a ghost an owned particle.
struct ExactTest {
    const Rule &rule;
    const Input &input;
    const Vec3 *positions;
    const PointSet &sources;
    const Mat3 &cell;
    double largest_radius;
    NearestImages *images; // This may be null if all axes are open, or nothing is excluded.

    NBOR_INLINE Vec3 vector(int32_t i, int32_t j, Shift shift) const {
        return displacement(positions[i], sources.positions[j], shift, cell);
    }

    NBOR_INLINE PairDecision decide(int32_t i, int32_t j, Shift shift, Vec3 d) const {
        if (!passes(i, j, shift, d))
            return {};
        return input.exclusions && i < input.owned
                   ? apply_exclusion(input.exclusions.of(i).level_of(sources.tag(j)), d)
                   : PairDecision{true};
    }

    // This serves a caller that knows the level at which i excludes j, which is 0 if it does not.
    NBOR_INLINE PairDecision decide(int32_t i, int32_t j, Shift shift, int32_t level) const {
        const Vec3 d = vector(i, j, shift);
        return passes(i, j, shift, d) ? apply_exclusion(level, d) : PairDecision{};
    }

    // Returns whether the pair is listed if it is not excluded.
    NBOR_INLINE bool passes(int32_t i, int32_t j, Shift shift, Vec3 d) const {
        const double r = rule.list_radius(input, i, sources, j);
        if (!rule.is_within(d, r) ||
            (i == j && is_zero(shift) && !rule.self_pairs && !rule.two_sets))
            return false;
        if (rule.pairs == NBOR_HALF_BY_INDEX && !comes_first_by_index(i, j, shift))
            return false;
        if (rule.pairs == NBOR_HALF && i < input.owned && j >= input.owned &&
            !lists_ghost_pair(input.tag(i), input.tag(j), d, r))
            return false;
        return input.body(i) < 0 || input.body(i) != sources.body(j);
    }

    NBOR_HD PairDecision apply_exclusion(int32_t level, Vec3 d) const {
        if (level == 0 || (images && !images->repeats.is_nearest_image(d)))
            return {true};
        const int32_t action = rule.exclusion_actions[level - 1];
        if (action != NBOR_KEEP && images && is_tight(images->repeats, largest_radius))
            atomic_lower(
                &images->tightest_exclusion,
                static_cast<int32_t>(
                    clamped(images->repeats.lead_of_nearest(d) / largest_radius, 0.0, 1.0) *
                    no_tight_exclusion));
        return {action != NBOR_DROP, rule.marks_of_level(level)};
    }
};

} // namespace nbor
