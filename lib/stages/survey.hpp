// The first stages of a build: check and copy the input, measure it, and plan.
#pragma once

#include "lib/state.hpp"

namespace nbor {

NBOR_INLINE Fault check_position(int32_t i, Vec3 position) {
    if (is_finite(position))
        return {};
    return {FaultKind::position_not_finite, i,
            !is_finite(position.x)   ? position.x
            : !is_finite(position.y) ? position.y
                                     : position.z};
}

NBOR_INLINE Fault check_radius(const Rule &rule, int32_t i, double radius) {
    if (!is_finite(radius))
        return {FaultKind::radius_not_finite, i, radius};
    if (radius < 0 && rule.kind != CutoffKind::sum)
        return {FaultKind::radius_negative, i, radius};
    return {};
}

NBOR_INLINE Fault check_type(const Rule &rule, const Input &input, int32_t i) {
    if (input.type(i) >= 0 && input.type(i) < rule.type_count)
        return {};
    return {FaultKind::type_out_of_range, i, static_cast<double>(input.types.integer(i))};
}

NBOR_HD inline Fault check_exclusions(const Input &input, int32_t i) {
    const Exclusions &all = input.exclusions;
    if (all.offsets && (all.offsets[i] < 0 || all.offsets[i] > all.offsets[i + 1] ||
                        all.offsets[i + 1] > all.offsets[input.owned]))
        return {FaultKind::exclusion_range, i, static_cast<double>(all.offsets[i + 1])};
    const Excluded row = all.of(i);
    if (row.level_2_begin < 0 || row.level_2_begin > row.level_3_begin ||
        row.level_3_begin > row.count || (row.count > 0 && !all.rows) ||
        (!all.offsets && row.count * all.rows.bytes > all.rows.stride))
        return {FaultKind::exclusion_range, i, static_cast<double>(row.count)};
    for (int64_t k = 0; row.levels && k < row.count; k++)
        if (row.levels[k] < 1 || row.levels[k] > 3)
            return {FaultKind::exclusion_level, i, static_cast<double>(row.levels[k])};
    return {};
}

struct Bounds {
    Vec3 low{INFINITY, INFINITY, INFINITY};
    Vec3 high{-INFINITY, -INFINITY, -INFINITY};
    double largest_radius = -INFINITY;
    Fault fault;

    NBOR_INLINE void merge(const Bounds &other) {
        low = lower_corner(low, other.low);
        high = upper_corner(high, other.high);
        largest_radius = larger(largest_radius, other.largest_radius);
        fault.merge(other.fault);
    }
};

struct Ingest {
    Scene scene;

    NBOR_INLINE void operator()(int64_t item, Bounds &bounds) const {
        if (!scene.state->gates.building)
            return;
        const auto i = static_cast<int32_t>(item);
        add_position(i, bounds);
        add_attributes(i, bounds);
    }

    NBOR_INLINE void add_position(int32_t i, Bounds &bounds) const {
        const Vec3 position = scene.input.position(i);
        scene.snapshot.positions[i] = position;
        bounds.fault.merge(check_position(i, position));
        bounds.low = lower_corner(bounds.low, position);
        bounds.high = upper_corner(bounds.high, position);
    }

    NBOR_INLINE bool has_attributes() const {
        return scene.input.radii || scene.input.types || scene.input.exclusions ||
               scene.snapshot.wraps;
    }

    NBOR_INLINE void add_attributes(int32_t i, Bounds &bounds) const {
        const Input &input = scene.input;
        if (scene.snapshot.wraps)
            scene.snapshot.wraps[i] = {};
        if (input.radii) {
            const double radius = input.radii.real(i);
            scene.snapshot.radii[i] = radius;
            bounds.fault.merge(check_radius(scene.rule, i, radius));
            bounds.largest_radius = larger(bounds.largest_radius, radius);
        }
        if (input.types)
            bounds.fault.merge(check_type(scene.rule, input, i));
        if (input.exclusions && i < input.owned)
            bounds.fault.merge(check_exclusions(input, i));
    }
};

// What the host has set aside. A plan that needs more reports `unprepared`.
struct Provision {
    bool open_ended;  // the host looks at the plan before anything else runs
    int32_t key_bits; // 0: a table of cell starts
    double expected_entries;

    NBOR_HD bool covers(const Plan &plan, int64_t particles) const {
        const bool cells_fit =
            key_bits ? plan.grid.key_bits() <= key_bits
                     : plan.grid.cell_count() <= static_cast<double>(dense_cell_limit(particles));
        return open_ended || (cells_fit && plan.expected_entries <= 16 * expected_entries + 1e6);
    }
};

struct MakePlan {
    State *state;
    PlanRequest request;
    Provision provision;
    int32_t samples;

    NBOR_HD void operator()(const ClosePairs &close) const {
        if (!state->gates.building)
            return;
        make_plan(state->domain, request, samples, close, state->plan);
        if (!provision.covers(state->plan, request.particles))
            state->passes({FaultKind::unprepared});
    }
};

struct MeasureDomain {
    Scene scene;
    MakePlan plan; // run from here if it needs no samples

    NBOR_HD void operator()(Bounds bounds) const {
        State &state = *scene.state;
        if (!state.gates.building || !state.passes(bounds.fault))
            return;
        const Rule &rule = scene.rule;
        if (scene.input.total == 0)
            bounds = {{}, {}, 1, {}};
        Domain &domain = state.domain;
        const double cutoff = rule.largest_cutoff(bounds.largest_radius);
        domain.radius = cutoff + rule.skin;
        if (!(domain.radius >= min_radius && domain.radius <= max_radius))
            state.passes({FaultKind::radius_out_of_range, 0, domain.radius});
        // Negative radii cancel part of the cutoff, and leave its rounding behind.
        const double cancelled =
            rule.kind == CutoffKind::sum ? larger(-bounds.largest_radius, 0.0) : 0;
        if (!state.passes() ||
            !state.passes(measure_domain(bounds.low, bounds.high, state.cell, cancelled, domain)))
            return;
        state.outer.cell = state.cell;
        state.outer.coverage = {cutoff, rule.skin, domain.magnitude, domain.shift_bound,
                                rule.kind == CutoffKind::max || rule.kind == CutoffKind::own};
        state.cube_levels =
            ClosePairs::levels_for(1 / domain.radius * domain.extent, larger(scene.input.total, 1));
        state.tightest_exclusion = no_tight_exclusion;
        if (plan.samples == 0)
            plan({});
    }
};

} // namespace nbor
