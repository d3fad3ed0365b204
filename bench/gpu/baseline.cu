#include "baseline.hpp"

#include <cub/device/device_scan.cuh>

#include <stdexcept>

#include "launch.cuh"

namespace bench {
namespace {

constexpr int binning_block_size = 256;

struct Cuda {
    static __device__ int increment(int *counter) { return atomicAdd(counter, 1); }
    static __device__ uint32_t ballot(bool vote) { return __ballot_sync(~0U, vote); }
    static __device__ int popcount(uint32_t mask) { return __popc(mask); }
};

__global__ void baseline_count(BaselineViews views) {
    count_particle<Cuda>(views, thread_index());
}

__global__ void baseline_bin(BaselineViews views) {
    bin_particle(views, thread_index());
}

template <bool with_shifts>
__global__ void baseline_by_thread(BaselineViews views) {
    search_by_thread<with_shifts>(views, thread_index());
}

template <bool with_shifts>
__global__ void baseline_by_team(BaselineViews views, int log2_lanes) {
    search_by_team<Cuda, with_shifts>(views, log2_lanes, thread_index());
}

// With a null scratch it only sets the bytes.
void sum_cell_counts(const BaselineViews &views, void *scratch, size_t &bytes) {
    require_cuda(cub::DeviceScan::ExclusiveSum(scratch, bytes, views.cell_counts, views.cell_starts,
                                               cell_table_size(views), stream()));
}

} // namespace

Baseline::Baseline(const Workload &workload, const float *device_positions, int longest_row)
    : views_(plan_baseline(workload, longest_row)) {
    views_.positions = device_positions;
    views_.cell_counts = arena_.allocate<int>(cell_table_size(views_));
    views_.cell_starts = arena_.allocate<int>(cell_table_size(views_));
    views_.ranks = arena_.allocate<int>(views_.count);
    views_.binned = arena_.allocate<BinnedParticle>(views_.count);
    views_.neighbors = arena_.allocate<int>(slot_count(views_));
    if (workload.with_shifts())
        views_.shifts = arena_.allocate<int>(size_t{3} * slot_count(views_));
    views_.counts = arena_.allocate<int>(views_.count);
    views_.offsets = arena_.allocate<int64_t>(views_.count);
    sum_cell_counts(views_, nullptr, scan_bytes_);
    scan_scratch_ = arena_.allocate<char>(scan_bytes_);

    // Kernels write this flag straight to the host, which saves a copy in every build.
    require_cuda(cudaMallocHost(&views_.overflowed, sizeof(int)));
    overflowed_.reset(views_.overflowed);
    *overflowed_ = 0;
}

void Baseline::choose(const BaselineSetting &setting) {
    setting_ = setting;
    views_ = with_layout(views_, setting);
}

void Baseline::enqueue() const {
    require_cuda(
        cudaMemsetAsync(views_.cell_counts, 0, cell_table_size(views_) * sizeof(int), stream()));
    launch(baseline_count, views_.count, binning_block_size, views_);
    size_t bytes = scan_bytes_;
    sum_cell_counts(views_, scan_scratch_, bytes);
    launch(baseline_bin, views_.count, binning_block_size, views_);
    if (setting_.log2_lanes == 0)
        launch(views_.shifts ? baseline_by_thread<true> : baseline_by_thread<false>, views_.count,
               setting_.block_size, views_);
    else
        launch(views_.shifts ? baseline_by_team<true> : baseline_by_team<false>,
               views_.count << setting_.log2_lanes, setting_.block_size, views_,
               setting_.log2_lanes);
}

void Baseline::build() const {
    enqueue();
    synchronize();
    if (*overflowed_)
        throw std::runtime_error("a baseline found a row longer than any of nbor's");
}

nbor_list Baseline::fresh_list() const {
    require_cuda(
        cudaMemsetAsync(views_.neighbors, 0xFF, slot_count(views_) * sizeof(int), stream()));
    require_cuda(cudaMemsetAsync(views_.counts, 0, views_.count * sizeof(int), stream()));
    build();
    return baseline_list(views_);
}

} // namespace bench
