// Checks and copies the particles, and finds their bounds.
#pragma once

#include "lib/base/call_state.hpp"
#include "lib/base/loops.hpp"
#include "lib/ingest/ingested.hpp"

namespace nbor {

struct CopyParticle {
    Cutoff rule;
    Input input;
    Snapshot snapshot;

    NBOR_INLINE void operator()(int64_t item, Bounds &bounds) const {
        const auto i = static_cast<int32_t>(item);
        add_position(i, bounds);
        add_attributes(i, bounds);
        if (input.exclusions && i < input.owned)
            bounds.fault.merge(check_exclusions(input, i));
    }

    NBOR_INLINE void add_position(int32_t i, Bounds &bounds) const {
        const Vec3 position = input.position(i);
        snapshot.positions[i] = position;
        bounds.fault.merge(check_position(i, position));
        bounds.box.add(position);
    }

    NBOR_INLINE bool has_attributes() const { return input.radii || input.types || snapshot.wraps; }

    NBOR_INLINE void add_attributes(int32_t i, Bounds &bounds) const {
        if (snapshot.wraps)
            snapshot.wraps[i] = {};
        if (input.radii) {
            const double radius = input.radii.real(i);
            snapshot.radii[i] = radius;
            bounds.fault.merge(check_radius(rule, i, radius));
            bounds.radii.merge({radius, radius});
        }
        if (input.types)
            bounds.fault.merge(check_type(rule, input, i));
    }
};

struct KeepBounds {
    CallState *call;
    IngestState *state;
    bool is_batch, two_sets, ignores_source_radii;

    NBOR_HD void operator()(const Bounds &bounds) const {
        if (!call->passes(bounds.fault))
            return;
        if (!is_batch)
            state->frame.survey.box_of(two_sets) = bounds.box;
        RadiusRange radii = bounds.radii;
        if (!two_sets)
            state->source_radii = radii;
        if (!ignores_source_radii)
            radii.merge(state->source_radii);
        state->radii = radii.or_one();
    }
};

template <class Executor>
auto copy_particles(const Executor &executor, const Ingested &in, CallState *call,
                    IngestState *state) {
    return reduce<Bounds>(in.input.total,
                          executor.own_form(CopyParticle{in.rule, in.as_given(), in.snapshot}),
                          KeepBounds{call, state, in.input.is_batch(), in.rule.two_sets,
                                     in.rule.ignores_source_radii()},
                          &call->gates.building);
}

// The stages that bound the systems of a batch take their particles in runs.
struct SystemRuns {
    static constexpr int32_t run = 512;

    Frames frames;
    int32_t systems;
    bool two_sets;

    NBOR_INLINE Box &box_of(int64_t system) const {
        return frames.surveys ? frames.surveys[system].box_of(two_sets) : frames.all[system].box;
    }

    NBOR_HD int64_t system_holding(int64_t particle) const {
        int64_t system = 0;
        for (int64_t left = systems; left > 0; left /= 2)
            if (frames.all[system + left / 2].particles.end <= particle)
                system += left - left / 2;
        return system;
    }
};

// Empties the boxes that several teams will widen. Exactly one of the batch's runs starts among the
// first `run` particles of such a system.
struct ClearSharedBox : SystemRuns {
    static constexpr int weight = 16;

    NBOR_HD void operator()(int64_t item) const {
        const int64_t system = system_holding(item * run);
        if (item * run - frames.all[system].particles.begin < run)
            box_of(system) = {};
    }
};

// Finds the box of each system in a batch, and each particle's system. One team takes the first
// `run` particles of each system. The rest of a large system goes to further teams, one for each
// `run` particles of the whole batch.
struct BoundSystems : SystemRuns {
    static constexpr int weight = 64;

    const Vec3 *positions;

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        const bool is_first_run = item < systems;
        const int64_t start = (item - systems) * run;
        const auto system = static_cast<int32_t>(is_first_run ? item : system_holding(start));
        const ParticleRange all = frames.all[system].particles;
        const int64_t rest = int64_t{all.begin} + run;
        const int64_t begin = is_first_run ? all.begin : larger(start, rest);
        const int64_t end = smaller<int64_t>(is_first_run ? rest : start + run, all.end);
        if (begin >= end && !is_first_run)
            return;

        Box box;
        for (int64_t i = begin + team.lane; i < end; i += Team::size) {
            box.add(positions[i]);
            frames.systems[i] = system;
        }
        box = team.merged(box);
        if (team.lane != 0)
            return;
        if (all.count() <= run)
            box_of(system) = box;
        else
            widen(box_of(system), box);
    }

  private:
    // Other teams may widen the shared box at the same time.
    NBOR_HD static void widen(Box &shared, const Box &own) {
        for (int axis = 0; axis < 3; axis++) {
            atomic_update(&shared.low[axis], [&](double x) { return smaller(x, own.low[axis]); });
            atomic_update(&shared.high[axis], [&](double x) { return larger(x, own.high[axis]); });
        }
    }
};

// The loops of these two calls run in this order.
inline EachLoop<ClearSharedBox> clear_shared_boxes(const Ingested &in, const CallState *call) {
    return only_if(in.input.is_batch(),
                   each(divide_up(in.input.total, SystemRuns::run),
                        ClearSharedBox{{in.frames, in.input.systems, in.rule.two_sets}},
                        &call->gates.building));
}

inline RowLoop<BoundSystems> bound_systems(const Ingested &in, const CallState *call) {
    const int32_t systems = in.input.systems;
    return only_if(
        in.input.is_batch(),
        each_row(systems + divide_up(in.input.total, SystemRuns::run),
                 BoundSystems{{in.frames, systems, in.rule.two_sets}, in.snapshot.positions},
                 &call->gates.building));
}

} // namespace nbor
