// The first stages of a build: check and copy the input, and find its bounds.
#pragma once

#include "lib/driver/state.hpp"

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
    Box box;
    RadiusRange radii;
    Fault fault;

    NBOR_INLINE void merge(const Bounds &other) {
        box.merge(other.box);
        radii.merge(other.radii);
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
        bounds.box.add(position);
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
            bounds.radii.merge({radius, radius});
        }
        if (input.types) {
            const Fault fault = check_type(scene.rule, input, i);
            const double radius = fault ? 0 : scene.rule.own_radius(input, i);
            bounds.fault.merge(fault);
            bounds.radii.merge({radius, radius});
        }
        if (input.exclusions && i < input.owned)
            bounds.fault.merge(check_exclusions(input, i));
    }
};

NBOR_INLINE void keep_box(const Scene &scene, const Box &box, Frame &frame) {
    frame.box = box;
    if (!scene.sources.two_sets)
        frame.source_box = box;
}

struct KeepBounds {
    Scene scene;

    NBOR_HD void operator()(const Bounds &bounds) const {
        State &state = *scene.state;
        if (!state.gates.building || !state.passes(bounds.fault))
            return;
        if (scene.input.systems == 0)
            keep_box(scene, bounds.box, state.frame);
        RadiusRange radii = bounds.radii;
        if (!scene.sources.two_sets)
            state.source_radii = radii;
        if (scene.rule.kind != CutoffKind::own)
            radii.merge(state.source_radii);
        state.radii = radii.or_one();
    }
};

// Finds the boxes of a batch's systems, and each particle's system. One team takes the first run of
// each system. Others take the rest of a large system, one for each run of the whole batch.
struct BoundSystems {
    static constexpr int weight = 64;
    static constexpr int32_t run = 512;

    Scene scene;

    int64_t items() const { return scene.input.systems + divide_up(scene.input.total, run); }

    template <class Team>
    NBOR_HD void operator()(int64_t item, const Team &team) const {
        if (!scene.state->gates.building)
            return;
        const bool is_first_run = item < scene.input.systems;
        const int64_t start = (item - scene.input.systems) * run;
        const auto system = static_cast<int32_t>(is_first_run ? item : system_holding(start));
        Frame &frame = scene.frames[system];
        const ParticleRange all = frame.particles;
        const int64_t rest = int64_t{all.begin} + run;
        const int64_t begin = is_first_run ? all.begin : larger(start, rest);
        const int64_t end = smaller<int64_t>(is_first_run ? rest : start + run, all.end);
        if (begin >= end)
            return;

        Box box;
        for (int64_t i = begin + team.lane; i < end; i += Team::size) {
            box.add(scene.snapshot.positions[i]);
            scene.systems[i] = system;
        }
        box = team.merged(box);
        if (team.lane != 0)
            return;
        if (all.count() <= run)
            return keep_box(scene, box, frame);
        widen(frame.box, box);
        if (!scene.sources.two_sets)
            widen(frame.source_box, box);
    }

  private:
    NBOR_HD int64_t system_holding(int64_t particle) const {
        int64_t system = 0;
        for (int64_t left = scene.input.systems; left > 0; left /= 2)
            if (scene.frames[system + left / 2].particles.end <= particle)
                system += left - left / 2;
        return system;
    }

    // Other teams may widen it at the same time.
    NBOR_HD static void widen(Box &shared, const Box &own) {
        for (int axis = 0; axis < 3; axis++) {
            atomic_update(&shared.low[axis], [&](double x) { return smaller(x, own.low[axis]); });
            atomic_update(&shared.high[axis], [&](double x) { return larger(x, own.high[axis]); });
        }
    }
};

} // namespace nbor
