// Chooses the method and its sizes, from the measured systems and a sample of the particles.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/plan/close_pairs.hpp"
#include "lib/plan/measure_systems.hpp"

namespace nbor {

// Says how a plan is reconciled with the storage that the host has reserved.
enum class Fit : int32_t {
    host_provides, // The host looks at the plan before anything else runs.
    host_retries, // A plan that needs other storage faults, and the host reserves that and retries.
    plan_adapts,  // The host never looks, so the plan keeps to the storage where it can.
};

struct PlanLimits {
    Capacity capacity;
    Fit fit;
    bool all_levels; // An earlier tree for nearest neighbors was too shallow.
};

struct MakePlan {
    // Gathering this many costs about as much as the walks that a larger group would spare.
    static constexpr double sources_per_group = 1024;

    Rule rule;
    Shape shape;
    PlanRequest request;
    PlanLimits limits;
    int32_t samples;
    const RadiusRange *radii;
    SoleFrame *frame; // A batch does not use this frame.
    CallState *call;
    PlanState *out;

    NBOR_HD void operator()() const {
        PlanState &state = *out;
        state.plan.group_alignment = request.group_alignment;
        if (call->gates.sorting)
            choose_index(state, state.close_pairs);
        if (!shape.is_batch() && call->gates.indexing && state.plan.method == NBOR_TREE)
            frame->set_tree_grid(frame->domain, shape.particle_sets());
        state.plan.batches = state.plan.batches_for(request.rows);
        const Summary &summary = state.summary;
        const double share = static_cast<double>(request.rows) / larger(shape.total, 1);
        state.plan.unfiltered_entries =
            rule.nearest > 0
                ? static_cast<double>(request.rows) * rule.nearest
                : smaller(summary.mean_entries * state.plan.crowding, summary.most_entries) *
                      share * (request.half_list ? 0.5 : 1.0);
        state.plan.expected_entries =
            state.plan.unfiltered_entries * state.plan.share_across_bodies;
        if (limits.fit != Fit::host_provides &&
            !limits.capacity.covers(state.plan, frame->grid, request.particles))
            call->passes({FaultKind::unprepared});
    }

    NBOR_HD void choose_index(PlanState &state, const ClosePairs &close) const {
        Plan &plan = state.plan;
        const double least = least_radius(rule, *radii);
        double neighbors = state.summary.mean_entries / larger(shape.total, 1);
        double listed = 1; // This share of the pairs within the largest r is listed.
        plan.crowding = plan.share_across_bodies = 1;
        if (!shape.is_batch() && rule.nearest == 0) {
            const Domain domain = frame->domain; // No store below can change a copy.
            const Vec3 thickness = domain.thickness();
            const double particles = larger(request.particles, 1);
            const double density = local_density(thickness, particles, samples, close);
            plan.crowding = density * (thickness.x * thickness.y * thickness.z) / particles;
            plan.share_across_bodies = share_across_bodies(close, unit_sphere * density);
            listed = mean_volume(close, least) * plan.share_across_bodies;
            neighbors = unit_sphere * density * listed;
            const int32_t method =
                limits.fit == Fit::plan_adapts ? limits.capacity.method : request.method;
            if (method != NBOR_TREE) {
                const Grid grid = plan_cells(domain, request, density, plan);
                if (method == NBOR_CELLS
                        ? limits.fit == Fit::plan_adapts || !floods_cells(plan, listed)
                        : !prefers_tree(plan, grid, close, neighbors)) {
                    frame->set_cells(grid);
                    return;
                }
            }
            plan.widest_group = side_holding(sources_per_group, thickness, density);
        } else {
            const double part = sources_per_group / larger(state.summary.largest_system, 1);
            plan.widest_group = state.summary.widest * cbrt(part);
        }
        // Later query points may bring smaller radii.
        const bool lasting = request.two_sets && rule.uses_radii();
        // Where filters remove most pairs, small nodes let the few that are wanted be found.
        const double finest =
            lasting ? least / tree_growth : clamped(cbrt(listed), least / 64, least);
        // The k-th neighbor's distance is not known, and each level adds three bits to the sort.
        const double for_nearest = limits.all_levels ? 0 : 0x1p-13 * state.summary.widest;
        plan_tree(state.summary, request, rule.nearest > 0 ? smaller(finest, for_nearest) : finest,
                  classes_for(least),
                  limits.fit == Fit::plan_adapts ? limits.capacity.digits : max_tree_levels + 1,
                  plan);
        plan.candidates =
            tree_candidates(smaller<double>(neighbors, request.particles), request.half_stencil);
    }

