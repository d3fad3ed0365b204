// Spreads the groups of a search over the threads, for any sink.
#pragma once

#include "src/cpu/gather/gatherer.hpp"
#include "src/cpu/runtime/threads.hpp"

namespace nbor::cpu {

// A SinkPass is the part of a sink that is compiled only once. It gives each thread an object whose
// search() calls one of the Kernels, which passes a GroupSink to search_places. That search()
// returns false if the whole search should stop.
template <class Pass>
concept SinkPass = requires(const Pass &pass, Carver &scratch, int64_t candidates, int threads,
                            Gatherer &gatherer, int32_t place) {
    { pass.wants_shifts() } -> std::same_as<bool>;
    { pass.most_candidates() } -> std::same_as<int64_t>;
    {
        pass.for_thread(scratch, candidates, threads).search(gatherer, place, place)
        } -> std::same_as<bool>;
    // Forgets all hits so far, when the search starts again with more room for candidates.
    pass.restart();
};

class GroupSearch {
  public:
    static constexpr int32_t fewest_candidate_bytes = 40;

    GroupSearch(Threads &executor, Pool &pool)
        : executor_(executor), scratch_(pool), traits_(pool), row_traits_(pool) {}

    static int threads_for(const SearchJob &job, const Threads &executor) {
        const double work = job.view.rows * (8 + job.planned.plan.candidates / 16.0);
        return static_cast<int>(clamped<double>(work / 4096, 1, executor.threads()));
    }

    // Runs the search, and returns how often it started again with more room for candidates. A
    // restart needs no new index, so the driver is not involved.
    template <SinkPass Pass>
    int run(const SearchJob &job, const Pass &pass) {
        const double guess = smaller(4.0 * job.planned.plan.candidates + 256, 65536.0);
        capacity_ = scratch_.data() ? capacity_ : static_cast<int64_t>(guess);
        // Growing step by step to a row of a billion images would take seconds, even if it failed.
        if (const int64_t sure = job.planned.summary.sure.longest_row; sure > capacity_)
            capacity_ = smaller(sure + sure / 16, pass.most_candidates());
        describe_places(job.view, job.index);
        for (int restarts = 0;; restarts++) {
            const int64_t needed = run_threads(job, pass);
            if (needed == 0)
                return restarts;
            if (needed > pass.most_candidates())
                raise({FaultKind::row_too_long, 0, static_cast<double>(needed)}, 0);
            capacity_ = smaller(needed + needed / 2, pass.most_candidates());
            pass.restart();
        }
    }

  private:
    void describe_places(const SearchView &view, const SearchIndex &index) {
        // A kept index keeps its traits, so that a query of a few points does not pay for all.
        traits_.describe(executor_, view, index.sources(), view.sources, index.is_kept);
        if (view.rule.two_sets)
            row_traits_.describe(executor_, view, index.rows(), view.own(), false);
    }

    static bool any_wraps(const SortedParticles &sorted) {
        const auto *words = reinterpret_cast<const int32_t *>(sorted.wraps);
        return std::reduce(words, words + 3 * int64_t{sorted.count}, 0, std::bit_or{}) != 0;
    }

    // Returns the capacity that some group's candidates needed, or 0 if all fitted.
    template <class Pass>
    int64_t run_threads(const SearchJob &job, const Pass &pass) {
        const SearchView &view = job.view;
        const int threads = threads_for(job, executor_);
        Carver measure(nullptr);
        Candidates::in(measure, view, capacity_);
        pass.for_thread(measure, capacity_, threads);
        char *const scratch = scratch_.reserve(threads * measure.used());

        // A batch is the run of places that a thread takes at once. Batches cut groups, and so
        // decide the order within rows. Their size must therefore not depend on the threads.
        const int64_t rows = view.rows;
        const int64_t group_size = view.plan->group_size;
        const int64_t batch = group_size * clamped<int64_t>(rows / group_size / 64, 2, 32);
        WorkShares shares(divide_up(rows, batch), threads);
        const bool has_wraps =
            pass.wants_shifts() && (view.rule.two_sets || any_wraps(job.index.sources()));
        int64_t needed = 0;
        int64_t distance_tests = 0;
        executor_.in_parts(threads, [&](int part) {
            Carver carver(scratch + part * measure.used());
            Gatherer gatherer{view,
                              job.report,
                              job.index,
                              (view.rule.two_sets ? row_traits_ : traits_).traits(),
                              traits_.traits(),
                              Candidates::in(carver, view, capacity_),
                              has_wraps,
                              executor_.stop(),
                              part};
            auto sink = pass.for_thread(carver, capacity_, threads);
            shares.take(part, [&](int64_t number) {
                const bool goes_on =
                    sink.search(gatherer, static_cast<int32_t>(number * batch),
                                static_cast<int32_t>(smaller((number + 1) * batch, rows)));
                if (gatherer.needed_capacity > 0)
                    atomic_replace<int64_t>(&needed, 0, gatherer.needed_capacity);
                return goes_on && atomic_read(&needed) == 0 && executor_.stop().goes_on(part);
            });
            atomic_add(&distance_tests, gatherer.distance_tests);
        });
        if (needed == 0)
            job.report.add_distance_tests(distance_tests);
        return needed;
    }

    Threads &executor_;
    Buffer<char> scratch_;
    TraitStore traits_, row_traits_;
    int64_t capacity_ = 0;
};

} // namespace nbor::cpu
