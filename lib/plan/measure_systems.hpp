// Measures each system against the limits, and sums up what the plan needs to know of them all.
#pragma once

#include "lib/base/call_state.hpp"
#include "lib/base/loops.hpp"
#include "lib/ingest/ingested.hpp"
#include "lib/plan/plan.hpp"
#include "lib/rule/exact_test.hpp"

namespace nbor {

// Returns the smallest r of any pair that is not off, divided by the largest.
NBOR_HD inline double least_radius(const Cutoff &rule, const RadiusRange &radii) {
    if (rule.is_uniform())
        return 1;
    const double least =
        (rule.uses_radii() ? rule.largest_cutoff(radii.smallest) : rule.shortest_cutoff) +
        rule.skin;
    return clamped(least / (rule.largest_cutoff(radii.largest) + rule.skin), 0.0, 1.0);
}

struct MeasureSystem {
    static constexpr int weight = 64;

    Rule rule;
    Shape shape;
    const RadiusRange *radii;
    const PlanState *last; // This state is still as the last call left it.
    Frame *frames;
    bool keeps_index;

    NBOR_HD void operator()(int64_t system, Summary &summary) const {
        const bool two_sets = rule.two_sets;
        Frame &frame = frames[system];
        Box box = frame.box;
        box.merge(frame.source_box);
        if (const Fault fault = measure_frame(rule, box, radii->largest, two_sets, frame)) {
            summary.fault.merge(in_system(shape, system, fault));
            return;
        }
        const Domain &domain = frame.domain;
        frame.tightest_exclusion = no_tight_exclusion;

        Summary own = expect_entries(frame);
        if (two_sets && keeps_index && last->has_index && serves(frame, last->plan.method)) {
            set_reach(frame.grid, last->plan.method, domain.radius,
                      domain.rounding_error() + frame.indexed.rounding_error);
        } else {
            // A single system gets its grid from the plan, which may choose cells.
            if (shape.is_batch())
                frame.grid = make_tree_grid(domain, shape.particle_sets());
            frame.indexed = {domain.wraps, domain.radius, domain.rounding_error()};
            own.needs_index = two_sets;
        }
        summary.merge(own);
    }

    NBOR_HD static bool serves(const Frame &frame, int32_t method) {
        for (int k = 0; k < 3; k++)
            if (frame.domain.wraps[k] && !frame.indexed.wraps[k])
                return false;
        const double growth = frame.domain.radius / frame.indexed.radius;
        return method == NBOR_CELLS ? growth <= cells_growth && growth * cells_shrinkage >= 1
                                    : growth <= tree_growth && growth * tree_growth >= 1;
    }

    NBOR_HD Summary expect_entries(const Frame &frame) const {
        const Domain &domain = frame.domain;
        const Vec3 thickness = domain.thickness();
        Summary own;
        own.largest_system = frame.sources.count();
        own.widest = largest_component(thickness);
        own.largest_shift = largest_component(domain.shift_bound);
        if (frame.particles.count() == 0 || frame.sources.count() == 0)
            return own;
        const double sources = frame.sources.count();
        own.own_images = larger(fewest_own_images(domain.lattice, domain.radius),
                                fewest_images(domain, domain.radius, 0)) -
                         1;
        own.mean_entries = frame.particles.count() * sources * unit_sphere /
                           (thickness.x * thickness.y * thickness.z);
        own.most_entries = is_zero(domain.wraps) ? frame.particles.count() * sources : INFINITY;
        const double least = least_radius(rule, *radii);
        own.sure_radius = least * domain.radius >= 128 * domain.rounding_error() ? least : 0;
        return own;
    }
};

// Decides whether the index is kept, refitted or made anew.
struct ChooseIndexWork {
    CallState *call;
    PlanState *state;
    const Frame *frame; // The frame is null for a batch.
    int32_t sources;
    int32_t most_refits;
    bool keeps_index, two_sets;

    NBOR_HD void operator()(const Summary &summary) const {
        if (summary.needs_index || !keeps_index)
            state->has_index = 0;
        if (!call->passes(summary.fault))
            return;
        state->summary = summary;
        const bool kept = two_sets && state->has_index;
        const bool refitted = state->has_index && state->plan.method == NBOR_TREE &&
                              state->refits_since_sort < most_refits;
        call->gates.indexing = !kept;
        call->gates.sorting = !kept && !refitted;
        state->has_index = kept || refitted;
        state->cube_levels =
            frame ? ClosePairs::levels_for(frame->domain.thickness(), larger(sources, 1)) : 1;
    }
};

// `keeps_index` says that the last call's index was made for the same counts and settings.
inline auto measure_systems(const Ingested &in, bool keeps_index, int32_t most_refits,
                            CallState *call, const IngestState *ingest, PlanState *state) {
    return reduce<Summary>(
        in.input.frame_count(),
        MeasureSystem{in.rule, in.input, &ingest->radii, state, in.frames.all, keeps_index},
        ChooseIndexWork{call, state, in.input.is_batch() ? nullptr : in.frames.all,
                        in.sources.count, most_refits, keeps_index, in.rule.two_sets},
        &call->gates.building);
}

} // namespace nbor
