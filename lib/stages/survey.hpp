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

struct PairCount {
    int64_t pairs = 0;

    NBOR_INLINE void merge(const PairCount &other) { pairs += other.pairs; }
};

struct MakePlan {
    State *state;
    PlanRequest request;
    Provision provision;
    int32_t samples;

    NBOR_HD void operator()(const PairCount &close) const {
        if (!state->gates.building)
            return;
        make_plan(state->domain, request, samples, static_cast<double>(close.pairs), state->plan);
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
        state.outer.coverage = {cutoff, rule.skin, domain.magnitude, domain.shift_bound};
        if (plan.samples == 0)
            plan({});
    }
};

// A hash table of occupied cubes.
struct CubeCount {
    uint64_t key; // 0: free
    int64_t particles;
};

struct ClearCubes {
    const State *state;
    CubeCount *table;

    NBOR_INLINE void operator()(int64_t k) const {
        if (state->gates.building)
            table[k] = {};
    }
};

// Counts the pairs that share a cube, among all particles or a fixed pseudo-random sample. The
// total does not depend on the order of insertion.
struct CountClosePairs {
    const State *state;
    const Vec3 *positions;
    int32_t particles;
    double cubes_per_radius;
    CubeCount *table;
    uint64_t table_mask;

    // A few hundred close pairs in a liquid. Small systems are cheap whatever the grid.
    static int32_t samples_for(int32_t particles) {
        return particles < 1024 ? 0 : static_cast<int32_t>(4 * sqrt(particles));
    }

    // A permutation of the particles. Evenly spaced samples of sorted input would never be close.
    NBOR_INLINE uint64_t sampled(uint64_t k) const {
        const int bits = ilogb(static_cast<double>(particles)) + 1;
        const uint64_t mask = (uint64_t{1} << bits) - 1;
        do {
            for (int round = 0; round < 3; round++) {
                k = (k * 0x9E3779B1 + 0x7F4A7C15) & mask;
                k ^= k >> (bits / 2 + 1);
            }
        } while (k >= static_cast<uint64_t>(particles));
        return k;
    }

    NBOR_HD void operator()(int64_t k, PairCount &count) const {
        if (!state->gates.building)
            return;
        const Domain &domain = state->domain;
        const Vec3 cube =
            cubes_per_radius / domain.radius * (positions[sampled(k)] - domain.origin);
        uint64_t key = 1;
        for (int axis = 0; axis < 3; axis++)
            key = scrambled(key + static_cast<uint64_t>(static_cast<int64_t>(cube[axis])));
        for (uint64_t place = key >> 1;; place++) {
            CubeCount &entry = table[place & table_mask];
            const auto found = atomic_replace<uint64_t>(&entry.key, 0, key | 1);
            if (found == 0 || found == (key | 1)) {
                count.pairs += atomic_add<int64_t>(&entry.particles, 1);
                return;
            }
        }
    }
};

struct KeepClosePairs {
    State *state;

    NBOR_HD void operator()(const PairCount &close) const { state->close_pairs = close.pairs; }
};

} // namespace nbor
