// Makes the inner list from the outer one's entries that are within the cutoff plus a shorter skin.
#pragma once

#include "lib/lists/finish.hpp"
#include "lib/lists/tracked_list.hpp"

namespace nbor {

struct TakeSnapshot {
    Positions input;
    Column radii;
    Snapshot snapshot;

    NBOR_INLINE void operator()(int64_t i) const {
        snapshot.positions[i] = input.position(i);
        if (snapshot.radii)
            snapshot.radii[i] = radii.real(i);
        if (snapshot.wraps)
            snapshot.wraps[i] = {};
    }
};

// Notes what the inner list is being made for.
struct StartInnerTracking {
    static constexpr int weight = 4;

    Cutoff rule;
    const Frame *frames;
    const Tracking *outer;
    const Moves *outer_moves;
    Gate building; // If this gate is open, the outer list is new too, and nothing has moved.
    Tracking *inner;

    NBOR_HD void operator()(int64_t system) const {
        Coverage coverage = outer[system].coverage;
        // Radii may have grown since the search, by no more than the outer skin.
        if (rule.uses_radii())
            coverage.largest_cutoff += coverage.skin;
        coverage.skin = rule.skin;
        if (!*building)
            coverage.magnitude += 2 * outer_moves->longest;
        inner[system].cell = frames[system].cell;
        inner[system].coverage = coverage;
    }
};

struct TrimRow {
    Cutoff cutoff;
    PointSet particles;
    const Frame *frames;
    ListView outer, inner;
    SharedFault *faults;
    bool counts_only;
    bool shares_offsets; // Each row starts where it does in the outer list.

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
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
        // These are copies, since the compiler cannot know that the stores below leave them alone.
        const ListView from = outer;
        const ListView to = inner;
        const Cutoff rule = cutoff;
        const Vec3 *positions = particles.positions;
        const Vec3 own = positions[i];
        const Mat3 cell = frames[particles.system_of(i)].cell;
        const int64_t row = from.offsets[i];
        const bool has_outputs = to.stores_shifts() || to.vectors || to.distances || to.row_indices;
        int64_t kept = 0;
        // A single lane first marks 64 entries, since a branch on each would often be mispredicted.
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
                const bool stays = rule.is_within(d, rule.list_radius(particles, i, particles, j));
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
                to.set_shift(slot, shift, i, *faults);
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
    Totals *out;
    int32_t *count_past_rows;

    NBOR_HD void operator()(const Totals &totals) const {
        *out = totals;
        *count_past_rows = 0;
    }
};

// With `compact`, the inner rows follow each other without gaps.
template <class Executor>
void queue_trim(Executor &executor, const Ingested &in, double skin, const ListLinks &outer,
                const ListLinks &inner, bool compact, ScratchSpan scan_scratch, CallState *call) {
    const Input &input = in.input;
    const Gate trimming = &call->gates.trimming;
    const ListView &list = inner.list;
    Cutoff cutoff = in.rule;
    cutoff.skin = skin;
    executor.run(each(input.total, TakeSnapshot{input, input.radii, inner.snapshot}, trimming),
                 each(input.frame_count(),
                      StartInnerTracking{cutoff, in.frames.all, outer.tracking, &outer.state->moves,
                                         &call->gates.building, inner.tracking},
                      trimming));
    const PointSet particles{input, inner.snapshot.positions, in.frames.systems, input.total};
    TrimRow trim{cutoff, particles,       in.frames.all, outer.list,
                 list,   &call->reported, compact,       !compact};
    executor.run(each_row(list.rows, trim, trimming));
    executor.run(reduce<Totals>(list.rows, AddUpRow{list.total_counts},
                                EndTrim{&inner.state->totals, list.total_counts + list.rows},
                                trimming),
                 only_if(compact, empty_on_fault(list, call)));
    if (!compact)
        return;
    executor.scan(list.total_counts, list.offsets, list.rows + 1, scan_scratch);
    trim.counts_only = false;
    executor.run(each_row(list.rows, trim, trimming));
}

} // namespace nbor
