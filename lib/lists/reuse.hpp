// Deciding whether a list is kept, and bringing a kept one up to date.
#pragma once

#include "lib/ingest/copy_particles.hpp"
#include "lib/lists/finish.hpp"

namespace nbor {

struct MeasureMoves {
    Scene scene;

    NBOR_INLINE void operator()(int64_t item, Moves &moves) const {
        if (!scene.state->gates.checking)
            return;
        const auto i = static_cast<int32_t>(item);
        const Vec3 position = scene.input.position(i);
        moves.fault.merge(check_position(i, position));
        const Move move =
            scene.tracking(scene.frame_of(i)).motion.move(scene.snapshot.positions[i], position);
        double growth = 0;
        if (scene.input.radii) {
            const double radius = scene.input.radii.real(i);
            moves.fault.merge(check_radius(scene.rule, i, radius));
            growth = larger(radius - scene.snapshot.radii[i], 0.0);
            // Without a skin the list is exact, which a radius that shrinks ends too.
            moves.longest = larger(moves.longest, fabs(radius - scene.snapshot.radii[i]));
            growth *= scene.rule.kind == CutoffKind::sum ? 1 : scene.rule.radius_scale;
        }
        // In a pair with its own image, the particle's growth counts at both ends.
        if (growth > 0 && scene.rule.kind == CutoffKind::sum)
            moves.add(growth);
        // Huge coordinates can overflow on the way.
        const bool measured = is_finite(move.whole);
        moves.add(measured ? move.left + growth : INFINITY);
        moves.longest = larger<double>(moves.longest, measured ? move.whole : INFINITY);
    }
};

struct KeepMoves {
    State *state;
    ListState *list;

    NBOR_HD void operator()(const Moves &moves) const {
        if (state->gates.checking && state->passes(moves.fault))
            list->moves = moves;
    }
};

struct Count {
    int64_t value = 0;

    NBOR_INLINE void merge(const Count &other) { value += other.value; }
};

// Each system of a batch is held to the largest moves in all of them.
struct CheckSystem {
    static constexpr int weight = 16;

    Scene scene;

    NBOR_HD void operator()(int64_t system, Count &stale) const {
        Frame &frame = scene.frames[system];
        if (!scene.state->gates.checking || (scene.input.systems > 0 && !frame.particles.count()))
            return;
        // The inner list is filtered from this rank's own outer one.
        const bool outer = !scene.inner;
        const int32_t tightest = outer ? frame.tightest_exclusion : no_tight_exclusion;
        const double lead = tightest < no_tight_exclusion
                                ? frame.domain.radius * tightest / no_tight_exclusion
                                : INFINITY;
        const Tracking &list = scene.tracking(frame);
        stale.value += is_stale(list.coverage, list.motion, scene.list_state().moves,
                                scene.input.subdomain && outer, lead) ||
                       !(outer || agree_on_wraps(frame));
    }

    // Each list takes a move modulo the cell on its own. In a cell as small as the skins they could
    // choose different images, and the inner list then lacks the one that the outer vouches for.
    NBOR_HD static bool agree_on_wraps(const Frame &frame) {
        const double moves = 2 * (frame.outer.coverage.skin + frame.inner.coverage.skin) *
                             (1 + frame.inner.motion.strain_bound());
        return frame.domain.lattice.shortest_squared > squared(moves);
    }
};

struct DecideReuse {
    State *state;
    ListState *list;
    bool trims;

    NBOR_HD void operator()(const Count &stale) const {
        if (!state->gates.checking)
            return;
        if (stale.value == 0) {
            list->reusing = 1;
            return;
        }
        state->gates.checking = 0;
        state->gates.building = list == &state->outer;
        state->gates.trimming = trims;
    }
};

template <class Executor>
void queue_check(Executor &executor, const Scene &scene, bool trims) {
    const KeepMoves keep{scene.state, &scene.list_state()};
    const DecideReuse decide{scene.state, &scene.list_state(), trims};
    if (scene.input.systems == 0) {
        executor.template reduce<Moves>(
            scene.input.total, MeasureMoves{scene},
            KeepThenVisitSystem<Count, KeepMoves, CheckSystem, DecideReuse>{keep, {scene}, decide});
        return;
    }
    executor.template reduce<Moves>(scene.input.total, MeasureMoves{scene}, keep);
    executor.template reduce<Count>(scene.input.systems, CheckSystem{scene}, decide);
}

// Brings the snapshot's wraps and current positions up to date.
struct FollowParticles {
    Scene scene;

    NBOR_INLINE void operator()(int64_t i, Count &rewrapped) const {
        if (!scene.list_state().reusing)
            return;
        const Snapshot &snapshot = scene.snapshot;
        const Vec3 position = scene.input.position(i);
        if (snapshot.current)
            snapshot.current[i] = position;
        if (!snapshot.wraps)
            return;
        const Shift wraps =
            scene.tracking(scene.frame_of(i)).motion.wraps(snapshot.positions[i], position);
        snapshot.new_wraps[i] = wraps - snapshot.wraps[i];
        snapshot.wraps[i] = wraps;
        snapshot.has_new_wraps[i] = is_zero(snapshot.new_wraps[i]) ? 0 : 1;
        rewrapped.value += snapshot.has_new_wraps[i];
    }
};

struct DecideRewrite {
    ListState *list;

    NBOR_HD void operator()(const Count &rewrapped) const { list->rewriting = rewrapped.value > 0; }
};

struct RefreshRow {
    Scene scene;
    const ListState *state;
    ListView list;

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        if (!state->reusing || !(state->rewriting || list.vectors || list.distances))
            return;
        const auto i = static_cast<int32_t>(item);
        list.prefetch_ahead<Team>(i, list.vectors || list.distances);
        const Run row{list, list.offsets[i], list.total_counts[i]};
        if (state->rewriting)
            add_wraps(i, row, team);
        if (list.vectors || list.distances)
            store_row_geometry(row, scene.snapshot.current[i], scene.snapshot.current,
                               scene.frame_of(i).cell, team);
    }

    template <class Team>
    NBOR_HD void add_wraps(int32_t i, const Run &row, const Team &team) const {
        const ListView out = list;
        const uint8_t *has_new_wraps = scene.snapshot.has_new_wraps;
        int touched = has_new_wraps[i];
        for (int64_t k = team.lane; k < row.count; k += Team::size)
            touched |= has_new_wraps[out.particle(row.first + k * out.stride)];
        if (!touched)
            return;
        const Shift *new_wraps = scene.snapshot.new_wraps;
        const Shift own = new_wraps[i];
        for (int64_t k = team.lane; k < row.count; k += Team::size) {
            const int64_t slot = row.first + k * out.stride;
            const Shift change = own - new_wraps[out.particle(slot)];
            if (!is_zero(change))
                out.set_shift(slot, out.shift(slot) + change, i, scene.state->reported);
        }
    }
};

template <class Executor>
void queue_refresh(Executor &executor, const Scene &scene, const ListView &list) {
    if (!scene.snapshot.wraps && !scene.snapshot.current)
        return;
    ListState *state = &scene.list_state();
    executor.template reduce<Count>(scene.input.total, FollowParticles{scene},
                                    DecideRewrite{state});
    executor.each_row(list.rows, RefreshRow{scene, state, list});
}

} // namespace nbor
