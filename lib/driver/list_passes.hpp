// Queues the passes of a search into the outer list, and sizes that list between them.
#pragma once

#include <optional>

#include "lib/driver/nearest_draft.hpp"
#include "lib/driver/search_backend.hpp"
#include "lib/driver/state_store.hpp"
#include "lib/lists/lists.hpp"

namespace nbor {

template <ExecutionSpace Executor, SearchBackend<Executor> Search>
class ListPasses {
  public:
    struct Queued {
        // The rows of the last pass have this placement, and are yet to be added up.
        std::optional<Placement> to_add_up;
        bool finished_rows = false;
    };

    ListPasses(Executor &executor, Pool &pool, Search &search, StateStore<Executor> &state,
               Lists &lists)
        : executor_(executor), search_(search), state_(state), lists_(lists),
          list_(lists.outer().store()), draft_(pool) {}

    void configure(const nbor_options &options) {
        const int64_t earlier = reserved_entries_;
        reserved_entries_ = Executor::queues ? options.reserved_entries : 0;
        if (reserved_entries_ > earlier)
            list_.forget_size();
    }

    // Sizes a new list by the entries that the plan expects.
    void provide_for(const Rule &rule, const PlanState &planned, double headroom) {
        if (!list_.is_sized())
            draft_.provide_for(list_, rule, planned.summary.mean_entries);
        entry_limit_ = list_.affordable_slots(0);
        // With several cutoffs, the expectation is that of the largest. It is not one of tiles.
        if (!list_.is_sized() && !has_overflowed_ && rule.is_uniform() && !lists_.is_tiled())
            list_.size_by_guess(planned.plan.expected_entries, headroom);
    }

    void note_overflow() {
        list_.forget_size();
        has_overflowed_ = true;
        regrowths_++;
    }

    // Frees the hits that a count keeps, and returns whether that freed any memory.
    bool release_kept_hits() {
        bool freed = draft_.release();
        if constexpr (KeepsHits<Search>)
            freed = search_.kept_hits().release() || freed;
        return freed;
    }

    int64_t regrowths() const { return regrowths_; }

    Queued queue_or_wait(Mode mode, const SearchJob &job, double headroom) {
        const bool sized = list_.is_sized();
        assert((sized || mode.is_watched()) && "only a host that watches can size the list");
        const bool counts_first = !sized || list_.placement() == Placement::at_offsets;
        if (counts_first && !count_or_wait(mode, job, headroom))
            return {};
        if (mode.is_watched())
            lists_.size_inner_like_outer();
        if (!counts_first || list_.placement() == Placement::pitched)
            return {list_.placement(), queue_pass(job, target_for(list_.placement()))};
        const ListView &list = list_.view();
        executor_.scan(list.total_counts, list.offsets, list.rows + 1, lists_.scan_scratch());
        if (!has_draft_)
            return {{}, queue_pass(job, target_for(Placement::at_offsets))};
        executor_.run(draft_.copy_to(target_for(Placement::at_offsets), job.view.rule.nearest,
                                     job.view.gate));
        return {};
    }

    // Queues the end of a pass, if there is one, and then the loops that follow it.
    template <class... Later>
    void queue_totals(std::optional<Placement> placement, const Later &...later) {
        State *state = state_.data();
        const ListView &list = list_.view();
        const Gate building = &state->call.gates.building;
        const AddUpRowOfPass add_up{{list.total_counts}, &state->pass.running, entry_limit_};
        const EndPass end{&state->call,
                          &state->pass,
                          &state->outer.totals,
                          list,
                          placement.value_or(Placement::nowhere),
                          entry_limit_};
        executor_.run(
            only_if(placement.has_value(), reduce<Totals>(list.rows, add_up, end, building)),
            later...);
    }

  private:
    // Returns false if the host has seen a fault.
    bool count_or_wait(Mode mode, const SearchJob &job, double headroom) {
        const bool sized = list_.is_sized();
        if (!sized)
            guess_kept_hits(job.view.rule);
        has_draft_ = draft_.serves(list_);
        const RowTarget count = target_for(Placement::nowhere);
        queue_pass(job, has_draft_ ? draft_.instead_of(count, job.view.rule.nearest) : count);
        queue_totals(mode.is_watched() ? Placement::nowhere : Placement::at_offsets,
                     empty_on_fault(list_.view(), &state_.data()->call));
        if (!state_.wait_to_see_open(mode, &Gates::building))
            return false;
        const bool overflowed = mode.is_watched() && sized &&
                                state_.seen().outer.totals.entries > list_.view().capacity;
        if (!sized || overflowed)
            size_by_count(job.view.rule, headroom);
        regrowths_ += overflowed;
        has_overflowed_ = false;
        return true;
    }

    void guess_kept_hits(const Rule &rule) {
        if constexpr (KeepsHits<Search>) {
            const Plan &plan = state_.seen().planned.plan;
            // With several cutoffs, the expectation is that of the largest.
            const double entries = rule.is_uniform() ? plan.expected_entries : 0;
            if (list_.format().layout == NBOR_CSR && rule.nearest == 0)
                search_.kept_hits().reserve_by_guess(
                    plan, {list_.view().rows, entries, list_.format().stores_shifts()});
        }
    }

    // The lists come first: kept hits make way for them, and get a part of what they leave.
    void size_by_count(const Rule &rule, double headroom) {
        const Totals &totals = state_.seen().outer.totals;
        const auto entries = static_cast<double>(totals.entries);
        const double roomy = 2 * (1 + headroom) * entries;
        if (KeepsHits<Search> && (list_.format().is_matrix() ||
                                  (totals.entries > list_.view().capacity &&
                                   roomy > static_cast<double>(list_.affordable_slots(roomy)))))
            has_draft_ = !release_kept_hits() && has_draft_;
        const int64_t share = divide_up(reserved_entries_, larger<int64_t>(list_.view().rows, 1));
        list_.size_by_count(
            {larger(totals.entries, reserved_entries_), larger(totals.longest_row, share)},
            headroom);
        lists_.size_inner_like_outer();
        draft_.provide_for(list_, rule, entries);
        if constexpr (KeepsHits<Search>)
            if (list_.placement() == Placement::at_offsets && rule.nearest == 0 &&
                !lists_.is_tiled())
                search_.kept_hits().reserve(
                    {list_.view().rows, entries, list_.format().stores_shifts()},
                    static_cast<double>(state_.seen().pass.last.kept_bytes), headroom);
    }

    RowTarget target_for(Placement placement) {
        State *state = state_.data();
        return {list_.view(),         placement,    list_.format().stores_shifts(),
                &state->pass.running, entry_limit_, &state->call.reported};
    }

    // Returns whether the pass has finished its rows.
    bool queue_pass(const SearchJob &job, const RowTarget &target) {
        const PassOutcome outcome = lists_.is_tiled()
                                        ? search_.write_tiles(job, {target, lists_.tile_order()})
                                        : search_.write_rows(job, target);
        regrowths_ += outcome.restarts;
        return outcome.finished_rows;
    }

    Executor &executor_;
    Search &search_;
    StateStore<Executor> &state_;
    Lists &lists_;
    ListStore &list_;
    NearestDraft draft_;
    bool has_draft_ = false; // The last count has filled the draft.
    int64_t entry_limit_ = 0;
    int64_t reserved_entries_ = 0;
    int64_t regrowths_ = 0;
    bool has_overflowed_ = false; // The next size then comes from a count, and not from a guess.
};

} // namespace nbor
