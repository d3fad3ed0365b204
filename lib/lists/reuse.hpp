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
    Mat3 *cells;
    ListState *list;

    NBOR_HD void operator()(int64_t system) const {
        cells[system] = frames[system].cell;
        if (system != 0)
            return;
        list->most_wraps = 0;
        list->terms = {rule.largest_cutoff(radii->largest), rule.skin, 0, 0,
                       rule.uses_radii() && !rule.adds_radii()};
    }
};

inline auto start_tracking(const Ingested &in, const IngestState *ingest, const ListLinks &outer,
                           const CallState *call) {
    return each(in.input.frame_count(),
                StartTracking{in.rule, &ingest->radii, in.frames.all, outer.cells, outer.state},
                &call->gates.building);
}

// Compares a list's cells with the input's, since nbor_check leaves the frames as they are.
struct CellChanges {
    SystemCells input;
    const Mat3 *before;

    // The change is a Motion or a Deformation.
    template <class Change>
    NBOR_INLINE Change of(int64_t system) const {
        const Shift axes = input.axes_of(system);
        return Change::between(before[system], input.repeating_rows(system, axes), axes);
    }
};

// Finds the motion of a single system. No later call reads that before it has set it anew.
struct FollowCell {
    CellChanges cells;
    Motion *motion;

    NBOR_HD void operator()() const { *motion = cells.of<Motion>(0); }
};

// Runs a stage over the particles of a batch, and forms each system's motion on the way.
template <class Stage, int32_t run>
struct InRuns {
    static constexpr int weight = run;

    Stage stage;
    CellChanges cells;
    const int32_t *systems;

    template <class Total>
    NBOR_INLINE void operator()(int64_t item, Total &total) const {
        const int64_t end = smaller<int64_t>((item + 1) * run, cells.input.total);
        for (int64_t i = item * run; i < end;) {
            const int32_t system = systems[i];
            const auto motion = cells.of<Motion>(system);
            do
                stage.follow(i++, motion, total);
            while (i < end && systems[i] == system);
        }
    }
};

// The lanes of a GPU form their motions in step, so there a run is one particle.
template <class Total, class Executor, class Stage, class Finish>
auto reduce_batch(const Ingested &in, const ListLinks &own, const Stage &stage,
                  const Finish &finish, Gate gate) {
    constexpr int32_t run = Executor::queues ? 1 : 512;
    return reduce<Total>(divide_up(in.input.total, run),
                         InRuns<Stage, run>{stage, {in.input, own.cells}, in.frames.systems},
                         finish, gate);
}

struct MeasureMove {
    Cutoff rule;
    Positions input;
    Column radii;
    Snapshot snapshot;
    const Motion *sole_motion; // A batch has none.

    NBOR_INLINE void operator()(int64_t i, Moves &moves) const { follow(i, *sole_motion, moves); }

    NBOR_INLINE void follow(int64_t item, const Motion &motion, Moves &moves) const {
        const auto i = static_cast<int32_t>(item);
        const Vec3 position = input.position(i);
        moves.fault.merge(check_position(i, position));
        const Move move = motion.move(snapshot.positions[i], position);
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

    Frames frames;
    CellChanges cells;
    const ListState *own;
    const ListState *outer; // This is null when the outer list itself is checked.
    bool subdomain;

    NBOR_HD void operator()(int64_t system, Count &stale) const {
        const Frame &frame = frames.all[system];
        if (cells.input.is_batch() && frame.particles.count() == 0)
            return;
        // The inner list is filtered from this rank's own outer one.
        const int32_t tightest = outer || !frames.surveys
                                     ? no_tight_exclusion
                                     : frames.surveys[system].images.tightest_exclusion;
        const double lead = tightest < no_tight_exclusion
                                ? frame.measures.radius * tightest / no_tight_exclusion
                                : INFINITY;
        const auto deformation = cells.of<Deformation>(system);
        stale.value += is_stale(own->terms.coverage_of(frame), deformation, own->moves,
                                subdomain && !outer, lead) ||
                       (outer && !agree_on_wraps(frame, deformation));
    }

    // Each list takes a move modulo the cell on its own. In a cell as small as the skins they could
    // choose different images, and the inner list then lacks the one that the outer vouches for.
    NBOR_HD bool agree_on_wraps(const Frame &frame, const Deformation &deformation) const {
        const double moves =
            2 * (outer->terms.skin + own->terms.skin) * (1 + deformation.strain_bound);
        return frame.shortest_squared > squared(moves);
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
                 const ListState *outer, bool trims, CallState *call) {
    const Input &input = in.input;
    const Gate checking = &call->gates.checking;
    const CellChanges cells{input, own.cells};
    const MeasureMove measure{in.rule, input, input.radii, own.snapshot, &own.state->motion};
    const KeepMoves keep{call, &own.state->moves};
    const CheckSystem check{in.frames, cells, own.state, outer, input.subdomain};
    const bool is_batch = input.is_batch();
    executor.run(
        before, only_if(!is_batch, once(FollowCell{cells, &own.state->motion}, checking)),
        only_if(!is_batch, reduce<Moves>(input.total, executor.own_form(measure), keep, checking)),
        only_if(is_batch, reduce_batch<Moves, Executor>(in, own, measure, keep, checking)),
        reduce<Count>(input.frame_count(), check, DecideReuse{&call->gates, own.gates, trims},
                      checking));
}

} // namespace nbor
