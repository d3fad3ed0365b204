// The choice of cell size and group size, and what a tree would cost instead, for every backend.
// Lengths are in units of r.
//
// The grid is made of pencils: rows of thin cells along x. A group of consecutive particles in a
// pencil gathers candidates from the pencils around it, and each member sweeps them. Larger groups
// share more of the gathering and sweep more candidates that miss.
#pragma once

#include "lib/base/limits.hpp"
#include "lib/geometry/vectors.hpp"

namespace nbor {

// Says what the steps of a backend's search cost, in any one unit of time.
struct SearchCosts {
    int32_t lanes;
    float group;  // This step sets up one group.
    float range;  // This step finds the range of one pencil.
    float gather; // This step prunes one vector of candidates.
    float sweep;  // This step tests one vector against one member.
    float tree;   // A tree adds this much for each particle.
    int32_t leaf_size;
    int32_t most_unsorted;     // Systems up to this size are swept whole.
    int32_t unsorted_group;    // Their groups have up to this size.
    int32_t fewest_groups = 1; // It takes this many groups to keep the hardware busy.
    // On a GPU, this many lanes hold a group's members. A sweep costs the same if some are idle.
    int32_t member_lanes = 0;
    float entry = 0; // This step expands one entry in each of those lanes.
    // A search that holds all of a group's candidates at once needs at least this much for each.
    int32_t candidate_bytes = 0;

    // The largest group_size stands for a whole warp, which may be wider.
    NBOR_HD int32_t members_of(int32_t group_size) const {
        return group_size == max_group_size ? larger(member_lanes, group_size) : group_size;
    }
};

struct Workload {
    double density;   // This is the density where the particles are.
    Vec3 thickness;   // The system is at least 1 thick on open axes.
    Shift wraps;      // An axis is nonzero if images continue the system along it.
    bool half;        // Only half of the pencils are visited.
    double cell_size; // These two are the caller's wishes, or 0.
    int32_t group_size;
    int32_t largest_group;
    int32_t group_alignment;
    SearchCosts costs;

    NBOR_HD bool operator==(const Workload &other) const {
        return density == other.density && thickness == other.thickness &&
               is_zero(wraps - other.wraps) && half == other.half && cell_size == other.cell_size &&
               group_size == other.group_size && largest_group == other.largest_group &&
               group_alignment == other.group_alignment && costs.lanes == other.costs.lanes &&
               costs.sweep == other.costs.sweep;
    }
};

struct Tuning {
    double pencil_width;
    int32_t group_size;
    double candidates; // A group is expected to sweep this many.
};

// Keeps three significant bits. The model's inputs go through this, so its answer can be cached
// and still depend on the present input alone.
NBOR_HD inline double coarsened(double value) {
    return shortened(value, 2);
}

// Returns the cost per particle, and fills tuning.candidates.
NBOR_HD inline double search_cost(const Workload &work, Tuning &tuning) {
    constexpr double pi = 3.141592653589793;
    const Vec3 thickness = work.thickness;
    const SearchCosts &costs = work.costs;
    // Pencils are widened to divide the system, by half a pencil in all on average. The CPU's costs
    // were fitted without that.
    const auto side = [&](double whole) {
        const double wish = tuning.pencil_width;
        return smaller(costs.member_lanes > 0 ? wish * (1 + 0.5 * wish / whole) : wish, whole);
    };
    Vec3 box{0, side(thickness.y), side(thickness.z)};
    const double per_length = work.density * box.y * box.z;
    box.x = smaller(tuning.group_size / per_length, thickness.x);
    const double members = larger(per_length * box.x, 1.0);
    // n points span (n - 1) / (n + 1) of the interval they were drawn from.
    const Vec3 tight = (members - 1) / (members + 1) * box;

    double pencils = work.half ? 0.55 : 1.0;
    double inside = work.half ? 0.5 : 1.0;
    for (int axis = 0; axis < 3; axis++) {
        const double limit = work.wraps[axis] ? 1e300 : thickness[axis];
        inside *= smaller(1.0, limit / (tight[axis] + 2));
        if (axis > 0)
            pencils *= smaller(1 + 2 * ceil(1 / box[axis]), limit / box[axis]);
    }
    // Candidates lie in the volume within 1 of the tight box.
    const double volume = tight.x * tight.y * tight.z +
                          2 * (tight.x * tight.y + tight.y * tight.z + tight.z * tight.x) +
                          pi * (tight.x + tight.y + tight.z) + 4 * pi / 3;
    tuning.candidates = work.density * volume * inside + members / 2;

    const double per_range = per_length * (tight.x + 1.6) + 2;
    const double gathering =
        costs.group + pencils * (costs.range + costs.gather * per_range / costs.lanes);
    const double sweeping = costs.sweep * (tuning.candidates / costs.lanes + 0.5);
    if (costs.member_lanes == 0)
        return gathering / members + sweeping;
    const double expanding = costs.entry * work.density * inside * 4 * pi / 3;
    // The last group of a pencil is half empty.
    const double groups = 1 / members + 0.5 / larger(per_length * thickness.x, members);
    return groups * (gathering + costs.member_lanes * sweeping + expanding);
}

NBOR_HD inline Tuning choose_tuning(const Workload &work) {
    Tuning best{};
    double best_cost = 0;
    const double widest = larger(work.thickness.y, work.thickness.z);
    const int first_size = work.group_size ? work.group_size : smaller(work.largest_group, 4);
    const int last_size = work.group_size ? work.group_size : work.largest_group;
    for (int size = first_size; size <= last_size; size += size < 16 ? 4 : 8) {
        if (size % work.group_alignment != 0)
            continue;
        // Below 1, a width that does not divide r reaches as many pencils as the next lower one.
        double width = work.cell_size > 0 ? work.cell_size : 1.0 / 8;
        while (true) {
            Tuning tuning{width, work.costs.members_of(size), 0};
            const double cost = search_cost(work, tuning);
            if (best.group_size == 0 || cost < best_cost) {
                best = tuning;
                best_cost = cost;
            }
            const Vec3 cube = lower_corner({width, width, width}, work.thickness);
            if (work.cell_size > 0 || width >= widest ||
                work.density * cube.x * cube.y * cube.z > 4 * tuning.group_size)
                break;
            width = width < 1 ? 1 / (rint(1 / width) - 1) : width * 1.25;
        }
    }
    return best;
}

// Returns how many candidates a group of a tree sweeps, where particles have this many neighbors.
NBOR_HD inline double tree_candidates(double neighbors, bool half) {
    return (2.5 * neighbors + 120) * (half ? 0.5 : 1.0);
}

} // namespace nbor
