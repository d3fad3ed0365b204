// The inner list: the outer one's entries that are within the cutoff plus a shorter skin.
#pragma once

#include "lib/stages/finish.hpp"

namespace nbor {

// In the three stages here, the scene has the inner list's skin and snapshot.
struct TakeSnapshot {
    Scene scene;

    NBOR_INLINE void operator()(int64_t i) const {
        if (!scene.state->gates.trimming)
            return;
        const Snapshot &snapshot = scene.snapshot;
        snapshot.positions[i] = scene.input.position(i);
        if (snapshot.radii)
            snapshot.radii[i] = scene.input.radii.real(i);
        if (snapshot.wraps)
            snapshot.wraps[i] = {};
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
        const Vec3 *positions = scene.snapshot.positions;
        const Vec3 own = positions[i];
        const Mat3 cell = scene.state->cell;
        const int64_t row = outer.offsets[i];
        int64_t kept = 0;
        for (int64_t base = begin; base < end; base += Team::size) {
            const int64_t from = row + smaller(base + team.lane, end - 1) * outer.stride;
            const int32_t j = outer.particle(from);
            const Shift shift = outer.shift(from);
            const Vec3 d = displacement(own, positions[j], shift, cell);
            const bool stays = base + team.lane < end &&
                               scene.rule.is_within(d, scene.rule.list_radius(scene.input, i, j));
            const uint64_t staying = team.ballot(stays);
            if (stays && !counts_only) {
                const int64_t place = kept + count_bits(staying & ((uint64_t{1} << team.lane) - 1));
                const int64_t to = first + place * inner.stride;
                inner.neighbors[to] = outer.neighbors[from];
                inner.set_shift(to, shift, i, scene.state->reported);
                store_geometry(inner, to, d);
                if (inner.row_indices)
                    inner.row_indices[to] = i + inner.index_base;
            }
            kept += Team::size == 1 ? static_cast<int>(stays) : count_bits(staying);
        }
        return kept;
    }
};

struct EndTrim {
    Scene scene;
    ListView inner;

    NBOR_HD void operator()(const Totals &totals) const {
        State &state = *scene.state;
        if (!state.gates.trimming)
            return;
        state.inner.totals = totals;
        inner.total_counts[inner.rows] = 0;
        state.inner.cell = state.cell;
        state.inner.coverage = state.outer.coverage;
        state.inner.coverage.skin = scene.rule.skin;
        // Radii may have grown since the search, by no more than the outer skin.
        if (scene.rule.uses_radii())
            state.inner.coverage.largest_cutoff += state.outer.coverage.skin;
        if (!state.gates.building)
            state.inner.coverage.magnitude += 2 * state.outer.farthest_move;
    }
};

} // namespace nbor
