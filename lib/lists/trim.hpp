// Makes the inner list from the outer one's entries that are within the cutoff plus a shorter skin.
#pragma once

#include "lib/lists/finish.hpp"
#include "lib/lists/tracked_list.hpp"

namespace nbor {

// Notes what the inner list is being made for.
struct StartInnerTracking {
    static constexpr int weight = 64;

    Cutoff rule;
    const Frame *frames;
    const ListState *outer;
    const Mat3 *outer_cells;
    Gate building; // If this gate is open, the outer list is new too, and nothing has moved.
    ListState *inner;
    Mat3 *inner_cells;
    TrimScreen *screens;

    NBOR_HD void operator()(int64_t system) const {
        const Frame &frame = frames[system];
        Terms terms = outer->terms;
        terms.added_magnitude = *building ? 0 : 2 * outer->moves.longest;
        screens[system] = screen_of(frame, outer_cells[system], terms.coverage_of(frame));
        inner_cells[system] = frame.cell;
        if (system != 0)
            return;
        // Radii may have grown since the search, by no more than the outer skin.
        terms.added_cutoff = rule.uses_radii() ? terms.skin : 0;
        terms.skin = rule.skin;
        inner->terms = terms;
        if (*building)
            inner->most_wraps = 0;
    }

    NBOR_HD TrimScreen screen_of(const Frame &frame, const Mat3 &outer_cell,
                                 const Coverage &coverage) const {
        const double stretch =
            *building
                ? 1
                : 1 + length(row_lengths(strain_between(outer_cell, frame.cell, frame.axes())));
        const double moves = *building ? 0 : outer->moves.first + outer->moves.second;
        const double r = coverage.largest_cutoff + coverage.skin;
        return TrimScreen::of(frame.cell, frame.axes(), r, stretch * r + moves,
                              stretch * coverage.magnitude);
    }
};

// The outer list's shifts lack these wraps of each particle.
struct DeferredWraps {
    const Shift *wraps; // This is null if the list's shifts are kept up to date.
    Gate has_any;

    NBOR_INLINE Shift of(int64_t i) const { return wraps && *has_any ? wraps[i] : Shift{}; }
};

struct TakeSnapshot {
    Cutoff rule;
    Positions input;
    PointSet particles;
    Snapshot snapshot;
    TrimTicks ticks;
    DeferredWraps deferred;

    NBOR_INLINE void operator()(int64_t i) const {
        const Vec3 position = input.position(i);
        const TrimScreen &screen = ticks.screens[particles.system_of(i)];
        TickPoint point{screen.ticks_of(position),
                        screen.size_of(rule, particles, static_cast<int32_t>(i))};
        if (screen.needs_shifts())
            point.ticks = point.ticks - screen.ticks_of(deferred.of(i));
        ticks.points[i] = point;
        snapshot.positions[i] = position;
        if (snapshot.radii)
            snapshot.radii[i] = particles.radii.real(i);
        if (snapshot.wraps)
            snapshot.wraps[i] = {};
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
    DeferredWraps deferred;
    SharedFault *faults;
    TrimPass pass;

    NBOR_INLINE Vec3 vector_of(int32_t i, int32_t j, Shift shift) const {
        return displacement(particles.positions[i], particles.positions[j], shift,
                            frames.of(i).cell);
    }

    // Decides by the defining formula.
    NBOR_INLINE bool stays(int32_t i, int64_t slot) const {
        const int32_t j = outer.particle(slot);
        return cutoff.is_within(
            vector_of(i, j, outer.shift(slot) + deferred.of(i) - deferred.of(j)),
            cutoff.list_radius(particles, i, particles, j));
    }

    NBOR_INLINE int64_t first_slot(int32_t i) const {
        return pass == TrimPass::at_offsets ? inner.offsets[i] : outer.offsets[i];
    }

    NBOR_INLINE void copy_shift(int32_t i, int64_t source, int64_t slot) const {
        if (inner.stores_shifts())
            inner.set_shift(slot, outer.shift(source), i, *faults);
    }

    // The row keeps `total` entries, of which the first `count` are not moved to the end.
    NBOR_INLINE void record(int32_t i, int64_t first, int32_t count, int32_t total) const {
        inner.counts[i] = count;
        inner.total_counts[i] = total;
        if (pass == TrimPass::shared_offsets || pass == TrimPass::packed)
            inner.offsets[i] = first;
    }
};

// The first two kinds have one cutoff, no entries that are moved, and no other outputs.
enum class TrimKind { entries, shifts, any };

// On a GPU each row gets a few lanes of a warp, since most rows would leave a whole one half idle.
template <TrimKind kind>
struct TrimRows : Trim {
    static constexpr bool plain = kind != TrimKind::any;
    static constexpr int rows_per_team = 4;

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        constexpr int lanes = Team::size / rows_per_team;
        const int lane = team.lane % lanes;
        const int64_t wished = item * rows_per_team + team.lane / lanes;
        const auto i = static_cast<int32_t>(smaller(wished, outer.rows - 1));
        const int32_t length = wished == i ? outer.total_counts[i] : 0;
        const auto longest = static_cast<uint32_t>(team.largest(length));
        const int32_t unmoved = outer.counts[i];
        const int64_t first = first_slot(i);
        const TrimScreen screen = ticks.screens[particles.system_of(i)];
        const TickPoint own = ticks.points[i];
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
            TickPoint other = ticks.points[outer.particle_of(entry)];
            if (kept && screen.needs_shifts())
                other.ticks = other.ticks + screen.ticks_of(outer.shift(slot));
            const float excess = screen.excess(other.ticks - own.ticks,
                                               plain ? bits_as<float>(own.size)
                                                     : screen.radius(cutoff, own.size, other.size));
            kept = kept && excess < screen.band;
            if (kept && excess > -screen.band)
                kept = stays(i, slot);
            const uint32_t votes = votes_of_row(kept);
            if (kept && pass != TrimPass::count)
                store(i, entry, slot,
                      first + (total + team.popcount(votes & ((1U << lane) - 1))) * inner.stride);
            total += team.popcount(votes);
            if (!plain && outer.moved_bit)
                count += team.popcount(votes_of_row(kept && k < static_cast<uint32_t>(unmoved)));
        }
        if (lane == 0 && wished == i)
            record(i, first, !plain && outer.moved_bit ? count : total, total);
    }

