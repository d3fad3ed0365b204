// Queues the passes of a search, and sizes the list between them.
#pragma once

#include "lib/driver/state_store.hpp"
#include "lib/index/indexer.hpp"
#include "lib/lists/finish.hpp"
#include "lib/lists/list_store.hpp"

namespace nbor {

template <class Executor, class Search>
class ListWriter {
  public:
    ListWriter(Executor &executor, Search &search, StateStore<Executor> &state, ListStore &list)
        : executor_(executor), search_(search), state_(state), list_(list) {}

    // Once the host has seen the plan.
    void provide_for(const Rule &rule, double expected_entries, double headroom) {
        entry_limit_ = list_.affordable_slots(0);
        // With several cutoffs, the expectation is that of the largest.
        if (!list_.is_sized() && !count_first_ && rule.kind == CutoffKind::uniform)
            list_.size_by_guess(expected_entries, headroom);
    }

    void note_overflow() {
        list_.forget_size();
        count_first_ = true;
        regrowths_++;
    }

    // Returns whether that freed any memory.
    bool release_kept_hits() {
        if constexpr (keeps_hits)
            return search_.kept_hits().release();
        else
            return false;
    }

    int64_t regrowths() const { return regrowths_; }

    // `inner` is sized like the list, or null.
    void queue(const Scene &scene, const SearchIndex &index, ListStore *inner, double headroom,
               ScratchSpan scan_scratch) {
        const bool watching = state_.is_watched();
        const bool sized = list_.is_sized();
        const bool counts_first = !sized || list_.placement() == Placement::at_offsets;
        if (counts_first) {
            if (!sized)
                guess_kept_hits(scene.rule);
            queue_pass(scene, index, Placement::nowhere);
            queue_totals(scene, sized && !watching ? Placement::at_offsets : Placement::nowhere);
            if (!state_.may_run(&Gates::building))
                return;
            const Totals &totals = state_.seen().outer.totals;
            const bool overflowed = watching && sized && totals.entries > list_.view().capacity;
            if (!sized || overflowed)
                size_by_count(scene.rule, inner, headroom);
            regrowths_ += overflowed;
            count_first_ = false;
        }
        if (watching && inner)
            inner->size_like(list_);
        if (counts_first && list_.placement() != Placement::pitched) {
            const ListView &list = list_.view();
            executor_.scan(list.total_counts, list.offsets, list.rows + 1, scan_scratch);
            queue_pass(scene, index, Placement::at_offsets);
        } else {
            queue_pass(scene, index, list_.placement());
            queue_totals(scene, list_.placement());
        }
    }

  private:
    static constexpr bool keeps_hits = requires(Search & search) { search.kept_hits(); };

    void guess_kept_hits(const Rule &rule) {
        if constexpr (keeps_hits) {
            const Plan &plan = state_.seen().plan;
            const int64_t rows = list_.view().rows;
            // With several cutoffs, the expectation is that of the largest.
            const double entries = rule.kind == CutoffKind::uniform ? plan.expected_entries : 0;
            if (list_.format().layout == NBOR_CSR && rule.nearest == 0)
                search_.kept_hits().reserve_by_guess(
                    plan, {rows, entries, list_.format().stores_shifts()});
        }
    }

    // The lists come first: kept hits make way for them, and get a part of what they leave.
    void size_by_count(const Rule &rule, ListStore *inner, double headroom) {
        const State &state = state_.seen();
        const auto entries = static_cast<double>(state.outer.totals.entries);
        const double roomy = 2 * (1 + headroom) * entries;
        if (keeps_hits && (list_.format().is_matrix() ||
                           (state.outer.totals.entries > list_.view().capacity &&
                            roomy > static_cast<double>(list_.affordable_slots(roomy)))))
            release_kept_hits();
        list_.size_by_count(state.outer.totals, headroom);
        if (inner)
            inner->size_like(list_);
        if constexpr (keeps_hits)
            if (list_.placement() == Placement::at_offsets && rule.nearest == 0)
                search_.kept_hits().reserve(
                    {list_.view().rows, entries, list_.format().stores_shifts()},
                    static_cast<double>(state.kept_bytes), headroom);
    }

    void queue_pass(const Scene &scene, const SearchIndex &index, Placement placement) {
        const SearchJob job{scene, list_.view(), placement, entry_limit_,
                            list_.format().stores_shifts()};
        regrowths_ += search_.search(job, index, state_.seen().plan);
    }

    void queue_totals(const Scene &scene, Placement placement) {
        const ListView &list = list_.view();
        executor_.template reduce<Totals>(
            list.rows,
            AddUpRows{scene.state, &scene.state->gates.building, list.total_counts, entry_limit_},
            CheckRoom{scene.state, list, placement, entry_limit_});
    }

    Executor &executor_;
    Search &search_;
    StateStore<Executor> &state_;
    ListStore &list_;
    int64_t entry_limit_ = 0;
    int64_t regrowths_ = 0;
    bool count_first_ = false; // a guess at the list's size has failed
};

} // namespace nbor
