// The plan leads from the measured systems to the method, its grid and the expected size of the
// list. It runs where the positions are, and depends on the present input alone.
#pragma once

#include "lib/geometry/domain.hpp"
#include "lib/plan/cost_model.hpp"
#include "lib/plan/density.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

// Returns the length of the longest table of cell starts. Memory must not follow the volume.
NBOR_HD inline int64_t dense_cell_limit(int64_t particles) {
    return smaller<int64_t>(4 * particles + 1024, max_particles - 1);
}

NBOR_HD inline bool is_dense(const Grid &grid, int64_t particles) {
    return grid.cell_count() <= static_cast<double>(dense_cell_limit(particles));
}

struct PlanRequest {
    SearchCosts costs;
    int32_t method; // These three are the caller's wishes, or 0.
    double cell_size;
    int32_t group_size;
    int32_t group_alignment; // The wish for a group's size is a multiple of this; see Plan.
    int32_t particles;       // The index holds this many.
    int32_t rows;
    int32_t sets;
    int32_t root_bits; // A tree's keys begin with this many bits for the root.
    bool half_stencil;
    bool half_list;
    bool two_sets;
    bool with_bodies; // The sources have bodies.
};

// A census of the types visits each entry of their table a few times, which must cost little beside
// the search.
NBOR_HD inline bool counts_types(const Rule &rule, int64_t sources) {
    return rule.uses_types() &&
           squared<int64_t>(rule.type_count) <= (rule.nearest > 0 ? 32 : 4) * sources + 4096;
}

// The list has at least this many entries.
struct SureEntries {
    int64_t all = 0;
    int64_t longest_row = 0;

    NBOR_HD void merge(const SureEntries &other) {
        all += other.all;
        longest_row = larger(longest_row, other.longest_row);
    }
};

// Sums up all systems of a call. Lengths are in units of the largest r.
struct Summary {
    Fault fault;
    int32_t largest_system = 0;
    int32_t needs_index = 0;  // The index of an earlier search does not serve.
    double widest = 0;        // No brick has a longer side.
    double largest_shift = 0; // No |S| is larger.
    double mean_entries = 0;  // A full list of evenly spread particles would have this many.
    double most_entries = 0;  // With images, there is no such bound, and it is infinite.
    double sure_radius = 1;   // No listed pair's r is less. It is 0 if that is not known.
    double own_images = 0;    // Some particle has this many of its own images within r.
    SureEntries sure;         // These are counted only for a list that looks far too large.

    NBOR_HD void merge(const Summary &other) {
        fault.merge(other.fault);
        largest_system = larger(largest_system, other.largest_system);
        needs_index |= other.needs_index;
        widest = larger(widest, other.widest);
        largest_shift = larger(largest_shift, other.largest_shift);
        mean_entries += other.mean_entries;
        most_entries += other.most_entries;
        sure_radius = smaller(sure_radius, other.sure_radius);
        own_images = larger(own_images, other.own_images);
    }
};

// A tree's key has the number of its root, and then octal digits: for the class of sizes or the
// kind of type, for the body, and for each level.
struct KeyFormat {
    int32_t levels;
    int32_t class_digits;
    int32_t body_digits;

    NBOR_INLINE int32_t digits() const { return levels + class_digits + body_digits; }
};

struct Plan {
    int32_t method;
    int32_t group_size;
    // Batches start at multiples of this power of two, and so do groups where they can. It is 1
    // unless a sink works on blocks of places.
    int32_t group_alignment;
    double group_cells; // A group spans at most this many cells along x.
    // A GPU starts its batches anew with each pencil. These count the pencils that hold rows, and
    // the cells in one. Both are 0 for a tree, two point sets, a mostly empty grid, groups of one,
    // aligned groups, or more pencils than groups.
    int32_t row_pencils, pencil_cells;
    KeyFormat key_format;
    double crowding;   // This is the density where the particles are, over the mean.
    double candidates; // A group is expected to sweep this many.
    double expected_entries;
    double unfiltered_entries; // The list would be expected to have this many without bodies.
    double share_across_bodies;
    // Where rows are far sparser than the sources, a group must fit a cube of this side, in ticks,
    // or of its own r. It would otherwise gather all that lies between its members.
    double widest_group;
    int64_t batches;   // The present rows make this many.
    Workload workload; // `tuning` is cached under this key.
    Tuning tuning;