    NBOR_INLINE void store(int32_t i, int32_t entry, int64_t source, int64_t slot) const {
        inner.neighbors[slot] = entry;
        if constexpr (kind == TrimKind::shifts)
            inner.shifts[slot] = outer.shifts[source];
        if constexpr (!plain) {
            copy_shift(i, source, slot);
            if (inner.vectors || inner.distances)
                store_geometry(inner, slot,
                               vector_of(i, outer.particle_of(entry), outer.shift(source)));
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
    const int64_t teams = divide_up(list.rows, TrimRows<TrimKind::any>::rows_per_team);
    if constexpr (!Executor::queues)
        executor.run(each_row(list.rows, executor.own_form(trim, row_order), gate));
    else if (FinishRow{list, {}}.has_work() || list.images || !trim.cutoff.is_uniform())
        executor.run(each_row(teams, TrimRows<TrimKind::any>{trim}, gate));
    else if (list.shifts)
        executor.run(each_row(teams, TrimRows<TrimKind::shifts>{trim}, gate));
    else
        executor.run(each_row(teams, TrimRows<TrimKind::entries>{trim}, gate));
}

template <class Executor>
void queue_trim(Executor &executor, const Ingested &in, const TrimRequest &request,
                const ListLinks &outer, const ListLinks &inner, CallState *call) {
    const Input &input = in.input;
    const Gate trimming = &call->gates.trimming;
    const ListView &list = inner.list;
    Cutoff cutoff = in.rule;
    cutoff.skin = request.skin;
    const PointSet particles{input, inner.snapshot.positions, in.frames.systems, input.total};
    const DeferredWraps deferred{outer.refresh.defers_wraps ? outer.refresh.new_wraps : nullptr,
                                 &outer.gates->rewriting};
    executor.run(each(input.frame_count(),
                      StartInnerTracking{cutoff, in.frames.all, outer.state, outer.cells,
                                         &call->gates.building, inner.state, inner.cells,
                                         inner.ticks.screens},
                      trimming),
                 each(input.total,
                      TakeSnapshot{cutoff, input, particles, inner.snapshot, inner.ticks, deferred},
                      trimming));
    TrimPass pass = request.compact ? TrimPass::count : TrimPass::shared_offsets;
    if constexpr (!Executor::queues)
        if (request.compact && executor.takes_rows_at_once(list.rows))
            pass = TrimPass::packed;
    Trim trim{cutoff,      particles, in.frames,       outer.list, list,
              inner.ticks, deferred,  &call->reported, pass};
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
