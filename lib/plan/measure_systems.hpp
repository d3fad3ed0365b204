// The stages between the bounds and the index: measure each system, and plan.
#pragma once

#include "lib/ingest/copy_particles.hpp"

namespace nbor {

// How a call stands to the storage and the index that the host holds.
struct Terms {
    Capacity capacity;
    bool open_ended; // the host looks at the plan before anything else runs
    bool pinned;     // the host never looks, so the plan bends to the capacity where it can
    bool keeps_index;
    bool deep; // a tree for nearest neighbors was too shallow before
    int32_t refits;
};

// The least r of any particle, over the largest.
NBOR_HD inline double least_radius(const Rule &rule, const RadiusRange &radii) {
    if (rule.kind == CutoffKind::uniform)
        return 1;
    const double least =
        rule.uses_radii() ? rule.largest_cutoff(radii.smallest) + rule.skin : radii.smallest;
    return clamped(least / (rule.largest_cutoff(radii.largest) + rule.skin), 0.0, 1.0);
}

struct MeasureSystem {
    static constexpr int weight = 64;

    Scene scene;
    int32_t sets;
    bool keeps_index;

    NBOR_HD void operator()(int64_t system, Summary &summary) const {
        const State &state = *scene.state;
        if (!state.gates.building)
            return;
        const Rule &rule = scene.rule;
        const bool two_sets = scene.sources.two_sets;
        Frame &frame = scene.frames[system];
        Box box = frame.box;
        box.merge(frame.source_box);
        if (const Fault fault = measure_frame(rule, box, state.radii.largest, two_sets, frame)) {
            summary.fault.merge(scene.in_system(system, fault));
            return;
        }
        const Domain &domain = frame.domain;
        frame.outer.cell = frame.cell;
        frame.outer.coverage = {smaller(rule.largest_cutoff(state.radii.largest), domain.radius),
                                rule.skin, domain.magnitude, domain.shift_bound,
                                rule.kind == CutoffKind::max || rule.kind == CutoffKind::own};
        frame.tightest_exclusion = no_tight_exclusion;

        Summary own = expect_entries(frame);
        if (two_sets && keeps_index && state.has_index && serves(frame, state.plan.method)) {
            set_reach(frame.grid, state.plan.method, domain.radius,
                      domain.rounding_error() + frame.indexed.rounding_error);
        } else {
            // If the plan chooses cells, it replaces this.
            frame.grid = make_tree_grid(domain, sets);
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
        const double rows = smaller(frame.particles.count(), scene.input.owned);
        const auto own_images = [&](double r) {
            return larger(fewest_own_images(domain.lattice, r), fewest_images(domain, r)) - 1;
        };
        own.own_images = own_images(domain.radius);
        own.mean_entries = frame.particles.count() * sources * unit_sphere /
                           (thickness.x * thickness.y * thickness.z);
        own.most_entries = is_zero(domain.wraps) ? frame.particles.count() * sources : INFINITY;
        const double least = least_radius(scene.rule, scene.state->radii);
        const double sure = least * domain.radius;
        own.sure_radius = sure >= 128 * domain.rounding_error() ? least : 0;
        if (own.sure_radius == 0)
            return own;
        const double per_pair = fewest_images(domain, sure);
        own.fewest_entries = scene.sources.two_sets
                                 ? rows * sources * per_pair
                                 : rows * larger(own_images(sure), rows * per_pair - 1);
        return own;
    }
};

struct MakePlan {
    Scene scene;
    PlanRequest request;
    Terms terms;
    int32_t samples;

    NBOR_HD void operator()(const ClosePairs &close) const {
        State &state = *scene.state;
        if (!state.gates.building)
            return;
        if (state.gates.sorting)
            choose_index(state, close);
        state.plan.batches = state.plan.batches_for(request.rows);
        const Summary &summary = state.summary;
        const double share = static_cast<double>(request.rows) / larger(scene.input.total, 1);
        state.plan.expected_entries =
            scene.rule.nearest > 0
                ? static_cast<double>(request.rows) * scene.rule.nearest
                : smaller(summary.mean_entries * state.plan.crowding, summary.most_entries) *
                      share * (request.half_list ? 0.5 : 1.0);
        if (!terms.open_ended &&
            !terms.capacity.covers(state.plan, state.frame.grid, request.particles))
            state.passes({FaultKind::unprepared});
    }