    // Returns the batches of a GPU's search, some of which may be empty.
    NBOR_INLINE int64_t batches_for(int64_t rows) const {
        return divide_up(rows, larger(group_size, 1)) + row_pencils;
    }
};

// The side is in units of r. Longer cells or groups would make a tick, and so the slack, a large
// part of r.
inline constexpr double longest_side = 0x1p18;

// An index serves while r stays within these factors of the one that it was made for.
inline constexpr double cells_growth = 2;
inline constexpr double cells_shrinkage = 8;
inline constexpr double tree_growth = 1024;

// A small system takes as long as its slowest group, so it gets enough groups to fill the hardware.
NBOR_HD inline int32_t largest_group(const PlanRequest &request) {
    const int32_t share = request.rows / request.costs.fewest_groups;
    const int32_t size = share < 4 ? larger(share, 1) : smaller(share / 4 * 4, max_group_size);
    return static_cast<int32_t>(round_up(size, request.group_alignment));
}

// Ghosts tend to lie in a shell about r thick. This widens the pencils and the brick so that
// pencils end where the owned particles do, since a sliver of them would make many small groups.
NBOR_HD inline void align_with_owned(Domain &domain, Vec3 &pencil) {
    NBOR_UNROLLED
    for (int axis = 1; axis < 3; axis++) {
        const double inner = domain.extent[axis] / domain.radius - 2;
        if (domain.wraps[axis] || inner < pencil[axis])
            continue;
        const double width = inner / floor(inner / pencil[axis]);
        const double margin = (ceil(1 / width) * width - 1) * domain.radius;
        domain.corner[axis] -= margin;
        domain.extent[axis] += 2 * margin;
        pencil[axis] = width * (1 - 0x1p-45);
    }
}

NBOR_HD inline Grid plan_cells(const Domain &given, const PlanRequest &request, double density,
                               Plan &plan) {
    const double r = given.radius;
    Vec3 thickness = given.thickness();
    const Workload workload{
        coarsened(density),
        {coarsened(thickness.x), coarsened(thickness.y), coarsened(thickness.z)},
        given.wraps,
        request.half_stencil,
        request.cell_size > 0 ? clamped(request.cell_size / r, 0x1p-4, 0x1p42) : 0.0,
        request.group_size,
        largest_group(request),
        request.group_alignment,
        request.costs};
    if (!(workload == plan.workload)) {
        plan.workload = workload;
        plan.tuning = choose_tuning(workload);
    }
    plan.method = NBOR_CELLS;
    plan.group_size = plan.tuning.group_size;
    plan.candidates = plan.tuning.candidates;

    // The excess keeps a pencil that is meant to be r wide at least as wide as r plus the slack.
    const double pencil = smaller(plan.tuning.pencil_width, longest_side) * 1.0001;
    Domain domain = given;
    Vec3 least{0, pencil, pencil};
    if (request.sets > 1) {
        align_with_owned(domain, least);
        thickness = domain.thickness();
    }
    Vec3 cells{0, larger(floor(thickness.y / least.y), 1.0),
               larger(floor(thickness.z / least.z), 1.0)};
    Vec3 width{0, thickness.y / cells.y, thickness.z / cells.z};
    const double per_length = workload.density * width.y * width.z;
    // Thin cells of about two particles trim ranges closely. Up to eight are better than none.
    // A GPU's cells hold about one.
    const double per_cell = request.costs.member_lanes > 0 ? 1 : 2;
    width.x = clamped(per_cell / per_length, 0x1p-5, larger(pencil, 1.0));
    const double fitting = request.sets * thickness.x * cells.y * cells.z /
                           static_cast<double>(dense_cell_limit(request.particles) - 1);
    if (fitting > width.x && fitting * per_length <= 8)
        width.x = smaller(fitting, longest_side);
    width.x = smaller(width.x, thickness.x);

    // A group ends at a gap of twice its expected length, or its box would hold mostly vacuum.
    const double group_length =
        smaller(2 * plan.group_size / per_length, smaller(thickness.x, longest_side));
    plan.group_cells = ceil(group_length / width.x) + 1;
    // A second set's points lie up to two reaches outside the brick, on either side.
    const double border = request.two_sets ? 6 * cells_growth : 2;
    const double span =
        2 * (plan.group_cells + 1) * width.x + 2 * larger(width.y, width.z) + border;
    const Grid grid =
        make_grid(domain, r * Vec3{width.x, least.y, least.z}, r * span, request.sets);
    const double pencils =
        (request.rows == request.particles ? request.sets : 1) * grid.cells.y * grid.cells.z;
    const bool by_pencil =
        !request.two_sets && plan.group_size > 1 && request.group_alignment == 1 &&
        pencils * plan.group_size <= request.rows && is_dense(grid, request.particles);
    plan.row_pencils = by_pencil ? static_cast<int32_t>(pencils) : 0;
    plan.pencil_cells = by_pencil ? static_cast<int32_t>(grid.cells.x) : 0;
    return grid;
}

