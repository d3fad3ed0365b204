// Answers a plan with storage for cells or a tree, and queues the stages that fill it.
#pragma once

#include "lib/index/cell_store.hpp"
#include "lib/index/search_index.hpp"
#include "lib/index/tree_store.hpp"
#include "lib/ingest/ingested.hpp"

namespace nbor {

// The storage of an index follows these counts.
struct IndexShape {
    int32_t sources;
    int32_t points; // A second set has this many, and otherwise it is -1.
    int32_t roots;
    int32_t leaf_size;
    int32_t counted_types; // This is 0 unless there is a census of the types.
    bool with_extents;
    bool with_bodies;
    bool with_wraps;
    bool with_exact;

    int32_t root_bits() const { return roots > 1 ? highest_bit(roots - 1) + 1 : 0; }
};

// The stages of the index read and write these, in the executor's memory.
struct IndexLinks {
    CallState *call;
    const Plan *plan;
    Generations *generations;
};

class Indexer {
  public:
    explicit Indexer(Pool &pool)
        : cells_(pool), row_cells_(pool), curve_(pool), row_curve_(pool), nodes_(pool),
          types_(pool), bodies_(pool) {}

    const Capacity &capacity() const { return capacity_; }

    // Sorts take whole bytes. Spare bits and digits let a queued build spread further.
    void provide_for(const Plan &plan, const Grid &grid, int32_t sources, bool always_sparse,
                     bool spare) {
        const int32_t bits = needed_key_bits(plan, grid, sources, always_sparse);
        const int32_t digits = plan.key_format.digits();
        capacity_ = {plan.method,
                     bits > 0 ? smaller(static_cast<int32_t>(round_up(bits + 2, 8)), 128) : 0,
                     spare && digits > 0 ? smaller(digits + 2, max_generations - 1) : digits,
                     plan.expected_entries};
        cell_bits_ = grid.key_bits();
    }

    // Answers a tree that CheckTree refused. One that ran out of nodes says nothing of its keys.
    void make_room_for(const Generations &refused) {
        if (refused.overflowed && !all_nodes_)
            all_nodes_ = true;
        else
            all_levels_ = true;
    }
    bool needs_all_levels() const { return all_levels_; }

    // Returns false if the storage is far larger than this plan needs, or of another kind.
    bool suits(const Plan &plan, const Grid &grid, int32_t sources, bool always_sparse) const {
        if (capacity_.method == NBOR_TREE)
            return capacity_.digits <= plan.key_format.digits() + 6;
        const int32_t needed = needed_key_bits(plan, grid, sources, always_sparse);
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
            search.reserve_dense_binning(cells_, shape.sources);
            if (two_sets)
                row_cells_.reserve(executor, shape.points, cell_bits_, true);
            view_.cells = cells_.view();
            view_.row_cells = (two_sets ? row_cells_ : cells_).view();
            return;
        }
        const int32_t digits = capacity_.digits;
        const int32_t key_bits = digits > 0 ? smaller(shape.root_bits() + 3 * digits, 128) : 0;
        const TreeArrays arrays{shape.with_extents, shape.with_bodies, shape.with_exact,
                                shape.with_exact && shape.counted_types > 0};
        curve_.reserve(executor, shape.sources, arrays, key_bits);
        if (two_sets)
            row_curve_.reserve(executor, shape.points,
                               {arrays.extents, arrays.bodies, false, false}, key_bits);
        nodes_.reserve(
            executor,
            TreeGrower::capacity_for(shape.sources, shape.roots, shape.leaf_size, all_nodes_),
            shape.roots, arrays);
        types_.reserve(shape.counted_types);
        bodies_.reserve(shape.with_bodies);
        view_.tree = {(two_sets ? row_curve_ : curve_).view(), curve_.view(), nodes_.view(),
                      types_.facts(), shape.leaf_size};
    }

    const SearchIndex &view() const { return view_; }

    // `open` has the gates that may be open. A tree that lacks nodes is a fault if the host can
    // mend it. Only an executor that does not queue looks at a tree while it grows.
    template <class Executor, class Search>
    void queue(Executor &executor, Search &search, const Ingested &in, const IndexLinks &links,
               const Gates &open, bool host_can_mend) {
        assert(shape_.sources == in.sources.count && "the index was reserved for other particles");
        view_.is_kept = !open.indexing;
        if (view_.method == NBOR_CELLS)
            queue_cells(executor, search, in, links.call, open);
        else
            queue_tree(executor, in, links, open, host_can_mend);
    }

