// Brings the shifts, vectors and distances of a kept list up to date.
#pragma once

#include "lib/lists/finish.hpp"
#include "lib/lists/reuse.hpp"

namespace nbor {

struct FollowParticle {
    Positions input;
    const int32_t *systems; // This gives each particle's system in a batch, and is null otherwise.
    const Tracking *tracking;
    Snapshot snapshot;
    RefreshArrays out;

    NBOR_INLINE void operator()(int64_t i, Count &rewrapped) const {
        const Vec3 position = input.position(i);
        if (out.positions)
            out.positions[i] = position;
        if (!snapshot.wraps)
            return;
        const Motion &motion = tracking[systems ? systems[i] : 0].motion;
        const Shift wraps = motion.move(snapshot.positions[i], position).wraps;
        out.new_wraps[i] = wraps - snapshot.wraps[i];
        snapshot.wraps[i] = wraps;
        out.has_new_wraps[i] = is_zero(out.new_wraps[i]) ? 0 : 1;
        rewrapped.value += out.has_new_wraps[i];
    }
};

struct DecideRewrite {
    ListGates *gates;

    NBOR_HD void operator()(const Count &rewrapped) const {
        gates->rewriting = rewrapped.value > 0;
    }
};

struct RefreshRow {
    ListView list;
    RefreshArrays arrays;
    Frames frames;
    Gate rewriting;
    SharedFault *faults;

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        const auto i = static_cast<int32_t>(item);
        list.prefetch_ahead<Team>(i, list.vectors || list.distances);
        const Run row{list, list.offsets[i], list.total_counts[i]};
        if (*rewriting)
            add_wraps(i, row, team);
        if (list.vectors || list.distances)
            store_row_geometry(row, arrays.positions[i], arrays.positions, frames.of(i).cell, team);
    }

    template <class Team>
    NBOR_HD void add_wraps(int32_t i, const Run &row, const Team &team) const {
        const ListView out = list;
        const uint8_t *has_new_wraps = arrays.has_new_wraps;
        int touched = has_new_wraps[i];
        for (int64_t k = team.lane; k < row.count; k += Team::size)
            touched |= has_new_wraps[out.particle(row.first + k * out.stride)];
        if (!touched)
            return;
        const Shift *new_wraps = arrays.new_wraps;
        const Shift own = new_wraps[i];
        for (int64_t k = team.lane; k < row.count; k += Team::size) {
            const int64_t slot = row.first + k * out.stride;
            const Shift change = own - new_wraps[out.particle(slot)];
            if (!is_zero(change))
                out.set_shift(slot, out.shift(slot) + change, i, *faults);
        }
    }
};

inline bool needs_refresh(const ListLinks &own) {
    return own.snapshot.wraps || own.refresh.positions;
}

template <class Executor>
void queue_refresh(Executor &executor, const Ingested &in, const ListLinks &own, CallState *call) {
    if (!needs_refresh(own))
        return;
    const ListGates *gates = own.gates;
    executor.run(reduce<Count>(
        in.input.total,
        FollowParticle{in.input, in.frames.systems, own.tracking, own.snapshot, own.refresh},
        DecideRewrite{own.gates}, &gates->reusing));
    executor.run(
        each_row(own.list.rows,
                 RefreshRow{own.list, own.refresh, in.frames, &gates->rewriting, &call->reported},
                 own.refresh.positions ? &gates->reusing : &gates->rewriting));
}

} // namespace nbor
