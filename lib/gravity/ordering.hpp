// These stages check a gravity tree's particles and sort them along the Morton curve.
#pragma once

#include "lib/gravity/moments.hpp"
#include "lib/index/curve.hpp"
#include "lib/index/key_sort.hpp"
#include "lib/rule/input_checks.hpp"

namespace nbor {

// This limit on masses and coordinates keeps the second moments finite.
inline constexpr double max_gravity_value = 1e100;

struct GravityState {
    int32_t open; // This gate is always open.
    Bounds bounds;
    Generations generations;
    int64_t interactions;
};

struct CheckMasses {
    Input input;

    NBOR_INLINE void operator()(int64_t item, Bounds &bounds) const {
        const auto i = static_cast<int32_t>(item);
        const Vec3 position = input.position(i);
        bounds.box.add(position);
        bounds.fault.merge(check_position(i, position));
        if (largest_component(position) > max_gravity_value)
            bounds.fault.merge({FaultKind::too_far_for_gravity, i, largest_component(position)});
        if (input.masses &&
            !(input.masses.real(i) >= 0 && input.masses.real(i) <= max_gravity_value))
            bounds.fault.merge({FaultKind::mass_out_of_range, i, input.masses.real(i)});
        if (input.softenings &&
            !(input.softenings.real(i) >= 0 && is_finite(input.softenings.real(i))))
            bounds.fault.merge({FaultKind::softening_out_of_range, i, input.softenings.real(i)});
    }
};

struct KeepMassBounds {
    GravityState *state;

    NBOR_HD void operator()(const Bounds &bounds) const {
        state->open = 1;
        state->bounds = bounds;
        state->interactions = 0;
    }
};

struct MakeCubeKey {
    static constexpr int weight = 4;

    Input input;
    Vec3 corner;
    double cells_per_length;
    KeySort sort;

    NBOR_INLINE void operator()(int64_t i) const {
        constexpr double last = most_cells_per_axis - 1;
        const Vec3 cell =
            lower_corner(cells_per_length * (input.position(i) - corner), {last, last, last});
        sort.set_key(static_cast<int32_t>(i),
                     curve_key({floor(cell.x), floor(cell.y), floor(cell.z)}, max_tree_levels));
    }
};

struct StoreOrder {
    Sorted sorted;
    int32_t count;
    int32_t index_base;
    int32_t *order;
    Splits splits;

    NBOR_INLINE void operator()(int64_t place) const {
        order[place] = sorted.order[place] + index_base;
        splits.heights[place] =
            Splits::height(sorted.keys[larger<int64_t>(place - 1, 0)], sorted.keys[place], place);
        if (place + 1 == count)
            splits.heights[count] = Splits::barrier;
    }
};

struct PlantOneRoot {
    Topology nodes;
    Generations *generations;
    int32_t particles;

    NBOR_HD void operator()() const {
        nodes.set_leaf(0, 0, particles);
        generations->plant(1);
    }
};

struct GatherMasses {
    Input input;
    const int32_t *order;
    PointMass *particles;

    NBOR_INLINE void operator()(int64_t place) const {
        const int32_t i = order[place] - input.index_base;
        particles[place] = {input.position(i), input.masses ? input.masses.real(i) : 1,
                            input.softenings ? input.softenings.real(i) : 0};
    }
};

} // namespace nbor