    NBOR_HD KeyFormat classes_for(double least) const {
        KeyFormat format{0, rule.nearest == 0 && least < 0.25 ? 1 : 0, request.with_bodies ? 1 : 0};
        // For nearest neighbors, there may be two more kinds than types.
        if (counts_types(rule, request.particles))
            format.class_digits = rule.nearest > 0 ? highest_bit(rule.type_count + 1) / 3 + 1 : 1;
        return format;
    }

    // Returns the mean volume of the particles' own spheres, over that of the largest r.
    NBOR_HD double mean_volume(const ClosePairs &close, double least) const {
        if (samples == 0 || rule.is_uniform())
            return rule.has_pairs_off ? 0.0 : (1 + least) * (1 + least) * (1 + least) / 8;
        return static_cast<double>(close.volumes) / ClosePairs::whole_volume / samples;
    }

    // A system too small for a sample has many neighbors only through images. It is then taken for
    // one body, since the tree loses little if that is wrong, and cells would lose much.
    NBOR_HD double share_across_bodies(const ClosePairs &close, double neighbors) const {
        if (!request.with_bodies)
            return 1;
        if (samples == 0)
            return neighbors > 4096 ? 0 : 1;
        return 1 - static_cast<double>(close.in_one_body) / static_cast<double>(close.pairs[0] + 1);
    }

    // Returns whether filters remove nearly all of a great many candidates. Cells could then take
    // hours and gigabytes for a short list, so they are not used even if they were asked for.
    NBOR_HD bool floods_cells(const Plan &plan, double listed) const {
        return (request.with_bodies || rule.has_pairs_off) && plan.candidates > 0x1p20 &&
               listed < 0.01;
    }

    NBOR_HD bool prefers_tree(const Plan &plan, const Grid &grid, const ClosePairs &close,
                              double neighbors) const {
        // In a mostly empty grid one cell size suits a droplet, but not a cloud with thin
        // outskirts.
        const bool is_droplet = samples > 0 && 8 * close.occupied <= samples;
        if (!is_dense(grid, request.particles) && !is_droplet)
            return true;
        const double spared = plan.candidates - tree_candidates(neighbors, request.half_stencil);
        return (!rule.is_uniform() || plan.share_across_bodies < 0.5) &&
               request.costs.sweep * spared >
                   request.costs.tree * static_cast<float>(request.costs.lanes);
    }
};

class Planner {
  public:
    explicit Planner(Pool &pool) : cubes_(pool) {}

    void reserve(const Rule &rule, const Input &input, int32_t sources, bool with_bodies) {
        with_bodies_ = with_bodies;
        // Batches and nearest neighbors always use the tree, so they need no sample.
        samples_ = input.is_batch() || rule.nearest > 0 ? 0 : CountClosePairs::samples_for(sources);
        const int64_t cubes = ClosePairs::most_levels * CubeTables::size_for(samples_, with_bodies);
        if (samples_ > 0)
            cubes_.reserve(cubes, cubes);
    }

    bool takes_sample() const { return samples_ > 0; }

    // The loops of these three calls run in this order, after measure_systems.
    auto clear_sample(const CallState *call, const PlanState *state) const {
        return only_if(takes_sample(), clear_cubes(tables(state), &call->gates.sorting));
    }

    template <class Executor>
    auto take_sample(const Executor &executor, const Ingested &in, const CallState *call,
                     const IngestState *ingest, PlanState *state) const {
        const CountClosePairs count{tables(state), in.rule, in.sources, &ingest->frame.domain,
                                    with_bodies_};
        return only_if(takes_sample(),
                       reduce<ClosePairs>(samples_, executor.own_form(count), KeepClosePairs{state},
                                          &call->gates.sorting));
    }

    auto make_plan(const Ingested &in, const PlanRequest &request, const PlanLimits &limits,
                   CallState *call, IngestState *ingest, PlanState *state) const {
        return once(MakePlan{in.rule, in.input, request, limits, samples_, &ingest->radii,
                             &ingest->frame, call, state},
                    &call->gates.building);
    }

  private:
    CubeTables tables(const PlanState *state) const {
        return {cubes_.data(), CubeTables::size_for(samples_, with_bodies_),
                ClosePairs::most_levels, &state->cube_levels};
    }

    Buffer<CubeCount> cubes_;
    int32_t samples_ = 0;
    bool with_bodies_ = false;
};

} // namespace nbor
