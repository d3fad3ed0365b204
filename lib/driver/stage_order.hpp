// The order of the stages in one attempt at a list:
//
//   open -> check -> ingest -> plan -> index -> search into a sink -> finish -> refresh, trim ->
//   end
//
// All of them are queued, and the gates decide which run. Only a host that watches waits between
// stages, to leave out what would not run and to size the storage.
#pragma once

#include "lib/driver/call_stages.hpp"
#include "lib/driver/workspace.hpp"
#include "lib/ingest/copy_particles.hpp"
#include "lib/lists/image_table.hpp"
#include "lib/lists/order_tiles.hpp"
#include "lib/lists/refresh.hpp"
#include "lib/lists/sort_rows.hpp"
#include "lib/lists/trim.hpp"

namespace nbor {

template <ExecutionSpace Executor, SearchBackend<Executor> Search>
class StageOrder {
  public:
    StageOrder(Workspace<Executor, Search> &work, const Input &input, Mode mode, ImageRows images)
        : work_(work), executor_(work.executor), options_(work.options()), mode_(mode),
          state_(work.state.data()), call_(&state_->call), in_(work.ingested(input, state_)),
          trims_(work.lists.is_trimmed()), tiles_(work.lists.is_tiled()),
          images_(is_update() && !tiles_ ? images : ImageRows::all) {}

    // Unless the host never waits, the last loop posts the state to it.
    void queue_or_wait() {
        if (work_.analyzer.is_active())
            return analyze();
        if (is_update())
            check();
        Passes passes;
        if (!is_update() || wait_to_see_open(&Gates::building))
            passes = build();
        executor_.begin_phase(NBOR_PHASE_FINISH);
        finish(passes);
        executor_.end_phases();
    }

  private:
    using Passes = typename ListPasses<Executor, Search>::Queued;

    bool is_update() const { return mode_.task == Task::update; }
    bool wait_to_see_open(int32_t Gates::*gate) {
        return work_.state.wait_to_see_open(mode_, gate);
    }

    // Sizing moves the lists, so these are asked for at each use.
    ListLinks outer() const {
        return work_.lists.outer().links(&state_->outer, &call_->gates.outer);
    }
    ListLinks inner() const {
        return work_.lists.inner().links(&state_->inner, &call_->gates.inner);
    }

    void check() {
        executor_.begin_phase(NBOR_PHASE_CHECK);
        const auto open = open_systems(in_, mode_, trims_, state_);
        queue_check(executor_, open, in_, outer(), nullptr, trims_, call_);
        if (trims_ && wait_to_see_open(&Gates::checking))
            queue_check(executor_, only_if(false, open), in_, inner(), &state_->outer, true, call_);
    }

    // Returns false if the host has seen a fault, so that there is nothing to search.
    bool prepare_search() {
        executor_.begin_phase(NBOR_PHASE_INGEST);
        ingest_and_plan();
        if (!wait_to_see_open(&Gates::building))
            return false;
        if (mode_.waiting == Waiting::to_size)
            work_.wait_to_provide_for_plan(in_);
        if constexpr (Search::uses_index) {
            executor_.begin_phase(NBOR_PHASE_INDEX);
            index();
            if (!Executor::queues && !wait_to_see_open(&Gates::building))
                return false;
        }
        if (tiles_ && !work_.analyzer.is_active())
            queue_tile_order(executor_, search_job(), Search::uses_index, work_.lists.tile_order());
        executor_.begin_phase(NBOR_PHASE_SEARCH);
        return true;
    }

    Passes build() {
        if (!prepare_search())
            return {};
        const Passes passes = work_.passes.queue_or_wait(mode_, search_job(), options_.headroom);
        if (!tiles_)
            order_rows(passes);
        return passes;
    }

    void analyze() {
        assert(mode_.is_watched() && "the host waits for an analysis");
        Analyzer &analyzer = work_.analyzer;
        if (prepare_search()) {
            analyzer.queue_start(executor_, call_);
            if (wait_to_see_open(&Gates::building))
                work_.search.analyze(search_job(), analyzer.target());
            executor_.begin_phase(NBOR_PHASE_FINISH);
            analyzer.queue_finish(executor_, call_);
        }
        executor_.run(once(KeepCounters{&state_->pass}), once(EndCall{state_}), work_.state.post());
        executor_.end_phases();
    }

    void order_rows(const Passes &passes) {
        RowOrder &order = work_.lists.row_order();
        if (passes.to_add_up != Placement::appended)
            order.queue_by_index(executor_, options_.index_base);
        else if constexpr (Search::appends)
            order.follow_log(executor_, outer().list, state_->pass.running);
    }

