// The inner list: the outer one's entries that are within the cutoff plus a shorter skin.
#pragma once

#include "lib/lists/finish.hpp"

namespace nbor {

// Its item is both a particle and a system. Here the scene is always the inner list's.
struct TakeSnapshot {
    Scene scene;

    NBOR_INLINE void operator()(int64_t i) const {
        if (!scene.state->gates.trimming)
            return;
        if (i < scene.input.frame_count())
            track(scene.frames[i]);
        if (i >= scene.input.total)
            return;
        const Snapshot &snapshot = scene.snapshot;
        snapshot.positions[i] = scene.input.position(i);
        if (snapshot.radii)
            snapshot.radii[i] = scene.input.radii.real(i);
        if (snapshot.wraps)
            snapshot.wraps[i] = {};
    }

    NBOR_HD void track(Frame &frame) const {
        frame.inner.cell = frame.cell;
        Coverage &coverage = frame.inner.coverage;
        coverage = frame.outer.coverage;
        coverage.skin = scene.rule.skin;
        // Radii may have grown since the search, by no more than the outer skin.
        if (scene.rule.uses_radii())
            coverage.largest_cutoff += frame.outer.coverage.skin;
        if (!scene.state->gates.building)
            coverage.magnitude += 2 * scene.state->outer.moves.longest;
    }
};

struct TrimRow {
    Scene scene;
    ListView outer, inner;
    bool counts_only;
    bool shares_offsets; // each row starts where it does in the outer list

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        if (!scene.state->gates.trimming)
            return;
        const auto i = static_cast<int32_t>(item);
        outer.prefetch_ahead<Team>(i, true);
        const int64_t first = counts_only || shares_offsets ? outer.offsets[i] : inner.offsets[i];
        const int64_t count = keep(i, 0, outer.counts[i], first, team);
        const int64_t moved =
            keep(i, outer.counts[i], outer.total_counts[i], first + count * inner.stride, team);
        if (team.lane != 0)
            return;
        inner.counts[i] = static_cast<int32_t>(count);
        inner.total_counts[i] = static_cast<int32_t>(count + moved);
        if (shares_offsets)
            inner.offsets[i] = first;
    }

    // Filters part of a row, in order, and returns how many entries are left.
    template <class Team>
    NBOR_HD int64_t keep(int32_t i, int64_t begin, int64_t end, int64_t first,
                         const Team &team) const {
        if (begin == end)
            return 0;
        // Copies, since the compiler cannot know that the stores below leave them alone.
        const ListView from = outer;
        const ListView to = inner;
        const Rule rule = scene.rule;
        const Vec3 *positions = scene.snapshot.positions;
        const Vec3 own = positions[i];
        const Mat3 cell = scene.frame_of(i).cell;
        const int64_t row = from.offsets[i];
        const bool has_outputs = to.stores_shifts() || to.vectors || to.distances || to.row_indices;
        int64_t kept = 0;
        // One lane first marks a batch, since a branch on each entry would often be mispredicted.
        constexpr int rounds = Team::size == 1 ? 64 : 1;
        for (int64_t base = begin; base < end; base += rounds * Team::size) {
            uint64_t staying = 0;
            for (int round = 0; round < rounds && base + round < end; round++) {
                const int64_t k = base + round + team.lane;
                const int64_t slot = row + smaller(k, end - 1) * from.stride;
                const int32_t j = from.particle(slot);
                const Shift shift = from.shift(slot);
                // Most shifts are zero, and adding zero changes no distance.
                const Vec3 d = is_zero(shift) ? positions[j] - own
                                              : displacement(own, positions[j], shift, cell);
                const bool stays =
                    rule.is_within(d, rule.list_radius(scene.input, i, scene.input, j));
                staying |= team.ballot(stays && k < end) << round;
            }
            uint64_t mine = counts_only       ? 0
                            : Team::size == 1 ? staying
                                              : staying & uint64_t{1} << team.lane;
            int64_t in_row = kept + count_bits(staying & ((uint64_t{1} << team.lane) - 1));
            for (; mine != 0; mine &= mine - 1, in_row++) {
                const int64_t source = row + (base + lowest_bit(mine)) * from.stride;
                const int64_t slot = first + in_row * to.stride;
                to.neighbors[slot] = from.neighbors[source];
                if (!has_outputs)
                    continue;
                const Shift shift = from.shift(source);
                to.set_shift(slot, shift, i, scene.state->reported);
                if (to.vectors || to.distances)
                    store_geometry(
                        to, slot, displacement(own, positions[from.particle(source)], shift, cell));
                if (to.row_indices)
                    to.row_indices[slot] = i + to.index_base;
            }
            kept += count_bits(staying);
        }
        return kept;
    }
};

struct EndTrim {
    State *state;
    ListView inner;

    NBOR_HD void operator()(const Totals &totals) const {
        inner.total_counts[inner.rows] = 0;
        if (state->gates.trimming)
            state->inner.totals = totals;
    }
};

template <class Executor>
void queue_trim(Executor &executor, const Scene &scene, const ListView &outer,
                const ListView &inner, bool compact, ScratchSpan scan_scratch) {
    executor.each(larger(scene.input.total, scene.input.frame_count()), TakeSnapshot{scene});
    executor.each_row(inner.rows, TrimRow{scene, outer, inner, compact, !compact});
    executor.template reduce<Totals>(
        inner.rows, AddUpRows{scene.state, &scene.state->gates.trimming, inner.total_counts},
        EndTrim{scene.state, inner});
    if (!compact)
        return;
    executor.scan(inner.total_counts, inner.offsets, inner.rows + 1, scan_scratch);
    executor.each_row(inner.rows, TrimRow{scene, outer, inner, false, false});
}

} // namespace nbor
