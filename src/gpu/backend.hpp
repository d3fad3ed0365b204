// The backend of any GPU: it chooses the kernel of a search, and its sink.
#pragma once

#include <memory>

#include "lib/driver/driver.hpp"
#include "src/gpu/gather/cell_gather.hpp"
#include "src/gpu/gather/tree_gather.hpp"
#include "src/gpu/nearest_kernel.hpp"
#include "src/gpu/runtime/executor.hpp"
#include "src/gpu/search_kernel.hpp"
#include "src/gpu/sinks/analysis_sink.hpp"
#include "src/gpu/sinks/hit_store.hpp"
#include "src/gpu/sinks/list_sink.hpp"
#include "src/gpu/sinks/tile_sink.hpp"
#include "src/gpu/stages/dense_binning.hpp"

namespace nbor::gpu {

template <class Runtime>
class WarpSearch {
  public:
    static constexpr bool appends = false;
    static constexpr bool uses_index = true;

    WarpSearch(Executor<Runtime> &executor, Pool &pool)
        : executor_(executor), nearest_scratch_(pool), kept_hits_(pool, Runtime::width) {}

    void configure(const nbor_options &options) { wished_block_size_ = options.block_size; }

    // The costs are instructions per warp, from ptxsim's counts of nvcc's code. None was measured
    // on a GPU.
    static SearchCosts costs() {
        return {.lanes = Runtime::width,
                .group = 750,
                .range = 50,
                .gather = 60,
                .sweep = 232.0F / 32,
                .tree = 150, // where the counts of the two methods cross, at 650 candidates spared
                .leaf_size = 128,
                .most_unsorted = 256,
                .unsorted_group = 32,
                .fewest_groups = warps_to_fill_a_gpu / 4,
                .member_lanes = Runtime::width,
                .entry = 18};
    }

    void reserve_dense_binning(CellStore &store, int32_t particles) {
        if (store.key_bits() == 0)
            carve(store.scratch(), [&](Carver &carver) { binning_.lay_out(carver, particles); });
    }

    void reserve_nearest(int32_t k, int64_t rows) {
        nearest_scratch_.reserve(nearest_warps(k, rows) * NearestScratch::bytes(k));
    }

    void bin_densely(CellStore &, const Binning &binning) {
        binning_.binning = binning;
        queue_dense_binning(executor_, binning_);
    }

    PassOutcome write_rows(const SearchJob &job, const RowTarget &target) {
        assert(target.placement != Placement::appended && "a GPU's sinks do not append");
        const SearchView &view = job.view;
        if (const int32_t k = view.rule.nearest; k > 0) {
            const int64_t warps = nearest_warps(k, view.rows);
            launch(warps, NearestKernel<Runtime>{view, job.report, job.index.tree, target,
                                                 nearest_scratch_.data(), warps});
            return {};
        }
        const ListTarget list{target, job.index.rows().wraps, kept_hits_.for_pass(target)};
        if (target.with_shifts)
            search_into<ListSinkOf<Runtime, true>>(job, list);
        else
            search_into<ListSinkOf<Runtime, false>>(job, list);
        return {};
    }

    PassOutcome write_tiles(const SearchJob &job, const TileTarget &target) {
        search_into<TileSinkOf<Runtime>>(job, target);
        return {};
    }

    // The sweep is a small part of these sums, so the plain form of it gets no kernel.
    PassOutcome analyze(const SearchJob &job, const AnalysisTarget &target) {
        const SearchView &view = job.view;
        search_into<AnalysisSinkOf<Runtime>, false>(
            job, PairSums{target, view.own(), view.sources.positions, job.index.rows().wraps,
                          view.frames});
        return {};
    }

    HitStore &kept_hits() { return kept_hits_; }

    void describe(nbor_statistics &statistics) const {
        statistics.lanes = Runtime::width;
        statistics.block_size = block_size_;
    }

  private:
    // A large GPU has about 130 multiprocessors, and each holds 16 warps of the search.
    static constexpr int32_t warps_to_fill_a_gpu = 2048;

    // Sinks::Sized<bytes> is the sink that fits into so many bytes of shared memory.
    template <class Sinks, bool has_plain_form = true, class Target>
    void search_into(const SearchJob &job, const Target &target) {
        const SearchIndex &index = job.index;
        const Input &input = job.view.input;
        const typename CellGather<Runtime>::Index cells{index.row_cells, index.cells};
        if (index.method == NBOR_TREE)
            return launch_search<TreeGather<Runtime>, true, Sinks>(job, index.tree, target);
        if constexpr (has_plain_form)
            if (Screen::is_plain(job.view.rule, input, input.has_ghosts()))
                return launch_search<CellGather<Runtime>, false, Sinks>(job, cells, target);
        launch_search<CellGather<Runtime>, true, Sinks>(job, cells, target);
    }

    template <class Gather, bool general, class Sinks, class Target>
    void launch_search(const SearchJob &job, const typename Gather::Index &index,
                       const Target &target) {
        using Sink = typename Sinks::template Sized<sink_scratch_bytes<Runtime, Gather, general>>;
        const int64_t warps = job.planned.plan.batches_for(job.view.rows);
        launch(warps, SearchKernel<Runtime, Gather, general, Sink>{job.view, job.report, index,
                                                                   target, warps});
    }

    template <class Kernel>
    void launch(int64_t warps, const Kernel &kernel) {
        // Warps share nothing, so small blocks cost little and spread a small search further.
        block_size_ = wished_block_size_            ? wished_block_size_
                      : warps < warps_to_fill_a_gpu ? 64
                                                    : 128;
        executor_.launch_warps(warps, block_size_, kernel);
    }

    // Each of these warps has scratch in global memory, up to 64 MB in all.
    static int64_t nearest_warps(int32_t k, int64_t rows) {
        const int64_t most = smaller<int64_t>((64 << 20) / NearestScratch::bytes(k),
                                              2 * int64_t{warps_to_fill_a_gpu});
        return smaller(divide_up(rows, NearestKernel<Runtime>::batch), most);
    }

    Executor<Runtime> &executor_;
    Buffer<char> nearest_scratch_;
    HitStore kept_hits_;
    DenseBinning binning_{};
    int32_t wished_block_size_ = 0;
    int32_t block_size_ = 0;
};

template <class Runtime>
std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    return std::make_unique<Driver<Executor<Runtime>, WarpSearch<Runtime>>>(options);
}

} // namespace nbor::gpu
