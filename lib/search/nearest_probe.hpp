// Tests the places of one periodic image against one row of a search for nearest neighbors. Floats
// only prune and count: entries get their distance from the defining formula.
#pragma once

#include "lib/index/tree_walk.hpp"
#include "lib/rule/exact_test.hpp"
#include "lib/search/hits.hpp"

namespace nbor {

// Returns a distance within which a row lists every other particle that is not of its body.
NBOR_INLINE double sure_cutoff(const Rule &rule, const Input &input) {
    if (input.exclusions || rule.uses_radii() || rule.has_pairs_off)
        return 0;
    return rule.is_uniform() ? rule.cutoff : rule.shortest_cutoff;
}

struct NearCounts {
    int32_t inner, outer;
};

template <LaneTeam Team>
struct NearestProbe {
    const CurveParticles &sources;
    const ExactTest &exact_test;
    const Team &team;
    int32_t i;
    OwnBody own_body;
    double sure2;      // Within this, only a particle's pair with itself is in doubt.
    SplitPoint centre; // This is the row's point, as the image sees it.
    Shift image;       // A pair's shift is this, less the wraps of its source.

    NBOR_INLINE float distance2(int64_t place) const {
        // Calling point(), which branches, would keep the host's loops from vectorising.
        const Offset d =
            (Team::size == 1 ? sources.point_in_arrays(place) : sources.records[place].point)
                .from(centre);
        return d.x * d.x + d.y * d.y + d.z * d.z;
    }

    // Returns the places within this many ticks, but for those of the row's own body.
    NBOR_INLINE uint64_t near_places(int64_t first, int count, float limit) const {
        const float limit2 = squared(limit);
        const uint64_t near = team.template votes<Team::most_votes>(
            count, [&](int64_t k) NBOR_INLINE_LAMBDA { return distance2(first + k) <= limit2; });
        if (!own_body.is_active() || near == 0)
            return near;
        return near &
               team.template votes<Team::most_votes>(count, [&](int64_t k) NBOR_INLINE_LAMBDA {
                   return sources.bodies[first + k] != own_body.body;
               });
    }

    // Writes the near places that are listed and within the limit: in turn with one lane, and all
    // at once with a warp. Returns their number.
    NBOR_INLINE int32_t write_listed(uint64_t near, int64_t first, double limit2,
                                     Found *out) const {
        const int32_t row = unhoisted(i);
        const Vec3 own = exact_test.positions[row];
        const Exact *places = sources.exact + first;
        int32_t count = 0;
        for (; near != 0; near = Team::size == 1 ? near & (near - 1) : 0) {
            const int k = Team::size == 1 ? lowest_bit(near) : team.lane;
            Found found{};
            bool listed = false;
            if (near >> k & 1) {
                const Exact other = places[k];
                const Shift shift = image - other.wraps;
                // Adding zero changes no distance.
                const Vec3 d = is_zero(shift)
                                   ? other.position - own
                                   : displacement(own, other.position, shift, exact_test.cell);
                const double d2 = length_squared(d);
                const PairDecision decision =
                    d2 < sure2 && other.particle != row
                        ? PairDecision{true}
                        : exact_test.decide(row, other.particle, shift, d);
                found = {d2, other.particle, decision.bits, shift};
                listed = decision.listed & (d2 <= limit2);
            }
            const uint64_t kept = team.ballot(listed);
            if (Team::size == 1 || listed)
                out[count + count_bits(kept & ((uint64_t{1} << team.lane) - 1))] = found;
            count += count_bits(kept);
        }
        return count;
    }

    // Counts the places of a range that near_places would give for each of two limits.
    NBOR_INLINE NearCounts count_near(int32_t begin, int32_t end, float inner, float outer) const {
        NearCounts counts{};
        // One lane sums its vectors once, which is cheaper than making a mask of each.
        if (Team::size == 1 && !own_body.is_active()) {
            const int32_t length = end - begin;
            for (int32_t k = 0; k < (length + 7) / 8 * 8; k++) {
                const float d2 = distance2(int64_t{begin} + k);
                counts.inner += (d2 <= squared(inner)) & (k < length);
                counts.outer += (d2 <= squared(outer)) & (k < length);
            }
            return counts;
        }
        for (int64_t first = begin; first < end; first += Team::most_votes) {
            const auto count = static_cast<int>(smaller<int64_t>(end - first, Team::most_votes));
            counts.inner += count_bits(near_places(first, count, inner));
            counts.outer += count_bits(near_places(first, count, outer));
        }
        return counts;
    }
};

} // namespace nbor
