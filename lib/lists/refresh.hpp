// Brings the shifts, vectors and distances of a kept list up to date, or the wraps of kept tiles.
#pragma once

#include "lib/lists/finish.hpp"
#include "lib/lists/reuse.hpp"

namespace nbor {

struct Rewrapped {
    int32_t any = 0;
    int32_t most_wraps = 0;

    NBOR_INLINE void merge(const Rewrapped &other) {
        any |= other.any;
        most_wraps = larger(most_wraps, other.most_wraps);
    }
};

struct FollowParticle {
    Positions input;
    const Motion *sole_motion; // A batch has none.
    Snapshot snapshot;
    RefreshArrays out;

    NBOR_INLINE void operator()(int64_t i, Rewrapped &rewrapped) const {
        follow(i, *sole_motion, rewrapped);
    }

    NBOR_INLINE void follow(int64_t i, const Motion &motion, Rewrapped &rewrapped) const {
        const Vec3 position = input.position(i);
        if (out.positions)
            out.positions[i] = position;
        if (!snapshot.wraps)
            return;
        const Shift wraps = motion.move(snapshot.positions[i], position).wraps;
        const Shift change = out.defers_wraps ? wraps : wraps - snapshot.wraps[i];
        out.new_wraps[i] = change;
        out.has_new_wraps[i] = is_zero(change) ? 0 : 1;
        if (is_zero(change))
            return;
        snapshot.wraps[i] = wraps;
        rewrapped.merge({1, static_cast<int32_t>(largest_component(to_vector(wraps)))});
    }
};

struct DecideRewrite {
    ListGates *gates;
    int64_t *most_wraps;

    NBOR_HD void operator()(const Rewrapped &rewrapped) const {
        gates->rewriting = rewrapped.any;
        *most_wraps = larger<int64_t>(*most_wraps, rewrapped.most_wraps);
    }
};

struct RefreshRow {
    ListView list;
    MeasureRow measure;
    RefreshArrays arrays;
    Gate rewriting;
    SharedFault *faults;

    template <LaneTeam Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        const Run row{list, list.offsets[i], list.total_counts[i]};
        set_integers(i, row, team);
        measure(i, row, team);
    }

    template <class Team>
    NBOR_INLINE void set_integers(int64_t i, const Run &row, const Team &team) const {
        if (*rewriting)
            add_wraps(static_cast<int32_t>(i), row, team);
    }

    template <class Team>
    NBOR_HD void add_wraps(int32_t i, const Run &row, const Team &team) const {
        // Few particles wrap, so most rows end after this loop, which stores nothing.
        const uint8_t *has_new_wraps = arrays.has_new_wraps;
        int touched = has_new_wraps[i];
        for (int64_t k = team.lane; k < row.count; k += Team::size)
            touched |= has_new_wraps[list.particle(row.slot(k))];
        if (!touched)
            return;
        const ListView out = list;
        const Shift *new_wraps = arrays.new_wraps;
        const bool has_own = has_new_wraps[i];
        for (int64_t k = team.lane; k < row.count; k += Team::size) {
            const int64_t slot = row.first + k * out.stride;
            if (const int32_t j = out.particle(slot); has_own || has_new_wraps[j])
                out.set_shift(slot, out.shift(slot) + (new_wraps[i] - new_wraps[j]), i, *faults);
        }
    }
};

inline bool needs_refresh(const ListLinks &own) {
    return own.snapshot.wraps || own.refresh.positions;
}

template <class Executor>
void queue_following(Executor &executor, const Ingested &in, const ListLinks &own) {
    const ListGates *gates = own.gates;
    const FollowParticle follow{in.input, &own.state->motion, own.snapshot, own.refresh};
    const DecideRewrite decide{own.gates, &own.state->most_wraps};
    // Only wraps need the motion.
    if (in.input.is_batch() && own.snapshot.wraps)
        executor.run(reduce_batch<Rewrapped, Executor>(in, own, follow, decide, &gates->reusing));
    else
        executor.run(reduce<Rewrapped>(in.input.total, follow, decide, &gates->reusing));
}

struct AddNewWraps {
    const Shift *new_wraps;
    Shift *wraps;

    NBOR_INLINE void operator()(int64_t i) const { wraps[i] = wraps[i] + new_wraps[i]; }
};

template <class Executor>
void queue_refresh_of_tiles(Executor &executor, const Ingested &in, const ListLinks &own,
                            Shift *wraps) {
    if (!needs_refresh(own))
        return;
    queue_following(executor, in, own);
    executor.run(
        each(in.input.total, AddNewWraps{own.refresh.new_wraps, wraps}, &own.gates->rewriting));
}

template <class Executor>
void queue_refresh(Executor &executor, const Ingested &in, const ListLinks &own,
                   const int32_t *row_order, CallState *call) {
    if (!needs_refresh(own))
        return;
    queue_following(executor, in, own);
    if (own.refresh.defers_wraps)
        return;
    const ListGates *gates = own.gates;
    const Vec3 *positions = own.refresh.positions;
    const RefreshRow refresh{own.list,
                             {positions, positions, in.frames},
                             own.refresh,
                             &gates->rewriting,
                             &call->reported};
    executor.run(each_row(own.list.rows, executor.own_form(refresh, row_order),
                          positions ? &gates->reusing : &gates->rewriting));
}

} // namespace nbor
