// Builds the tree of nbor_build_tree. It has the search tree's curve, splits and groups, but uses
// the caller's own axes and is not periodic.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/gravity/interactions.hpp"
#include "lib/gravity/ordering.hpp"

namespace nbor {

class GravityTree {
  public:
    explicit GravityTree(Pool &pool)
        : pool_(pool), per_particle_(pool, Lifetime::lasting), topology_(pool, Lifetime::lasting),
          per_node_(pool, Lifetime::lasting), per_group_(pool, Lifetime::lasting),
          lists_(pool, Lifetime::lasting), sort_scratch_(pool) {}

    // The request must have its defaults filled in.
    template <class Executor>
    nbor_tree build_and_wait(Executor &executor, const Input &input,
                             const nbor_tree_request &request) {
        const Form form{input.total, input.index_base, request.leaf_size, request.group_size};
        const bool refit = std::exchange(form_, {}) == form && request.refit;
        reserve_particles(executor, form);
        executor.run(reduce<Bounds>(input.total, CheckMasses{input}, KeepMassBounds{state_}));
        Bounds bounds;
        executor.wait_and_fetch(&bounds, &state_->bounds, sizeof bounds);
        if (bounds.fault)
            raise(bounds.fault, input.index_base);
        const Box box = bounds.box.is_empty() ? Box{{}, {}} : bounds.box;

        if (!refit) {
            grow_and_wait(executor, input, box, request.leaf_size);
            cut_groups_and_wait(executor);
        }
        executor.run(each(input.total, GatherMasses{input, order_, particles_}));
        if (input.total > 0)
            grower_.queue_fits_or_wait(executor, &state_->open,
                                       SumNode{grower_.nodes(), walk_.properties, particles_,
                                               request.theta, input.index_base});
        executor.run(each(walk_.groups, BoundGroup{walk_.group_starts, particles_, group_boxes_}));
        walk_.index_base = input.index_base;
        if (!request.skip_interactions)
            list_interactions_and_wait(executor);
        executor.wait();
        form_ = form;
        return describe(input.total, box, !request.skip_interactions);
    }

  private:
    // A refit needs the same particle count, index_base, leaf size and group size.
    using Form = std::array<int32_t, 4>;

    template <class Executor>
    void reserve_particles(const Executor &executor, const Form &form) {
        const int64_t n = form[0];
        cuts_ = {{}, form[0], form[3], nullptr, nullptr, nullptr};
        carve(per_particle_, [&](Carver &carver) {
            state_ = carver.take<GravityState>(1);
            order_ = carver.take<int32_t>(n);
            particles_ = carver.take<PointMass>(n);
            cuts_.splits.heights = carver.take<uint8_t>(n + 1);
            cuts_.counts = carver.take<int32_t>(cuts_.items());
            cuts_.sums = cut_sums_ = carver.take<int32_t>(cuts_.items());
            scan_scratch_ = carver.take_scratch(executor.scan_bytes(n + 1));
        });
    }

    template <class Executor>
    void grow_and_wait(Executor &executor, const Input &input, const Box &box, int32_t leaf_size) {
        const int32_t n = input.total;
        const double side = larger(largest_component(box.high - box.low), 1e-290);
        const KeySort sort = KeySort::in(sort_scratch_, executor, n, 3 * max_tree_levels);
        executor.run(each(n, MakeCubeKey{input, box.low, most_cells_per_axis / side, sort}));
        const Sorted sorted = sort.queue(executor, &state_->open);
        executor.run(each(n, StoreOrder{sorted, n, input.index_base, order_, cuts_.splits}));
        grower_.set_limits(&state_->generations, max_tree_levels, true);
        for (const bool any_keys : {false, true}) {
            const int32_t capacity = TreeGrower::capacity_for(n, 1, leaf_size, any_keys);
            carve(topology_,
                  [&](Carver &carver) { grower_.lay_out(carver, executor, capacity, 1); });
            executor.run(once(PlantOneRoot{grower_.nodes(), &state_->generations, n}));
            grower_.queue_splits_or_wait(executor, &state_->open, sorted.keys, leaf_size);
            generations_ = grower_.wait_for_generations(executor);
            if (!generations_.overflowed)
                break;
        }
        generations_.count = n > 0 ? generations_.count : 0;
        walk_.nodes = grower_.nodes();
        carve(per_node_, [&](Carver &carver) {
            const int64_t nodes = generations_.nodes();
            walk_.properties = {carver.take<double>(nodes),        carver.take<Vec3>(nodes),
                                carver.take<SecondMoments>(nodes), carver.take<Box>(nodes),
                                carver.take<double>(nodes),        carver.take<double>(nodes),
                                carver.take<int32_t>(nodes)};
        });
    }

    template <class Executor>
    void cut_groups_and_wait(Executor &executor) {
        executor.run(each(cuts_.items(), cuts_));
        executor.scan(cuts_.counts, cut_sums_, cuts_.items(), scan_scratch_);
        executor.wait_and_fetch(&walk_.groups, cut_sums_ + cuts_.items() - 1, sizeof walk_.groups);
        carve(per_group_, [&](Carver &carver) {
            walk_.group_starts = cuts_.starts = carver.take<int32_t>(walk_.groups + 1);
            walk_.group_boxes = group_boxes_ = carver.take<Box>(walk_.groups);
            for (NodeLists *lists : {&walk_.accepted, &walk_.opened})
                *lists = {carver.take<int32_t>(walk_.groups + 1),
                          carver.take<int64_t>(walk_.groups + 1), nullptr};
        });
        executor.run(each(cuts_.items(), cuts_));
    }

