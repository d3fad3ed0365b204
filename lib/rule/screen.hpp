// The screen reduces the pair rule to 32-bit comparisons, which a search makes many at a time. They
// settle nearly every pair; the rest go to the ExactTest. The band bounds the rounding error of
// d2 - r2 in float, and a rank decides which side lists a pair in a half list. For row i and
// candidate j:
//
//   not listed   d2 - r2 >= band, or rank(j) < rank(i), or body(j) == body(i)
//   in doubt     d2 - r2 > -band, or rank(j) == rank(i), or i excludes j in a tight cell
//   listed       otherwise, unless i excludes j at a level that is dropped
#pragma once

#include "lib/geometry/grid.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

class Screen {
  public:
    NBOR_INLINE Screen(const Rule &rule, const Input &input, const Tiling &tiling)
        : rule_(rule), input_(input), ticks_(tiling.ticks_per_length) {}

    NBOR_INLINE static bool uses_ranks(const Rule &rule, bool meets_ghosts) {
        return rule.pairs == NBOR_HALF_BY_INDEX || (rule.pairs == NBOR_HALF && meets_ghosts);
    }

    // Returns whether the distance alone decides each pair, against a single radius.
    NBOR_INLINE static bool is_plain(const Rule &rule, const Input &input, bool meets_ghosts) {
        return rule.is_uniform() && !uses_ranks(rule, meets_ghosts) && !input.bodies &&
               !input.exclusions;
    }

    // Ranks are not negative, so their differences do not overflow.
    NBOR_INLINE static int32_t rank_of_tag(int64_t tag) {
        return static_cast<int32_t>(tag_precedence(tag) >> 34) + (1 << 29) + 1;
    }
    NBOR_INLINE int32_t row_rank(int32_t i) const {
        if (rule_.pairs == NBOR_HALF_BY_INDEX)
            return i;
        return rule_.pairs == NBOR_HALF && i < input_.owned ? rank_of_tag(input_.tag(i)) : 0;
    }
    NBOR_INLINE int32_t candidate_rank(int32_t j) const {
        if (rule_.pairs == NBOR_HALF_BY_INDEX)
            return j;
        return rule_.pairs == NBOR_HALF && j >= input_.owned ? rank_of_tag(input_.tag(j))
                                                             : INT32_MAX;
    }

    NBOR_INLINE int32_t row_body(int32_t i) const {
        const int32_t body = input_.body(i);
        return body < 0 ? -2 : body;
    }
    NBOR_INLINE static int32_t candidate_body(const Attributes &sources, int32_t j) {
        return larger(sources.body(j), -1);
    }

    // Returns a row's exclusions, less those at its end that change nothing.
    NBOR_INLINE static Excluded acting(Excluded row, Shift actions) {
        if (!row.levels && actions.c == NBOR_KEEP)
            row.count = actions.b != NBOR_KEEP   ? row.level_3_begin
                        : actions.a != NBOR_KEEP ? row.level_2_begin
                                                 : 0;
        return row;
    }

    // Returns Cutoff::extent in ticks.
    NBOR_INLINE float size(const Attributes &particles, int32_t i) const {
        return static_cast<float>(ticks_ * rule_.extent(particles, i));
    }

    // Returns the r2 of particle i with each type, as fractions of the largest r2.
    NBOR_INLINE const float *type_fractions(int32_t i) const {
        return rule_.type_fractions + int64_t{input_.type(i)} * rule_.type_count;
    }

  private:
    const Rule &rule_;
    const Input &input_;
    double ticks_;
};

} // namespace nbor
