// Answers a plan with storage for cells or a tree, and queues the stages that fill it.
#pragma once

#include "lib/index/cell_store.hpp"
#include "lib/index/tree_store.hpp"

namespace nbor {

// What a search reads.
struct SearchIndex {
    int32_t method;
    CellIndex row_cells, cells; // the same, unless there are two point sets
    TreeIndex tree;

    const SortedParticles &rows() const {
        return method == NBOR_TREE ? static_cast<const SortedParticles &>(tree.rows) : row_cells;
    }
    const SortedParticles &sources() const {
        return method == NBOR_TREE ? static_cast<const SortedParticles &>(tree.sources) : cells;
    }
};

// The counts that the storage follows.
struct IndexShape {
    int32_t sources;
    int32_t points; // of a second set, or -1
    int32_t roots;
    int32_t leaf_size;
    bool with_extents;
    bool with_wraps;
    bool with_exact;

    int32_t root_bits() const { return roots > 1 ? highest_bit(roots - 1) + 1 : 0; }
};

class Indexer {
  public:
    explicit Indexer(Pool &pool)
        : cells_(pool), row_cells_(pool), curve_(pool), row_curve_(pool), nodes_(pool) {}

    const Capacity &capacity() const { return capacity_; }

    // Sorts take whole bytes. Spare bits and digits let a queued build spread further.
    void provide_for(const State &state, int32_t sources, bool always_sparse, bool spare) {
        const Plan &plan = state.plan;
        const int32_t bits = needed_key_bits(state, sources, always_sparse);
        const int32_t digits = plan.key_format.digits();
        capacity_ = {plan.method,
                     bits > 0 ? smaller(static_cast<int32_t>(round_up(bits + 2, 8)), 128) : 0,
                     spare && digits > 0 ? smaller(digits + 2, max_generations - 1) : digits,
                     plan.expected_entries};
        cell_bits_ = state.frame.grid.key_bits();
    }

    // After a tree that CheckTree refused. One that ran out of nodes says nothing of its keys.
    void make_room_for(const Generations &refused) {
        if (refused.overflowed && !all_nodes_)
            all_nodes_ = true;
        else
            all_levels_ = true;
    }
    bool needs_all_levels() const { return all_levels_; }

    // Whether what was provided is no worse than what this plan needs.
    bool suits(const State &state, int32_t sources, bool always_sparse) const {
        if (capacity_.method == NBOR_TREE)
            return capacity_.digits <= state.plan.key_format.digits() + 6;
        const int32_t needed = needed_key_bits(state, sources, always_sparse);
        return needed == 0 ? capacity_.key_bits == 0 : capacity_.key_bits < needed + 24;
    }

    template <class Executor, class Search>
    void reserve(Executor &executor, Search &search, const IndexShape &shape) {
        shape_ = shape;
        const bool two_sets = shape.points >= 0;
        view_.method = capacity_.method;
        if (view_.method == NBOR_CELLS) {
            // Later points may ask for shifts.
            cells_.reserve(executor, shape.sources, capacity_.key_bits,
                           shape.with_wraps || two_sets);
            search.reserve(cells_, shape.sources);
            if (two_sets)
                row_cells_.reserve(executor, shape.points, cell_bits_, true);
            view_.cells = cells_.view();
            view_.row_cells = (two_sets ? row_cells_ : cells_).view();
            return;
        }
        const int32_t digits = capacity_.digits;
        const int32_t key_bits = digits > 0 ? smaller(shape.root_bits() + 3 * digits, 128) : 0;
        curve_.reserve(executor, shape.sources, shape.with_extents, shape.with_exact, key_bits);
        if (two_sets)
            row_curve_.reserve(executor, shape.points, shape.with_extents, false, key_bits);
        nodes_.reserve(executor, TreeGrower::capacity_for(shape.sources, shape.roots,
                                                          shape.leaf_size, all_nodes_));
        view_.tree = {(two_sets ? row_curve_ : curve_).view(), curve_.view(), nodes_.view(),
                      shape.leaf_size};
    }

    const SearchIndex &view() const { return view_; }

