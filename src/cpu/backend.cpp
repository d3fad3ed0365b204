// NBOR_CPU: the vector search, spread over threads.
#include "lib/pipeline.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/dense_binning.hpp"
#include "src/cpu/worker.hpp"

namespace nbor::cpu {
namespace {

class VectorSearch {
  public:
    static constexpr bool appends = true;
    static constexpr bool uses_cells = true;

    VectorSearch(Executor &executor, Pool &pool)
        : executor_(executor), scratch_(pool), trait_storage_(pool) {}

    void configure(const nbor_options &) {}
    SearchCosts costs() const { return executor_.kernels().costs; }

    void reserve(IndexStore &store, int32_t particles) {
        if (store.key_bits() == 0)
            store.scratch().reserve(dense_binning_bytes(executor_, particles));
    }

    void index(IndexStore &store, const Binning &binning) {
        bin_densely(executor_, binning, store.scratch().data());
    }

    int search(const SearchJob &job, const CellIndex &index, const Plan &plan) {
        State &state = *job.scene.state;
        const double per_row = plan.tuning.candidates;
        const double work = static_cast<double>(job.list.rows) * (8 + per_row / 16);
        threads_ = static_cast<int>(clamped<double>(work / 4096, 1, executor_.threads()));
        kernels_ = &executor_.kernels();
        // Where a row's candidates are numbered beside its marks, they have 29 bits.
        const int64_t most = smaller<int64_t>(job.list.index_mask, max_row_entries) - 4 * max_lanes;
        const double guess = smaller(4 * per_row + 256, 65536.0);
        capacity_ = scratch_.data() ? capacity_ : static_cast<int64_t>(guess);
        describe_slots(job.scene, index);
        for (int restarts = 0;; restarts++) {
            const int64_t needed = run_threads(job, index);
            if (needed == 0)
                return restarts;
            if (needed > most)
                raise({FaultKind::row_too_long, 0, static_cast<double>(needed)}, 0);
            capacity_ = smaller(needed + needed / 2, most);
            state.counters = {};
        }
    }

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_CPU;
        statistics.instruction_set = kernels_->instruction_set;
        statistics.lanes = kernels_->costs.lanes;
        statistics.threads = threads_;
    }

  private:
    void describe_slots(const Scene &scene, const CellIndex &index) {
        carve(trait_storage_, [&](Carver &carver) {
            traits_.lay_out(carver, scene, IndexStore::padded(index.count));
        });
        if (traits_.any())
            executor_.each(index.count,
                           [&](int64_t slot) { traits_.describe(slot, index.order[slot], scene); });
    }

    // Returns the capacity that some group's candidates needed, or 0 if all fitted.
    int64_t run_threads(const SearchJob &job, const CellIndex &index) {
        Candidates layout{};
        layout.capacity = capacity_;
        Carver measure(nullptr);
        layout.lay_out(measure, job.scene, index);
        char *const scratch = scratch_.reserve(threads_ * measure.used());

        // Batches cut groups, and so decide the order in rows: they must not depend on the threads.
        const int64_t rows = job.list.rows;
        const int64_t group_size = job.scene.state->plan.group_size;
        const int64_t batch = group_size * clamped<int64_t>(rows / group_size / 64, 2, 32);
        WorkShares shares(divide_up(rows, batch), threads_);
        int64_t needed = 0;
        executor_.in_parts(threads_, [&](int part) {
            Worker worker{job, index, traits_, layout, RowWriter(job, threads_)};
            Carver carver(scratch + part * measure.used());
            worker.candidates.lay_out(carver, job.scene, index);
            shares.take(part, [&](int64_t number) {
                kernels_->search_slots(worker, static_cast<int32_t>(number * batch),
                                       static_cast<int32_t>(smaller((number + 1) * batch, rows)));
                if (worker.needed_capacity > 0)
                    atomic_replace<int64_t>(&needed, 0, worker.needed_capacity);
                return worker.writer.report() <= job.entry_limit && atomic_read(&needed) == 0;
            });
        });
        return needed;
    }

    Executor &executor_;
    const Kernels *kernels_ = &executor_.kernels();
    Buffer<char> scratch_, trait_storage_;
    Traits traits_{};
    int64_t capacity_ = 0;
    int threads_ = 1;
};

} // namespace

std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    return std::make_unique<Pipeline<Executor, VectorSearch>>(options);
}

} // namespace nbor::cpu
