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

// Returns how far along each of the lattice's axes an image can lie and still be among a row's k
// nearest. Beyond that, k images of the same source are nearer, also after the formula's rounding,
// and no filter removes them without the far one. This is what bounds the search from far outside
// a slab, and that of a row which filters leave short.
NBOR_HD inline Vec3 nearest_window(const Domain &domain, const Mat3 &cell, int32_t k) {
    // Two images of one source share x[j] - x[i], so only the later roundings can reorder them.
    const double error = 0x1p-51 * (dot(domain.shift_bound, row_lengths(cell)) + domain.radius);
    const Vec3 holding = 1.01 * distances_holding(domain.lattice, k + most_filtered_images);
    const double farthest =
        domain.lattice.rank < 3 ? domain.radius : smaller(domain.radius, 2 * holding.z + 4 * error);
    Vec3 window{smaller(holding.x, smaller(holding.y, holding.z)), smaller(holding.y, holding.z),
                holding.z};
    for (int axis = 0; axis < 3; axis++)
        window[axis] = sqrt(squared(window[axis]) + 4 * farthest * error);
    return window;
}

struct MeasureSystem {
    static constexpr int weight = 64;

    Rule rule;
    Shape shape;
    const RadiusRange *radii;
    const PlanState *last; // This state is still as the last call left it.
    Frames frames;
    bool keeps_index;

    NBOR_HD void operator()(int64_t system, Summary &summary) const {
        const bool two_sets = rule.two_sets;
        Frame &frame = frames.all[system];
        Survey *survey = frames.surveys ? frames.surveys + system : nullptr;
        Box box = survey ? survey->source_box : frame.box;
        if (survey && two_sets)
            box.merge(survey->point_box);
        const int32_t sources = frames.sources_of(system).count();
        Domain domain;
        if (const Fault fault =
                measure_frame(rule, frame, box, sources, radii->largest, two_sets, domain)) {
            summary.fault.merge(in_system(shape, system, fault));
            return;
        }
        keep(domain, frame, survey);

        Summary own = expect_entries(domain, frame.particles.count(), sources);
        if (survey && two_sets && keeps_index && last->has_index &&
            serves(domain, survey->indexed, last->plan.method)) {
            set_radius(frame.tiling, last->plan.method, domain.radius,
                       domain.rounding_error() + survey->indexed.rounding_error);
            if (last->plan.method == NBOR_CELLS)
                set_tiling(SoleFrame::of(frame).grid, frame.tiling);
        } else {
            // A single system gets its grid from the plan, which may choose cells.
            if (shape.is_batch())
                frame.set_tree_grid(domain, shape.particle_sets());
            if (survey)
                survey->indexed = {domain.wraps, domain.radius, domain.rounding_error()};
            own.needs_index = two_sets;
        }
        summary.merge(own);
    }

    NBOR_INLINE void keep(const Domain &domain, Frame &frame, Survey *survey) const {
        frame.measures.radius = domain.radius;
        frame.measures.magnitude = domain.magnitude;
        frame.shift_bound = to_shift(domain.shift_bound);
        frame.is_tight = survey && is_tight(survey->images.repeats, domain.radius);
        if (!survey)
            return;
        survey->images.tightest_exclusion = no_tight_exclusion;
        if (rule.nearest > 0)
            survey->window = nearest_window(domain, frame.cell, rule.nearest);
        if (!shape.is_batch())
            SoleFrame::of(frame).domain = domain;
    }

    NBOR_HD static bool serves(const Domain &domain, const IndexedFor &indexed, int32_t method) {
        for (int k = 0; k < 3; k++)
            if (domain.wraps[k] && !indexed.wraps[k])
                return false;
        const double growth = domain.radius / indexed.radius;
        return method == NBOR_CELLS ? growth <= cells_growth && growth * cells_shrinkage >= 1
                                    : growth <= tree_growth && growth * tree_growth >= 1;
    }

    NBOR_HD Summary expect_entries(const Domain &domain, int32_t particles, int32_t sources) const {
        const Vec3 thickness = domain.thickness();
        Summary own;
        own.largest_system = sources;
        own.widest = largest_component(thickness);
        own.largest_shift = largest_component(domain.shift_bound);
        if (particles == 0 || sources == 0)
            return own;
        const double pairs = static_cast<double>(particles) * sources;
        own.own_images = larger(fewest_own_images(domain.lattice, domain.radius),
                                fewest_images(domain, domain.radius, 0)) -
                         1;
        own.mean_entries = pairs * unit_sphere / (thickness.x * thickness.y * thickness.z);
        own.most_entries = is_zero(domain.wraps) ? pairs : INFINITY;
        const double least = least_radius(rule, *radii);
        own.sure_radius = least * domain.radius >= 128 * domain.rounding_error() ? least : 0;
        return own;
    }
};

// Decides whether the index is kept, refitted or made anew.
struct ChooseIndexWork {
    CallState *call;
    PlanState *state;
    const SoleFrame *frame; // The frame is null unless a sample will be taken.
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
inline auto measure_systems(const Ingested &in, bool keeps_index, bool takes_sample,
                            int32_t most_refits, CallState *call, const IngestState *ingest,
                            PlanState *state) {
    return reduce<Summary>(
        in.input.frame_count(),
        MeasureSystem{in.rule, in.input, &ingest->radii, state, in.frames, keeps_index},
        ChooseIndexWork{call, state, takes_sample ? &ingest->frame : nullptr, in.sources.count,
                        most_refits, keeps_index, in.rule.two_sets},
        &call->gates.building);
}

} // namespace nbor
