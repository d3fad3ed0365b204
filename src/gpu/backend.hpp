// The pipeline of lib/ on a GPU.
#pragma once

#include <memory>

#include "lib/driver/driver.hpp"
#include "src/gpu/gather/cell_gather.hpp"
#include "src/gpu/gather/tree_gather.hpp"
#include "src/gpu/nearest_kernel.hpp"
#include "src/gpu/runtime/executor.hpp"
#include "src/gpu/search_kernel.hpp"
#include "src/gpu/sinks/hit_store.hpp"
#include "src/gpu/sinks/list_sink.hpp"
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

    void reserve(CellStore &store, int32_t particles) {
        if (store.key_bits() == 0)
            carve(store.scratch(),
                  [&](Carver &carver) { binning_.lay_out(carver, executor_, particles); });
    }

    void reserve_nearest(int32_t k, int64_t rows) {
        nearest_scratch_.reserve(nearest_warps(k, rows) * NearestScratch::bytes(k));
    }

    void index(CellStore &, const Binning &binning) {
        binning_.binning = binning;
        bin_densely(executor_, binning_);
    }

    // `plan` is the last that the host has seen. It only sizes the launch.
    int search(const SearchJob &job, const SearchIndex &index, const Plan &plan) {
        const int32_t k = job.scene.rule.nearest;
        const int64_t warps =
            k > 0 ? nearest_warps(k, job.list.rows) : plan.batches_for(job.list.rows);
        // Warps share nothing, so small blocks cost little and spread a small search further.
        block_size_ = wished_block_size_            ? wished_block_size_
                      : warps < warps_to_fill_a_gpu ? 64
                                                    : 128;
        const Input &input = job.scene.input;
        const typename CellGather<Runtime>::Index cells{index.row_cells, index.cells};
        if (k > 0)
            executor_.launch_warps(
                warps, block_size_,
                NearestKernel<Runtime>{job, index.tree, nearest_scratch_.data(), warps});
        else if (index.method == NBOR_TREE)
            launch<TreeGather<Runtime>, true>(job, index.tree, warps);
        else if (Screen::is_plain(job.scene.rule, input, input.has_ghosts()))
            launch<CellGather<Runtime>, false>(job, cells, warps);
        else
            launch<CellGather<Runtime>, true>(job, cells, warps);
        return 0;
    }

    HitStore &kept_hits() { return kept_hits_; }

    static bool has_finished_rows() { return false; }

    void describe(nbor_statistics &statistics) const {
        statistics.lanes = Runtime::width;
        statistics.block_size = block_size_;
    }

  private:
    // About 130 multiprocessors with 16 warps each.
    static constexpr int32_t warps_to_fill_a_gpu = 2048;

    template <class Gather, bool general>
    void launch(const SearchJob &job, const typename Gather::Index &index, int64_t warps) {
        constexpr int bytes = sink_scratch_bytes<Runtime, Gather, general>;
        State &state = *job.scene.state;
        const SearchView view = SearchView::of(job.scene, job.list.rows);
        const SearchReport report(job.scene);
        const ListTarget target{job.list,
                                job.placement,
                                index.rows.wraps,
                                kept_hits_.for_pass(job),
                                &state.counters.entries,
                                job.entry_limit,
                                &state.reported};
        if (job.with_shifts)
            executor_.launch_warps(
                warps, block_size_,
                SearchKernel<Runtime, Gather, general, ListSink<Runtime, true, bytes>>{
                    view, report, index, target, warps});
        else
            executor_.launch_warps(
                warps, block_size_,
                SearchKernel<Runtime, Gather, general, ListSink<Runtime, false, bytes>>{
                    view, report, index, target, warps});
    }

    // Each has scratch in global memory, up to 64 MB in all.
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
