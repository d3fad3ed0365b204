// Makes the inner list from the outer one's entries that are within the cutoff plus a shorter skin.
#pragma once

#include "lib/lists/finish.hpp"
#include "lib/lists/tracked_list.hpp"

namespace nbor {

// Notes what the inner list is being made for.
struct StartInnerTracking {
    static constexpr int weight = 4;

    Cutoff rule;
    const Frame *frames;
    const Tracking *outer;
    const Moves *outer_moves;
    Gate building; // If this gate is open, the outer list is new too, and nothing has moved.
    Tracking *inner;
    int64_t *most_wraps;
    TrimScreen *screen;

    NBOR_HD void operator()(int64_t system) const {
        Coverage coverage = outer[system].coverage;
        if (!*building)
            coverage.magnitude += 2 * outer_moves->longest;
        if (screen)
            set_screen(coverage);
        // Radii may have grown since the search, by no more than the outer skin.
        if (rule.uses_radii())
            coverage.largest_cutoff += coverage.skin;
        coverage.skin = rule.skin;
        inner[system].cell = frames[system].cell;
        inner[system].coverage = coverage;
        if (system == 0 && *building)
            *most_wraps = 0;
    }

    NBOR_HD void set_screen(const Coverage &coverage) const {
        const double stretch = *building ? 1 : 1 + outer->motion.strain_bound();
        const double moves = *building ? 0 : outer_moves->first + outer_moves->second;
        *screen = TrimScreen::of(frames->cell, frames->axes, rule.cutoff + rule.skin,
                                 stretch * (coverage.largest_cutoff + coverage.skin) + moves,
                                 stretch * coverage.magnitude);
    }
};

struct TakeSnapshot {
    Positions input;
    Column radii;
    Snapshot snapshot;
    TrimTicks ticks;

    NBOR_INLINE void operator()(int64_t i) const {
        const Vec3 position = input.position(i);
        snapshot.positions[i] = position;
        if (snapshot.radii)
            snapshot.radii[i] = radii.real(i);
        if (snapshot.wraps)
            snapshot.wraps[i] = {};
        if (ticks.are_usable())
            ticks.points[i] = ticks.screen->ticks_of(position);
    }
};

enum class TrimPass {
    shared_offsets, // Each row starts where it does in the outer list.
    count,
    at_offsets, // The offsets come from the count.
    packed,     // One thread writes row after row, and needs no count.
};

// Holds what every form of the stage that filters rows reads, and how it treats one entry.
struct Trim {
    Cutoff cutoff;
    PointSet particles;
    Frames frames;
    ListView outer, inner;
    TrimTicks ticks;
    RefreshArrays wraps;
    Gate rewrapped;
    SharedFault *faults;
    TrimPass pass;

    // Returns whether the outer list's shifts lack some of `wraps`.
    NBOR_INLINE bool has_deferred_wraps() const { return wraps.defers_wraps && *rewrapped; }

    NBOR_INLINE Shift present_shift(int32_t i, int32_t j, int64_t slot) const {
        const Shift stored = outer.shift(slot);
        return has_deferred_wraps() ? stored + (wraps.new_wraps[i] - wraps.new_wraps[j]) : stored;
    }

    NBOR_INLINE Vec3 vector_of(int32_t i, int32_t j, Shift shift) const {
        return displacement(particles.positions[i], particles.positions[j], shift,
                            frames.of(i).cell);
    }

    NBOR_INLINE bool stays(int32_t i, int64_t slot) const {
        const int32_t j = outer.particle(slot);
        return cutoff.is_within(vector_of(i, j, present_shift(i, j, slot)),
                                cutoff.list_radius(particles, i, particles, j));
    }

    NBOR_INLINE int64_t first_slot(int32_t i) const {
        return pass == TrimPass::at_offsets ? inner.offsets[i] : outer.offsets[i];
    }

    // The row keeps `total` entries, of which the first `count` are not moved to the end.
    NBOR_INLINE void record(int32_t i, int64_t first, int32_t count, int32_t total) const {
        inner.counts[i] = count;
        inner.total_counts[i] = total;
        if (pass == TrimPass::shared_offsets || pass == TrimPass::packed)
            inner.offsets[i] = first;
    }
};

// On a GPU each row gets a few lanes of a warp, since most rows would leave a whole one half idle.
template <bool with_outputs>
struct TrimRows : Trim {
    static constexpr int rows_per_team = 4;

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        if (ticks.are_usable())
            filter<true>(item, team);
        else
            filter<false>(item, team);
    }

