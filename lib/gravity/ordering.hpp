// The stages that check a gravity tree's particles and put them along the curve.
#pragma once

#include "lib/gravity/moments.hpp"
#include "lib/stages/ingest.hpp"
#include "lib/stages/key_sort.hpp"
#include "lib/tree/curve.hpp"

namespace nbor {

// Second moments then stay finite.
inline constexpr double max_gravity_value = 1e100;

struct GravityState {
    int32_t open; // a gate that is always open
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
        const Vec3 place =
            lower_corner(cells_per_length * (input.position(i) - corner), {last, last, last});
        sort.set_key(static_cast<int32_t>(i),
                     curve_key({floor(place.x), floor(place.y), floor(place.z)}, max_tree_levels));
    }
};

struct StoreOrder {
    Sorted sorted;
    int32_t count;
    int32_t index_base;
    int32_t *order;
    Seams seams;

    NBOR_INLINE void operator()(int64_t slot) const {
        order[slot] = sorted.order[slot] + index_base;
        seams.heights[slot] =
            Seams::height(sorted.keys[larger<int64_t>(slot - 1, 0)], sorted.keys[slot], slot);
        if (slot + 1 == count)
            seams.heights[count] = Seams::barrier;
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

    NBOR_INLINE void operator()(int64_t slot) const {
        const int32_t i = order[slot] - input.index_base;
        particles[slot] = {input.position(i), input.masses ? input.masses.real(i) : 1,
                           input.softenings ? input.softenings.real(i) : 0};
    }
};

} // namespace nbor