    template <class Executor>
    int64_t count_interactions(Executor &executor) {
        constexpr auto entry_bytes = int64_t{sizeof(int32_t)};
        const int64_t most =
            smaller(int64_t{walk_.groups} * generations_.nodes(), int64_t{1} << 50);
        WalkGroup counting = walk_;
        counting.accepted.nodes = counting.opened.nodes = nullptr;
        counting.entries = &state_->interactions;
        counting.entry_limit = (pool_.room(most * entry_bytes) + lists_.bytes()) / entry_bytes;
        // Counting up to the limit takes seconds. Bounds take a fraction of that, and ever closer
        // ones are tried while the last comes near the limit.
        bool is_in_doubt = most > counting.entry_limit;
        // nvcc 12.0 needs the type of each pair spelled out.
        for (const auto &[span, most_missed] :
             {std::pair{512, 32}, std::pair{64, 6}, std::pair{8, 0}})
            if (is_in_doubt)
                is_in_doubt =
                    most_missed * wait_for_count(executor, counting,
                                                 each(divide_up(walk_.groups, span),
                                                      BoundInteractions{counting, span})) >
                    counting.entry_limit;
        return wait_for_count(executor, counting, each(walk_.groups + 1, counting));
    }

    // Runs a loop that counts interactions, and throws if they pass the limit.
    template <class Executor, class Count>
    static int64_t wait_for_count(Executor &executor, const WalkGroup &counting,
                                  const Count &count) {
        executor.run(once(ClearCount{counting.entries}), count);
        int64_t entries = 0;
        executor.wait_and_fetch(&entries, counting.entries, sizeof entries);
        if (entries > counting.entry_limit)
            fail(NBOR_LIMIT_EXCEEDED, "the groups would have at least ", entries,
                 " interactions, more than max_bytes holds (by default 80% of the available "
                 "memory); raise theta, leaf_size or group_size, or set skip_interactions");
        return entries;
    }

    template <class Executor>
    void list_interactions_and_wait(Executor &executor) {
        const int64_t entries = count_interactions(executor);
        for (const NodeLists *lists : {&walk_.accepted, &walk_.opened})
            executor.scan(lists->counts, lists->offsets, walk_.groups + 1, scan_scratch_);
        int64_t accepted = 0;
        executor.wait_and_fetch(&accepted, walk_.accepted.offsets + walk_.groups, sizeof accepted);
        carve(lists_, [&](Carver &carver) {
            walk_.accepted.nodes = carver.take<int32_t>(accepted);
            walk_.opened.nodes = carver.take<int32_t>(entries - accepted);
        });
        executor.run(each(walk_.groups, walk_));
    }

    nbor_tree describe(int32_t particles, const Box &box, bool with_interactions) const {
        const auto doubles = [](const void *array) { return static_cast<const double *>(array); };
        const NodeProperties &properties = walk_.properties;
        nbor_tree tree{};
        tree.struct_size = sizeof tree;
        tree.particles = particles;
        tree.order = order_;
        for (int axis = 0; axis < 3; axis++) {
            tree.bounds[axis] = box.low[axis];
            tree.bounds[3 + axis] = box.high[axis];
        }
        tree.nodes = generations_.nodes();
        tree.levels = generations_.count;
        tree.level_starts = state_->generations.starts;
        tree.first_children = properties.first_children;
        tree.child_counts = walk_.nodes.child_counts;
        tree.starts = walk_.nodes.begins;
        tree.ends = walk_.nodes.ends;
        tree.masses = properties.masses;
        tree.centers = doubles(properties.centers);
        tree.moments = doubles(properties.moments);
        tree.boxes = doubles(properties.boxes);
        tree.softenings = properties.softenings;
        tree.opening_radii = properties.opening_radii;
        tree.groups = walk_.groups;
        tree.group_starts = walk_.group_starts;
        tree.group_boxes = doubles(walk_.group_boxes);
        if (with_interactions) {
            tree.accepted_offsets = walk_.accepted.offsets;
            tree.accepted_nodes = walk_.accepted.nodes;
            tree.opened_offsets = walk_.opened.offsets;
            tree.opened_leaves = walk_.opened.nodes;
        }
        return tree;
    }

    Pool &pool_;
    Buffer<char> per_particle_, topology_, per_node_, per_group_, lists_, sort_scratch_;
    Form form_{}; // This is the last tree's form. All zeros match no request.
    GravityState *state_ = nullptr;
    Generations generations_{};
    int32_t *order_ = nullptr;
    PointMass *particles_ = nullptr;
    Box *group_boxes_ = nullptr;
    int32_t *cut_sums_ = nullptr;
    ScratchSpan scan_scratch_;
    TreeGrower grower_;
    CutGroups cuts_{};
    WalkGroup walk_{};
};

} // namespace nbor
