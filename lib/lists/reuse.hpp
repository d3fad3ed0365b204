// The stages that decide whether a list is kept.
#pragma once

#include "lib/lists/tracked_list.hpp"
#include "lib/rule/exact_test.hpp"

namespace nbor {

// Notes what the outer list is being made for.
struct StartTracking {
    static constexpr int weight = 4;

    Cutoff rule;
    const RadiusRange *radii;
    const Frame *frames;
    Tracking *tracking;
    int64_t *most_wraps;

    NBOR_HD void operator()(int64_t system) const {
        if (system == 0)
            *most_wraps = 0;
        const Domain &domain = frames[system].domain;
        tracking[system].cell = frames[system].cell;
        tracking[system].coverage = {smaller(rule.largest_cutoff(radii->largest), domain.radius),
                                     rule.skin, domain.magnitude, domain.shift_bound,
                                     rule.uses_radii() && !rule.adds_radii()};
    }
};

inline auto start_tracking(const Ingested &in, const IngestState *ingest, const ListLinks &outer,
                           const CallState *call) {
    return each(in.input.frame_count(),
                StartTracking{in.rule, &ingest->radii, in.frames.all, outer.tracking,
                              &outer.state->most_wraps},
                &call->gates.building);
}

// Finds the motion of a cell. It reads the input, since nbor_check leaves the frames as they are.
// No later call reads the motion before it has set it anew.
struct FollowCell {
    static constexpr int weight = 64;

    SystemCells input;
    Tracking *tracking;

    NBOR_HD void operator()(int64_t system) const {
        const Shift axes = input.axes_of(system);
        Tracking &own = tracking[system];
        own.motion = Motion::between(own.cell, input.repeating_rows(system, axes), axes);
    }
};

struct MeasureMove {
    Cutoff rule;
    Positions input;
    Column radii;
    Snapshot snapshot;
    const int32_t *systems; // Each particle of a batch has one.
    const Tracking *tracking;

    NBOR_INLINE void operator()(int64_t item, Moves &moves) const {
        const auto i = static_cast<int32_t>(item);
        const Vec3 position = input.position(i);
        moves.fault.merge(check_position(i, position));
        const Move move =
            tracking[systems ? systems[i] : 0].motion.move(snapshot.positions[i], position);
        double growth = 0;
        if (radii) {
            const double radius = radii.real(i);
            moves.fault.merge(check_radius(rule, i, radius));
            growth = rule.growth_of_cutoff(larger(radius - snapshot.radii[i], 0.0));
            // Without a skin the list is exact, which a radius that shrinks ends too.
            moves.longest = larger(moves.longest, fabs(radius - snapshot.radii[i]));
            // In a pair with its own image, the particle's growth counts at both ends.
            if (growth > 0 && rule.adds_radii())
                moves.add(growth);
        }
        // Huge coordinates can overflow on the way.
        const bool measured = is_finite(move.whole);
        moves.add(measured ? move.left + growth : INFINITY);
        moves.longest = larger<double>(moves.longest, measured ? move.whole : INFINITY);
    }
};

struct KeepMoves {
    CallState *call;
    Moves *out;

    NBOR_HD void operator()(const Moves &moves) const {
        if (call->passes(moves.fault))
            *out = moves;
    }
};

struct Count {
    int64_t value = 0;

    NBOR_INLINE void merge(const Count &other) { value += other.value; }
};

// Each system of a batch is held to the largest moves in all of them.
struct CheckSystem {
    static constexpr int weight = 16;

    const Frame *frames;
    const Tracking *tracking;
    const Tracking *outer; // This is null when the outer list itself is checked.
    const Moves *moves;
    bool is_batch, subdomain;

    NBOR_HD void operator()(int64_t system, Count &stale) const {
        const Frame &frame = frames[system];
        if (is_batch && frame.particles.count() == 0)
            return;
        // The inner list is filtered from this rank's own outer one.
        const int32_t tightest = outer ? no_tight_exclusion : frame.tightest_exclusion;
        const double lead = tightest < no_tight_exclusion
                                ? frame.domain.radius * tightest / no_tight_exclusion
                                : INFINITY;
        const Tracking &own = tracking[system];
        stale.value += is_stale(own.coverage, own.motion, *moves, subdomain && !outer, lead) ||
                       (outer && !agree_on_wraps(frame, outer[system], own));
    }

    // Each list takes a move modulo the cell on its own. In a cell as small as the skins they could
    // choose different images, and the inner list then lacks the one that the outer vouches for.
    NBOR_HD static bool agree_on_wraps(const Frame &frame, const Tracking &outer,
                                       const Tracking &inner) {
        const double moves =
            2 * (outer.coverage.skin + inner.coverage.skin) * (1 + inner.motion.strain_bound());
        return frame.domain.lattice.shortest_squared > squared(moves);
    }
};

struct DecideReuse {
    Gates *gates;
    ListGates *own;
    bool trims;

    NBOR_HD void operator()(const Count &stale) const {
        if (stale.value == 0) {
            own->reusing = 1;
            return;
        }
        gates->checking = 0;
        gates->building = own == &gates->outer;
        gates->trimming = trims;
    }
};

// Queues the loop `before`, and then the check of a list. `outer` is null for the outer list.
template <class Executor, class Before>
void queue_check(Executor &executor, const Before &before, const Ingested &in, const ListLinks &own,
                 const Tracking *outer, bool trims, CallState *call) {
    const Input &input = in.input;
    const Gate checking = &call->gates.checking;
    const MeasureMove measure{in.rule,           input,       input.radii, own.snapshot,
                              in.frames.systems, own.tracking};
    const CheckSystem check{in.frames.all,     own.tracking,     outer,
                            &own.state->moves, input.is_batch(), input.subdomain};
    executor.run(before, each(input.frame_count(), FollowCell{input, own.tracking}, checking),
                 reduce<Moves>(input.total, executor.own_form(measure),
                               KeepMoves{call, &own.state->moves}, checking),
                 reduce<Count>(input.frame_count(), check,
                               DecideReuse{&call->gates, own.gates, trims}, checking));
}

} // namespace nbor