// `finest` is the least length that matters, in units of r. `classes` has the digits that are
// wanted above the levels.
NBOR_HD inline void plan_tree(const Summary &summary, const PlanRequest &request, double finest,
                              KeyFormat classes, int32_t most_digits, Plan &plan) {
    plan.method = NBOR_TREE;
    plan.row_pencils = plan.pencil_cells = 0;
    plan.group_size = request.group_size ? request.group_size : larger(largest_group(request), 8);
    most_digits = smaller(most_digits, (128 - request.root_bits) / 3);
    if (summary.largest_system <= request.costs.most_unsorted) {
        most_digits = 0;
        // Any part of an unsorted system has the candidates of the whole. The largest wish stands
        // for such a group, as it does in the statistics.
        if ((request.group_size == 0 || request.group_size == max_group_size) && !request.two_sets)
            plan.group_size = plan.group_size * request.costs.unsorted_group / max_group_size;
    }
    plan.group_size = request.costs.members_of(plan.group_size);
    // In a cube a quarter of r wide, all are neighbors: there is nothing left to prune.
    const double cubes = finest > 0 ? 4 * summary.widest / finest : INFINITY;
    const int32_t levels = ilogb(clamped(cubes, 1.0, most_cells_per_axis / 2)) + 1;
    plan.key_format = most_digits > classes.digits() ? classes : KeyFormat{};
    plan.key_format.levels = smaller(levels, most_digits - plan.key_format.digits());
}

// The host has set aside storage for this much. A plan that needs more reports `unprepared`.
struct Capacity {
    int32_t method = NBOR_CELLS;
    int32_t key_bits = 0; // The cells' keys have this many, or 0 with a table of cell starts.
    int32_t digits = 0;   // A tree's keys have this many.
    double expected_entries = 0;

    NBOR_HD bool covers(const Plan &plan, const Grid &grid, int64_t particles) const {
        const bool index_fits = method == NBOR_TREE ? plan.key_format.digits() <= digits
                                : key_bits > 0      ? grid.key_bits() <= key_bits
                                                    : is_dense(grid, particles);
        return plan.method == method && index_fits &&
               plan.expected_entries <= 16 * expected_entries + 1e6;
    }
};

// Only the stages of the plan write this.
struct PlanState {
    Summary summary;
    int32_t cube_levels; // ClosePairs are counted in this many sizes of cube.
    ClosePairs close_pairs;
    Plan plan;
    int32_t has_index; // An earlier call has completed an index of the same systems.
    int32_t refits_since_sort;
};

} // namespace nbor