    template <bool screened, class Team>
    NBOR_INLINE void filter(int64_t item, const Team &team) const {
        constexpr int lanes = Team::size / rows_per_team;
        const int lane = team.lane % lanes;
        const int64_t wished = item * rows_per_team + team.lane / lanes;
        const auto i = static_cast<int32_t>(smaller(wished, outer.rows - 1));
        const int32_t length = wished == i ? outer.total_counts[i] : 0;
        const auto longest = static_cast<uint32_t>(team.largest(length));
        const int32_t unmoved = outer.counts[i];
        const int64_t first = first_slot(i);
        const TrimScreen screen = screened ? *ticks.screen : TrimScreen{};
        const TickPoint own = screened ? ticks.points[i] : TickPoint{};
        const auto votes_of_row = [&](bool vote) {
            return static_cast<uint32_t>(team.ballot(vote) >> (team.lane - lane)) &
                   ((1U << lanes) - 1);
        };
        int32_t count = 0;
        int32_t total = 0;
        int64_t slot = outer.offsets[i] + lane * outer.stride;
        NBOR_ROLLED
        for (uint32_t k = lane; k - lane < longest; k += lanes, slot += lanes * outer.stride) {
            bool kept = k < static_cast<uint32_t>(length);
            const int32_t entry = kept ? outer.neighbors[slot] : i + outer.index_base;
            if constexpr (screened) {
                const float d2 = screen.length_squared(own, ticks.points[outer.particle_of(entry)]);
                kept = kept && d2 < screen.outside;
                if (kept && d2 >= screen.inside)
                    kept = stays(i, slot);
            } else {
                kept = kept && stays(i, slot);
            }
            const uint32_t votes = votes_of_row(kept);
            if (kept && pass != TrimPass::count)
                store(i, entry, slot,
                      first + (total + team.popcount(votes & ((1U << lane) - 1))) * inner.stride);
            total += team.popcount(votes);
            if (with_outputs && outer.moved_bit)
                count += team.popcount(votes_of_row(kept && k < static_cast<uint32_t>(unmoved)));
        }
        if (lane == 0 && wished == i)
            record(i, first, with_outputs && outer.moved_bit ? count : total, total);
    }

    NBOR_INLINE void store(int32_t i, int32_t entry, int64_t source, int64_t slot) const {
        inner.neighbors[slot] = entry;
        if constexpr (with_outputs) {
            const int32_t j = outer.particle_of(entry);
            const Shift shift = present_shift(i, j, source);
            inner.set_shift(slot, shift, i, *faults);
            if (inner.vectors || inner.distances)
                store_geometry(inner, slot, vector_of(i, j, shift));
            if (inner.row_indices)
                inner.row_indices[slot] = i + inner.index_base;
        }
    }
};

struct EndTrim {
    Totals *out;
    int32_t *count_past_rows;
    int64_t *offset_past_rows; // This is null unless no scan follows to write it.

    NBOR_HD void operator()(const Totals &totals) const {
        *out = totals;
        *count_past_rows = 0;
        if (offset_past_rows)
            *offset_past_rows = totals.entries;
    }
};

struct TrimRequest {
    double skin;
    bool compact; // The inner rows are to follow each other without gaps.
    const int32_t *row_order;
    ScratchSpan scan_scratch;
};

template <class Executor>
void queue_trim_pass(Executor &executor, const Trim &trim, const int32_t *row_order, Gate gate) {
    const ListView &list = trim.inner;
    const int64_t teams = divide_up(list.rows, TrimRows<true>::rows_per_team);
    if constexpr (!Executor::queues)
        executor.run(each_row(list.rows, executor.own_form(trim, row_order), gate));
    else if (FinishRow{list, {}}.has_work() || list.stores_shifts())
        executor.run(each_row(teams, TrimRows<true>{trim}, gate));
    else
        executor.run(each_row(teams, TrimRows<false>{trim}, gate));
}

template <class Executor>
void queue_trim(Executor &executor, const Ingested &in, const TrimRequest &request,
                const ListLinks &outer, const ListLinks &inner, CallState *call) {
    const Input &input = in.input;
    const Gate trimming = &call->gates.trimming;
    const ListView &list = inner.list;
    Cutoff cutoff = in.rule;
    cutoff.skin = request.skin;
    executor.run(
        each(input.frame_count(),
             StartInnerTracking{cutoff, in.frames.all, outer.tracking, &outer.state->moves,
                                &call->gates.building, inner.tracking, &inner.state->most_wraps,
                                inner.ticks.screen},
             trimming),
        each(input.total, TakeSnapshot{input, input.radii, inner.snapshot, inner.ticks}, trimming));
    TrimPass pass = request.compact ? TrimPass::count : TrimPass::shared_offsets;
    if constexpr (!Executor::queues)
        if (request.compact && executor.parts_for_rows(list.rows) == 1)
            pass = TrimPass::packed;
    const PointSet particles{input, inner.snapshot.positions, in.frames.systems, input.total};
    Trim trim{cutoff,
              particles,
              in.frames,
              outer.list,
              list,
              inner.ticks,
              outer.refresh,
              &outer.gates->rewriting,
              &call->reported,
              pass};
    queue_trim_pass(executor, trim, request.row_order, trimming);
    const EndTrim end{&inner.state->totals, list.total_counts + list.rows,
                      pass == TrimPass::packed ? list.offsets + list.rows : nullptr};
    executor.run(reduce<Totals>(list.rows, AddUpRow{list.total_counts}, end, trimming),
                 only_if(pass == TrimPass::count, empty_on_fault(list, call)));
    if (pass != TrimPass::count)
        return;
    executor.scan(list.total_counts, list.offsets, list.rows + 1, request.scan_scratch);
    trim.pass = TrimPass::at_offsets;
    queue_trim_pass(executor, trim, request.row_order, trimming);
}

} // namespace nbor