    // `open` has the gates that may be open. Unless `pinned`, a tree that lacks nodes is a fault.
    template <class Executor, class Search>
    void queue(Executor &executor, Search &search, const Scene &scene, const Gates &open,
               bool pinned) {
        if (view_.method == NBOR_CELLS)
            queue_cells(executor, search, scene, open);
        else
            queue_tree(executor, scene, open, pinned);
    }

    void describe(const State &state, nbor_statistics &statistics) const {
        statistics.method = state.plan.method;
        statistics.group_size = smaller(state.plan.group_size, max_group_size);
        if (state.plan.method == NBOR_TREE) {
            statistics.leaf_size = shape_.leaf_size;
            statistics.tree_levels = state.generations.count;
            statistics.tree_nodes = state.generations.nodes();
            return;
        }
        const Grid &grid = state.frame.grid;
        statistics.sparse_cells = capacity_.key_bits > 0;
        for (int axis = 0; axis < 3; axis++) {
            statistics.grid[axis] = static_cast<int64_t>(grid.cells[axis]);
            statistics.cell_size[axis] = grid.width[axis] / grid.ticks_per_length;
        }
    }

  private:
    static int32_t needed_key_bits(const State &state, int32_t sources, bool always_sparse) {
        const Grid &grid = state.frame.grid;
        const bool dense = !always_sparse && is_dense(grid, sources);
        return dense || state.plan.method == NBOR_TREE ? 0 : grid.key_bits();
    }

    template <class Executor, class Search>
    void queue_cells(Executor &executor, Search &search, const Scene &scene, const Gates &open) {
        State *state = scene.state;
        const bool two_sets = scene.sources.two_sets;
        const Binning binning{&state->gates.sorting,
                              &state->frame.grid,
                              scene.sources.positions,
                              two_sets ? scene.sources.count : scene.input.owned,
                              view_.cells,
                              &state->fault};
        if (open.sorting && capacity_.key_bits > 0)
            cells_.fill_sparse(executor, binning);
        else if (open.sorting)
            search.index(cells_, binning);
        // A table of starts would cost a few points as much as many.
        if (two_sets)
            row_cells_.fill_sparse(executor,
                                   {&state->gates.building, binning.grid, scene.snapshot.positions,
                                    scene.input.total, view_.row_cells});
    }

    template <class Executor>
    void queue_tree(Executor &executor, const Scene &scene, const Gates &open, bool pinned) {
        State *state = scene.state;
        const Gates *gates = &state->gates;
        const Input &input = scene.input;
        const bool two_sets = scene.sources.two_sets;
        const int32_t digits = capacity_.digits;
        const CurveJob job{&gates->indexing,
                           &gates->sorting,
                           &state->plan,
                           scene.frames,
                           scene.rule,
                           scene.sources,
                           two_sets ? scene.sources.count : input.owned,
                           false,
                           curve_.view()};
        TreeGrower &grower = nodes_.grower();
        grower.set_limits(&state->generations, shape_.roots, digits, !Executor::queues);
        if (open.indexing) {
            const Keys keys = curve_.fill(executor, job, open.sorting != 0);
            if (open.sorting) {
                executor.each(shape_.roots,
                              PlantRoot{job, grower.nodes(), &state->generations, shape_.roots});
                grower.queue_splits(executor, &gates->sorting, keys, shape_.leaf_size);
            }
            grower.queue_fits(
                executor, &gates->indexing,
                FitNode{nodes_.view(), curve_.view(), scene.sources.positions, shape_.leaf_size,
                        scene.rule.nearest > 0 && !all_levels_ ? &state->generations.too_shallow
                                                               : nullptr});
            if (!pinned && digits > 0)
                executor.once(CheckTree{state, all_nodes_});
        }
        if (two_sets)
            row_curve_.fill(executor,
                            {&gates->building, &gates->building, &state->plan, scene.frames,
                             scene.rule, scene.own_particles(), input.total, true,
                             row_curve_.view()},
                            true);
    }

    CellStore cells_, row_cells_;
    CurveStore curve_, row_curve_;
    NodeStore nodes_;
    Capacity capacity_;
    IndexShape shape_{};
    SearchIndex view_{};
    int32_t cell_bits_ = 0;
    bool all_nodes_ = false;  // room for as many as any keys can make
    bool all_levels_ = false; // in the keys for nearest neighbors
};

} // namespace nbor