    NBOR_HD void choose_index(State &state, const ClosePairs &close) const {
        Plan &plan = state.plan;
        const Rule &rule = scene.rule;
        const double least = least_radius(rule, state.radii);
        double neighbors = state.summary.mean_entries / larger(scene.input.total, 1);
        plan.crowding = 1;
        if (scene.input.systems == 0 && rule.nearest == 0) {
            const Domain &domain = state.frame.domain;
            const Vec3 thickness = domain.thickness();
            const double particles = larger(request.particles, 1);
            const double density = local_density(thickness, particles, samples, close);
            plan.crowding = density * (thickness.x * thickness.y * thickness.z) / particles;
            neighbors = unit_sphere * density * mean_volume(close, least);
            const int32_t method = terms.pinned ? terms.capacity.method : request.method;
            if (method != NBOR_TREE) {
                const Grid grid = plan_cells(domain, request, density, plan);
                if (method == NBOR_CELLS || !prefers_tree(plan, grid, close, neighbors)) {
                    state.frame.grid = grid;
                    return;
                }
            }
        }
        // Later points may bring smaller radii.
        const bool lasting = request.two_sets && rule.uses_radii();
        const double finest = lasting ? least / tree_growth : least;
        // The k-th distance is not known, and each level costs a sort three bits.
        const double for_nearest = terms.deep ? 0 : 0x1p-13 * state.summary.widest;
        plan_tree(state.summary, request, rule.nearest > 0 ? smaller(finest, for_nearest) : finest,
                  rule.nearest == 0 && least < 0.25,
                  terms.pinned ? terms.capacity.digits : max_tree_levels + 1, plan);
        plan.candidates =
            tree_candidates(smaller<double>(neighbors, request.particles), request.half_stencil);
    }

    // Of the particles' own spheres, over that of the largest r.
    NBOR_HD double mean_volume(const ClosePairs &close, double least) const {
        if (samples == 0 || scene.rule.kind == CutoffKind::uniform)
            return (1 + least) * (1 + least) * (1 + least) / 8;
        return static_cast<double>(close.volumes) / ClosePairs::whole_volume / samples;
    }

    NBOR_HD bool prefers_tree(const Plan &plan, const Grid &grid, const ClosePairs &close,
                              double neighbors) const {
        // In a mostly empty grid one cell size suits a droplet, but not a cloud with thin
        // outskirts.
        const bool is_droplet = samples > 0 && 8 * close.occupied <= samples;
        if (!is_dense(grid, request.particles) && !is_droplet)
            return true;
        const double spared = plan.candidates - tree_candidates(neighbors, request.half_stencil);
        return scene.rule.kind != CutoffKind::uniform &&
               request.costs.sweep * spared >
                   request.costs.tree * static_cast<float>(request.costs.lanes);
    }
};

// Decides whether the index is kept, refitted or made anew.
struct ChooseIndexWork {
    MakePlan plan; // run from here if it needs no samples

    NBOR_HD void operator()(const Summary &summary) const {
        State &state = *plan.scene.state;
        if (!state.gates.building)
            return;
        if (summary.needs_index || !plan.terms.keeps_index)
            state.has_index = 0;
        if (!state.passes(summary.fault))
            return;
        state.summary = summary;
        const bool kept = plan.request.two_sets && state.has_index;
        const bool refitted = state.has_index && state.plan.method == NBOR_TREE &&
                              state.refits_since_sort < plan.terms.refits;
        state.gates.indexing = !kept;
        state.gates.sorting = !kept && !refitted;
        state.has_index = kept || refitted;
        state.cube_levels = plan.scene.input.systems > 0
                                ? 1
                                : ClosePairs::levels_for(state.frame.domain.thickness(),
                                                         larger(plan.request.particles, 1));
        if (plan.samples == 0)
            plan({});
    }
};

} // namespace nbor