    void ingest_and_plan() {
        IngestState *ingest = &state_->ingest;
        PlanState *planned = &state_->planned;
        const Planner &planner = work_.planner;
        const int32_t refits = in_.rule.two_sets || !Search::uses_index ? 0 : options_.refits;
        const Fit fit = mode_.waiting == Waiting::to_size ? Fit::host_provides
                        : mode_.waiting == Waiting::never ? Fit::plan_adapts
                                                          : Fit::host_retries;
        const PlanLimits limits{work_.indexer.capacity(), fit, work_.indexer.needs_all_levels()};
        executor_.run(
            only_if(!is_update(), open_systems(in_, mode_, trims_, state_)),
            copy_particles(executor_, in_, call_, ingest), clear_shared_boxes(in_, call_),
            bound_systems(in_, call_),
            measure_systems(in_, mode_.task != Task::fresh_build, planner.takes_sample(), refits,
                            call_, ingest, planned),
            start_tracking(in_, ingest, outer(), call_), planner.clear_sample(call_, planned),
            planner.take_sample(executor_, in_, call_, ingest, planned),
            planner.make_plan(in_, work_.plan_request(in_.input), limits, call_, ingest, planned));
        work_.reciprocity.queue(executor_, in_, call_);
    }

    void index() {
        Gates open{};
        open.indexing = open.sorting = 1;
        work_.indexer.queue(executor_, work_.search, in_,
                            {call_, &state_->planned.plan, &state_->generations},
                            mode_.is_watched() ? work_.state.seen().call.gates : open,
                            mode_.waiting != Waiting::never);
    }

    SearchJob search_job() const {
        return {{in_.rule, in_.input, in_.snapshot.positions, in_.sources, in_.frames.all,
                 in_.frames.systems, in_.frames.surveys, &state_->planned.plan,
                 &call_->gates.building, work_.lists.rows()},
                {&state_->pass.running.distance_tests, in_.frames.surveys, &call_->reported},
                work_.indexer.view(),
                work_.state.seen().planned};
    }

    void finish(Passes passes) {
        const ListLinks list = outer();
        const int32_t *order = work_.lists.row_order().data();
        const Gate building = &call_->gates.building;
        const FinishRow finish_row{list.list,
                                   {in_.snapshot.positions, in_.sources.positions, in_.frames}};
        const bool finishes_rows = finish_row.has_work() && !passes.finished_rows;
        // The sinks that can append also sort. Nearest neighbors do not pass through them.
        const bool sorts = list.list.sorted && (!Search::appends || in_.rule.nearest > 0);
        // These stages read the rows, so they have to know that all fitted.
        if (sorts || finishes_rows || trims_)
            work_.passes.queue_totals(std::exchange(passes.to_add_up, {}));
        if ((sorts || finishes_rows) && wait_to_see_open(&Gates::building)) {
            if (sorts)
                queue_sort(executor_, list.list,
                           {in_.sources.count, &state_->planned.summary.largest_shift},
                           &call_->reported, building);
            if (finishes_rows)
                executor_.run(
                    each_row(list.list.rows, executor_.own_form(finish_row, order), building));
        }
        if (is_update() && tiles_)
            queue_refresh_of_tiles(executor_, in_, list, work_.lists.tile_order().wraps);
        else if (is_update())
            queue_refresh(executor_, in_, list, order, call_);
        if (trims_ && wait_to_see_open(&Gates::trimming))
            queue_trim(executor_, in_,
                       {options_.trim_skin, options_.layout == NBOR_CSR, order,
                        work_.lists.scan_scratch()},
                       list, inner(), call_);
        if (trims_ && is_update())
            queue_refresh(executor_, in_, inner(), order, call_);
        if ((options_.outputs & NBOR_IMAGES) && wait_to_see_open(&Gates::tabulating))
            queue_images(executor_, image_sources(state_, trims_),
                         {work_.lists.image_vectors(), in_.input.precision}, images_,
                         &call_->gates.tabulating);
        end_call(passes.to_add_up);
    }

    // Adds up the rows of the last pass, if that is still to do, in the launch that ends the call.
    void end_call(std::optional<Placement> to_add_up) {
        const bool stays_failed = mode_.waiting == Waiting::never;
        work_.passes.queue_totals(
            to_add_up, once(EndCall{state_}),
            only_if(stays_failed, empty_on_fault(outer().list, call_)),
            only_if(stays_failed && trims_, empty_on_fault(inner().list, call_)),
            only_if(!stays_failed, work_.state.post()));
    }

    Workspace<Executor, Search> &work_;
    Executor &executor_;
    const nbor_options &options_;
    const Mode mode_;
    State *const state_;
    CallState *const call_;
    const Ingested in_;
    const bool trims_;
    const bool tiles_;
    const ImageRows images_;
};

} // namespace nbor