    void describe(const Plan &plan, const Grid &grid, const Generations &generations,
                  nbor_statistics &statistics) const {
        statistics.method = plan.method;
        statistics.group_size = smaller(plan.group_size, max_group_size);
        if (plan.method == NBOR_TREE) {
            statistics.leaf_size = shape_.leaf_size;
            statistics.tree_levels = generations.count;
            statistics.tree_nodes = generations.nodes();
            return;
        }
        statistics.sparse_cells = capacity_.key_bits > 0;
        for (int axis = 0; axis < 3; axis++) {
            statistics.grid[axis] = static_cast<int64_t>(grid.cells[axis]);
            statistics.cell_size[axis] = grid.width[axis] / grid.ticks_per_length;
        }
    }

  private:
    static int32_t needed_key_bits(const Plan &plan, const Grid &grid, int32_t sources,
                                   bool always_sparse) {
        const bool dense = !always_sparse && is_dense(grid, sources);
        return dense || plan.method == NBOR_TREE ? 0 : grid.key_bits();
    }

    template <class Executor, class Search>
    void queue_cells(Executor &executor, Search &search, const Ingested &in, const CallState *call,
                     const Gates &open) {
        const Grid *grid = &SoleFrame::of(*in.frames.all).grid;
        const Binning binning{&call->gates.sorting, grid, in.sources.positions, in.owned_sources(),
                              view_.cells};
        if (open.sorting && capacity_.key_bits > 0)
            cells_.fill_sparse(executor, binning);
        else if (open.sorting)
            search.bin_densely(cells_, binning);
        // A table of starts would cost a few points as much as many.
        if (in.rule.two_sets)
            row_cells_.fill_sparse(executor, {&call->gates.building, grid, in.snapshot.positions,
                                              in.input.total, view_.row_cells});
    }

    template <class Executor>
    void queue_tree(Executor &executor, const Ingested &in, const IndexLinks &links,
                    const Gates &open, bool host_can_mend) {
        const Gates *gates = &links.call->gates;
        const int32_t digits = capacity_.digits;
        const CurveJob job{&gates->indexing,
                           &gates->sorting,
                           links.plan,
                           in.frames,
                           types_.applied_to(in.rule),
                           in.sources,
                           in.owned_sources(),
                           false,
                           false,
                           in.rule.nearest == 0 && !in.rule.two_sets,
                           curve_.view(),
                           types_.facts(),
                           bodies_.census()};
        TreeGrower &grower = nodes_.grower();
        grower.set_limits(links.generations, digits, !Executor::queues);
        if (open.indexing) {
            types_.queue(executor, in.rule, in.sources, job.storing);
            bodies_.queue(executor, in.sources, job.sorting);
            const Keys keys = curve_.fill(executor, job, open.sorting != 0);
            if (open.sorting) {
                executor.run(each(shape_.roots,
                                  PlantRoot{job, grower.nodes(), links.generations, shape_.roots},
                                  job.sorting));
                grower.queue_splits_or_wait(executor, job.sorting, keys, shape_.leaf_size);
            }
            const bool may_be_shallow = in.rule.nearest > 0 && !all_levels_;
            grower.queue_fits_or_wait(
                executor, job.storing,
                FitNode{nodes_.view(), curve_.view(), in.sources, types_.facts(), shape_.leaf_size,
                        may_be_shallow ? &links.generations->too_shallow : nullptr});
            if (host_can_mend && digits > 0)
                executor.run(
                    once(CheckTree{links.call, links.generations, all_nodes_}, job.sorting));
        }
        if (!in.rule.two_sets)
            return;
        CurveJob rows = job;
        rows.storing = rows.sorting = &gates->building;
        rows.particles = in.own();
        rows.first_ghost = in.input.total;
        rows.are_rows = true;
        rows.are_sparse = in.input.total < in.sources.count / 8;
        rows.forms_groups = in.rule.nearest == 0;
        rows.curve = row_curve_.view();
        row_curve_.fill(executor, rows, true);
    }

    CellStore cells_, row_cells_;
    CurveStore curve_, row_curve_;
    NodeStore nodes_;
    TypeCensusStore types_;
    BodyCensusStore bodies_;
    Capacity capacity_;
    IndexShape shape_{};
    SearchIndex view_{};
    int32_t cell_bits_ = 0;
    bool all_nodes_ = false;  // There is room for as many nodes as any keys can make.
    bool all_levels_ = false; // The keys for nearest neighbors have every level.
};

} // namespace nbor
