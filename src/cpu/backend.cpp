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
    static constexpr bool uses_index = true;

    VectorSearch(Executor &executor, Pool &pool)
        : executor_(executor), scratch_(pool), trait_storage_(pool), row_trait_storage_(pool),
          nearest_scratch_(pool) {}

    void configure(const nbor_options &) {}
    SearchCosts costs() const { return executor_.kernels().costs; }

    void reserve(IndexStore &store, int32_t particles) {
        if (store.key_bits() == 0)
            store.scratch().reserve(dense_binning_bytes(executor_, particles));
    }

    void reserve_nearest(int32_t k, int64_t rows) {
        nearest_scratch_.reserve(executor_.parts_for(rows * (k + 32)) * NearestScratch::bytes(k));
    }

    void index(IndexStore &store, const Binning &binning) {
        bin_densely(executor_, binning, store.scratch().data());
    }

    int search(const SearchJob &job, const SearchIndex &index, const Plan &plan) {
        State &state = *job.scene.state;
        kernels_ = &executor_.kernels();
        if (job.scene.rule.nearest > 0) {
            search_nearest(job, index.tree);
            return 0;
        }
        const double per_row = plan.candidates;
        const double work = static_cast<double>(job.list.rows) * (8 + per_row / 16);
        threads_ = static_cast<int>(clamped<double>(work / 4096, 1, executor_.threads()));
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
    void search_nearest(const SearchJob &job, const TreeIndex &tree) {
        constexpr int64_t batch = 256;
        const int64_t rows = job.list.rows;
        const int32_t k = job.scene.rule.nearest;
        threads_ = executor_.parts_for(rows * (k + 32));
        WorkShares shares(divide_up(rows, batch), threads_);
        executor_.in_parts(threads_, [&](int part) {
            shares.take(part, [&](int64_t number) {
                kernels_->search_nearest(job, tree,
                                         NearestScratch::of_team(nearest_scratch_.data(), part, k),
                                         *kernels_, static_cast<int32_t>(number * batch),
                                         static_cast<int32_t>(smaller((number + 1) * batch, rows)));
                return atomic_read(&job.scene.state->counters.entries) <= job.entry_limit;
            });
        });
    }

    void describe_slots(const Scene &scene, const SearchIndex &index) {
        // Those of a kept index stay, so that a search of a few points does not pay for all.
        describe(scene, index.sources(), scene.sources, scene.state->gates.indexing == 0,
                 trait_storage_, traits_);
        if (scene.sources.apart)
            describe(scene, index.rows(), scene.own_particles(), false, row_trait_storage_,
                     row_traits_);
        else
            row_traits_ = traits_;
    }

    void describe(const Scene &scene, const Slots &slots, const Sources &particles, bool kept,
                  Buffer<char> &storage, Traits &traits) {
        const Traits before = std::exchange(traits, {});
        Traits laid{};
        carve(storage, [&](Carver &carver) { laid.lay_out(carver, scene, padded(slots.count)); });
        if (laid.any() && !(kept && laid == before))
            executor_.each(slots.count, [&](int64_t slot) {
                laid.describe(slot, slots.order[slot], particles, scene);
            });
        traits = laid;
    }

    // Returns the capacity that some group's candidates needed, or 0 if all fitted.
    int64_t run_threads(const SearchJob &job, const SearchIndex &index) {
        Candidates layout{};
        layout.capacity = capacity_;
        Carver measure(nullptr);
        layout.lay_out(measure, job);
        char *const scratch = scratch_.reserve(threads_ * measure.used());

        // Batches cut groups, and so decide the order in rows: they must not depend on the threads.
        const int64_t rows = job.list.rows;
        const int64_t group_size = job.scene.state->plan.group_size;
        const int64_t batch = group_size * clamped<int64_t>(rows / group_size / 64, 2, 32);
        WorkShares shares(divide_up(rows, batch), threads_);
        const auto search_slots =
            index.method == NBOR_TREE ? kernels_->search_tree : kernels_->search_cells;
        int64_t needed = 0;
        executor_.in_parts(threads_, [&](int part) {
            Worker worker{job, index, row_traits_, traits_, layout, RowWriter(job, threads_)};
            Carver carver(scratch + part * measure.used());
            worker.candidates.lay_out(carver, job);
            shares.take(part, [&](int64_t number) {
                search_slots(worker, static_cast<int32_t>(number * batch),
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
    Buffer<char> scratch_, trait_storage_, row_trait_storage_, nearest_scratch_;
    Traits traits_{}, row_traits_{};
    int64_t capacity_ = 0;
    int threads_ = 1;
};

} // namespace

std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    return std::make_unique<Pipeline<Executor, VectorSearch>>(options);
}

} // namespace nbor::cpu
