// NBOR_CPU: the vector search, spread over threads.
#include "lib/driver/driver.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/gather/gatherer.hpp"
#include "src/cpu/stages/dense_binning.hpp"

namespace nbor::cpu {
namespace {

class VectorSearch {
  public:
    static constexpr bool appends = true;
    static constexpr bool uses_index = true;

    VectorSearch(Executor &executor, Pool &pool)
        : executor_(executor), scratch_(pool), nearest_scratch_(pool), traits_(pool),
          row_traits_(pool), drafts_(pool) {}

    void configure(const nbor_options &options) {
        drafts_.configure(options);
        sorted_ = options.sorted != 0;
    }
    SearchCosts costs() const { return executor_.kernels().costs; }

    void reserve(CellStore &store, int32_t particles) {
        if (store.key_bits() == 0)
            store.scratch().reserve(dense_binning_bytes(executor_, particles));
    }

    void reserve_nearest(int32_t k, int64_t rows) {
        nearest_scratch_.reserve(executor_.parts_for(rows * (k + 32)) * NearestScratch::bytes(k));
    }

    void index(CellStore &store, const Binning &binning) {
        bin_densely(executor_, binning, store.scratch().data());
    }

    int search(const SearchJob &job, const SearchIndex &index, const Plan &plan) {
        kernels_ = &executor_.kernels();
        finished_rows_ = false;
        if (job.scene.rule.nearest > 0) {
            search_nearest(job, index.tree);
            return 0;
        }
        if (std::exchange(has_draft_, false) && job.placement == Placement::at_offsets) {
            write_csr(job);
            return 0;
        }
        if (const auto format = WordFormat::of(job);
            format && drafts_.is_wanted() && job.placement == Placement::nowhere)
            return count_with_draft(job, index, plan, *format);
        return sweep(job, index, plan, nullptr);
    }

    bool has_finished_rows() const { return finished_rows_; }

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_CPU;
        statistics.instruction_set = kernels_->instruction_set;
        statistics.lanes = kernels_->costs.lanes;
        statistics.threads = threads_;
    }

  private:
    int count_with_draft(const SearchJob &job, const SearchIndex &index, const Plan &plan,
                         WordFormat format) {
        // With several cutoffs, the expectation is that of the largest.
        const double expected =
            job.scene.rule.kind == CutoffKind::uniform ? plan.expected_entries : 0;
        const bool drafts = drafts_.prepare(job.list.rows, expected, format);
        const Draft draft = drafts_.view();
        SearchJob drafting = job;
        drafting.placement = Placement::appended;
        drafting.list.offsets = draft.offsets;
        drafting.list.neighbors = draft.words;
        drafting.list.capacity = draft.capacity;
        drafting.with_shifts = format.has_shifts();
        const int restarts = sweep(drafts ? drafting : job, index, plan, drafts ? &draft : nullptr);
        has_draft_ = drafts_.settle(job.list, job.scene.state->counters, drafts);
        return restarts;
    }

    void write_csr(const SearchJob &job) {
        const ListView &list = job.list;
        const int64_t entries = list.offsets[list.rows];
        finished_rows_ = !sorted_ && !list.moved_bit;
        const CsrJob csr{job.scene, list, drafts_.view(), finished_rows_,
                         finished_rows_ ? streamed_arrays(list, entries) : Streamed::nothing};
        executor_.in_intervals(divide_up(entries, CsrJob::block), executor_.parts_for(entries / 4),
                               [&](Interval blocks, int) {
                                   kernels_->write_csr(
                                       csr, blocks.begin * CsrJob::block,
                                       smaller(blocks.end * CsrJob::block, entries));
                               });
    }

    int sweep(const SearchJob &job, const SearchIndex &index, const Plan &plan,
              const Draft *draft) {
        State &state = *job.scene.state;
        const double per_row = plan.candidates;
        const double work = static_cast<double>(job.list.rows) * (8 + per_row / 16);
        threads_ = static_cast<int>(clamped<double>(work / 4096, 1, executor_.threads()));
        // Where a row's candidates are numbered beside its marks, they have 29 bits.
        const int64_t most = smaller<int64_t>(job.list.index_mask, max_row_entries) - 4 * max_lanes;
        const double guess = smaller(4 * per_row + 256, 65536.0);
        capacity_ = scratch_.data() ? capacity_ : static_cast<int64_t>(guess);
        describe_places(job.scene, index);
        for (int restarts = 0;; restarts++) {
            const int64_t needed = run_threads(job, index, draft);
            if (needed == 0)
                return restarts;
            if (needed > most)
                raise({FaultKind::row_too_long, 0, static_cast<double>(needed)}, 0);
            capacity_ = smaller(needed + needed / 2, most);
            state.counters = {};
        }
    }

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

    void describe_places(const Scene &scene, const SearchIndex &index) {
        // Those of a kept index stay, so that a search of a few points does not pay for all.
        traits_.describe(executor_, scene, index.sources(), scene.sources,
                         scene.state->gates.indexing == 0);
        if (scene.sources.two_sets)
            row_traits_.describe(executor_, scene, index.rows(), scene.own_particles(), false);
    }

    static bool any_wraps(const SortedParticles &sorted) {
        const auto *words = reinterpret_cast<const int32_t *>(sorted.wraps);
        return std::reduce(words, words + 3 * int64_t{sorted.count}, 0, std::bit_or{}) != 0;
    }

    // Returns the capacity that some group's candidates needed, or 0 if all fitted.
    int64_t run_threads(const SearchJob &job, const SearchIndex &index, const Draft *draft) {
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
        const auto search_places =
            index.method == NBOR_TREE ? kernels_->search_tree : kernels_->search_cells;
        const bool has_wraps = job.with_shifts && job.placement != Placement::nowhere &&
                               (job.scene.sources.two_sets || any_wraps(index.sources()));
        int64_t needed = 0;
        executor_.in_parts(threads_, [&](int part) {
            Worker worker{job,
                          index,
                          (job.scene.sources.two_sets ? row_traits_ : traits_).view(),
                          traits_.view(),
                          layout,
                          RowWriter(job, threads_),
                          draft,
                          has_wraps};
            Carver carver(scratch + part * measure.used());
            worker.candidates.lay_out(carver, job);
            shares.take(part, [&](int64_t number) {
                search_places(worker, static_cast<int32_t>(number * batch),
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
    Buffer<char> scratch_, nearest_scratch_;
    TraitStore traits_, row_traits_;
    DraftStore drafts_;
    int64_t capacity_ = 0;
    int threads_ = 1;
    bool sorted_ = false;
    bool has_draft_ = false; // from the pass before
    bool finished_rows_ = false;
};

} // namespace

std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    return std::make_unique<Driver<Executor, VectorSearch>>(options);
}

} // namespace nbor::cpu
