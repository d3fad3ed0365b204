// The NBOR_CPU backend joins the vector search with its sinks.
#include "lib/driver/driver.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/sinks/analysis_pass.hpp"
#include "src/cpu/sinks/list_pass.hpp"
#include "src/cpu/sinks/tile_pass.hpp"
#include "src/cpu/stages/dense_binning.hpp"
#include "src/cpu/stages/executor.hpp"
#include "src/cpu/sweep/group_search.hpp"

namespace nbor::cpu {
namespace {

class VectorSearch {
  public:
    static constexpr bool appends = true;
    static constexpr bool uses_index = true;

    VectorSearch(Executor &executor, Pool &pool)
        : executor_(executor), groups_(executor, pool), nearest_scratch_(pool), drafts_(pool) {}

    void configure(const nbor_options &options) { drafts_.configure(options); }
    SearchCosts costs() const {
        SearchCosts costs = executor_.kernels().costs;
        costs.candidate_bytes = GroupSearch::fewest_candidate_bytes;
        return costs;
    }

    void reserve_dense_binning(CellStore &store, int32_t particles) {
        if (store.key_bits() == 0)
            store.scratch().reserve(dense_binning_bytes(executor_, particles));
    }

    void bin_densely(CellStore &store, const Binning &binning) {
        cpu::bin_densely(executor_, binning, store.scratch().data());
    }

    void reserve_nearest(int32_t k, int64_t rows) {
        nearest_scratch_.reserve(threads_for_nearest(k, rows) * NearestScratch::bytes(k));
    }

    PassOutcome write_rows(const SearchJob &job, const RowTarget &target) {
        kernels_ = &executor_.kernels();
        if (job.view.rule.nearest > 0)
            return write_nearest(job, target);
        if (std::exchange(has_draft_, false) && target.placement == Placement::at_offsets)
            return write_from_draft(job, target.list);
        threads_ = GroupSearch::threads_for(job, executor_);
        if (const auto format = WordFormat::of(job, target);
            format && drafts_.is_wanted() && target.only_counts())
            return count_with_draft(job, target, *format);
        return {groups_.run(job, ListPass{target, nullptr, *kernels_})};
    }

    PassOutcome write_tiles(const SearchJob &job, const TileTarget &target) {
        return run(job, TilePass{target, executor_.kernels()});
    }

    PassOutcome analyze(const SearchJob &job, const AnalysisTarget &target) {
        return run(job, AnalysisPass{target, executor_.kernels()});
    }

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_CPU;
        statistics.instruction_set = kernels_->instruction_set;
        statistics.lanes = kernels_->costs.lanes;
        statistics.threads = threads_;
    }

  private:
    template <SinkPass Pass>
    PassOutcome run(const SearchJob &job, const Pass &pass) {
        kernels_ = &executor_.kernels();
        threads_ = GroupSearch::threads_for(job, executor_);
        return {groups_.run(job, pass)};
    }

    PassOutcome count_with_draft(const SearchJob &job, const RowTarget &count, WordFormat format) {
        // With several cutoffs, the plan's estimate is for the largest, and may be far too high.
        const double expected = job.view.rule.is_uniform() ? job.planned.plan.expected_entries : 0;
        const bool drafts = drafts_.prepare(count.list.rows, expected, format);
        const int restarts =
            groups_.run(job, drafts ? ListPass{drafts_.view().instead_of(count), &format, *kernels_}
                                    : ListPass{count, nullptr, *kernels_});
        has_draft_ = drafts_.settle(count.list, *count.counters, drafts);
        return {restarts};
    }

    PassOutcome write_from_draft(const SearchJob &job, const ListView &list) {
        const int64_t entries = list.offsets[list.rows];
        const bool finishes = !list.moved_bit;
        const CsrJob csr{job.view, job.planned.summary.largest_shift,
                         list,     drafts_.view(),
                         finishes, finishes ? streamed_arrays(list, entries) : Streamed::nothing};
        const auto write = [&](Interval blocks) {
            kernels_->write_csr(csr, blocks.begin * CsrJob::block,
                                smaller(blocks.end * CsrJob::block, entries));
        };
        executor_.in_pieces(divide_up(entries, CsrJob::block), executor_.parts_for(entries / 4),
                            CsrJob::block / 16, write);
        return {0, finishes};
    }

    int threads_for_nearest(int32_t k, int64_t rows) const {
        return executor_.parts_for(rows * (k + 32));
    }

    PassOutcome write_nearest(const SearchJob &job, const RowTarget &target) {
        constexpr int64_t batch = 256;
        const int64_t rows = job.view.rows;
        const int32_t k = job.view.rule.nearest;
        threads_ = threads_for_nearest(k, rows);
        WorkShares shares(divide_up(rows, batch), threads_);
        executor_.in_parts(threads_, [&](int part) {
            shares.take(part, [&](int64_t number) {
                kernels_->write_nearest(job, target,
                                        NearestScratch::of_team(nearest_scratch_.data(), part, k),
                                        *kernels_, static_cast<int32_t>(number * batch),
                                        static_cast<int32_t>(smaller((number + 1) * batch, rows)));
                return !target.is_past_limit() && executor_.stop().goes_on(part);
            });
        });
        return {};
    }

    Executor &executor_;
    const Kernels *kernels_ = &executor_.kernels();
    GroupSearch groups_;
    Buffer<char> nearest_scratch_;
    DraftStore drafts_;
    int threads_ = 1;
    bool has_draft_ = false; // The last counting pass has left a complete draft.
};

} // namespace

std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    return std::make_unique<Driver<Executor, VectorSearch>>(options);
}

} // namespace nbor::cpu
