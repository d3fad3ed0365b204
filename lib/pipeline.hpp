// The order of the stages, and the storage they need: a Backend for any executor and search.
//
// A call is queued whole, and each stage reads in the State whether it has work. The host looks at
// that State between stages only where looking is free, or when it has yet to size the storage. A
// stage that lacks room records a fault; the host then provides more and queues the call again.
//
// A Search is constructed from the executor and the pool, and has:
//
//   static constexpr bool appends;       whether it offers Placement::appended
//   static constexpr bool uses_cells;
//   configure(options), costs()
//   reserve(store, particles)            what index() needs beyond the IndexStore's own arrays
//   index(store, binning)                fills a dense index
//   search(job, index, plan)             one pass; returns how often it had to start over
//   describe(statistics)
#pragma once

#include <tuple>

#include "lib/backend.hpp"
#include "lib/cell_view.hpp"
#include "lib/stages/call.hpp"
#include "lib/stages/reuse.hpp"
#include "lib/stages/transfer.hpp"
#include "lib/stages/trim.hpp"
#include "lib/surveyor.hpp"
#include "lib/tracked_list.hpp"

namespace nbor {

template <class Executor, class Search>
class Pipeline final : public Backend {
  public:
    explicit Pipeline(const nbor_options &options)
        : executor_(options), pool_(executor_), search_(executor_, pool_), state_(executor_),
          surveyor_(pool_), index_(pool_), cell_view_(pool_), outer_(pool_, Search::appends),
          inner_(pool_, Search::appends), tables_(pool_), image_vectors_(pool_),
          scan_scratch_(pool_), export_scratch_(pool_) {}

    Space &space() override { return executor_; }
    Pool &pool() override { return pool_; }

    void configure(const Settings &settings) override {
        search_.configure(settings.options);
        pool_.set_max_bytes(settings.options.max_bytes);
        settings_ = &settings;
        reusable_ = has_tables_ = prepared_ = false;
        generation_++;
    }

    void release_storage() override {
        pool_.release_all();
        reusable_ = has_tables_ = prepared_ = false;
        generation_++;
    }

    bool update(const Input &input, bool force) override {
        executor_.reset_phases(options().time_gpu_phases != 0);
        force = force || !can_reuse(input);
        for (reusable_ = false; !reusable_; force = true) {
            if (force)
                reserve(input);
            reusable_ = attempt(input, force);
        }
        // The next build starts from what this one needed.
        prepared_ = !state_.seen().rebuilt || surveyor_.suits(state_.seen().plan, input.total);
        return state_.seen().rebuilt != 0;
    }

    bool is_stale(const Input &input) override {
        if (!can_reuse(input))
            return true;
        State *copy = state_.scratch_copy();
        const Scene scene{rule_, input, copy, outer_.snapshot};
        executor_.once(BeginCall{scene, false, true, false});
        executor_.template reduce<Moves>(input.total, MeasureMoves{scene, &copy->outer},
                                         DecideReuse{copy, &copy->outer, input.subdomain, false});
        const State &result = state_.look_at_copy();
        if (result.fault)
            raise(result.fault, input.index_base);
        return result.gates.building != 0;
    }

    void enqueue(const Input &input, bool force) override {
        require(can_reuse(input), "nbor_enqueue needs an earlier nbor_build with the same options, "
                                  "counts, precision, axes and arrays");
        executor_.reset_phases(false);
        unattended_ = true;
        watching_ = false;
        queue(input, force, false);
        for (const TrackedList *tracked : {&outer_, &inner_})
            if (tracked == &outer_ || options().trim)
                executor_.each(rows(input), EmptyOnFault{state_.data(), tracked->list.view()});
    }

    void wait() override {
        if (!unattended_) {
            executor_.wait();
            return;
        }
        if (const Fault &fault = state_.look().fault) {
            // The next nbor_build must not repeat it with the same storage.
            prepared_ = false;
            raise(fault, options().index_base);
        }
    }

    nbor_list list(bool outer) override {
        const State &state = state_.seen();
        const bool inner = trimmed_ && !outer;
        const ListStore &store = inner ? inner_.list : outer_.list;
        const Totals &totals = inner ? state.inner.totals : state.outer.totals;
        const int64_t slots = store.format().layout == NBOR_CSR ? totals.entries : state.slots;
        nbor_list list = store.describe(totals, slots);
        list.image_vectors = list.images ? image_vectors_.data() : nullptr;
        list.memory = executor_.memory();
        list.status = &state_.data()->status;
        list.generation = generation_;
        return list;
    }

    void build_index(const Input &input) override {
        executor_.reset_phases(false);
        reusable_ = false;
        generation_++;
        built_ = input;
        reserve_tables();
        outer_.reserve_snapshot(input, {});
        const Scene scene{rule_, input, state_.data(), outer_.snapshot};
        executor_.once(BeginCall{scene, true, true, false});
        surveyor_.queue_bounds(executor_, scene, plan_request(input));
        if (const Fault &fault = state_.look().fault)
            raise(fault, input.index_base);
    }

    nbor_cells cells() override {
        wait();
        return cell_view_.make(executor_, state_.seen().domain, outer_.snapshot.positions, built_,
                               built_.index_base, options().cell_size);
    }

    void export_list(const nbor_list &list, int32_t index_base,
                     const nbor_export_target &target) override {
        queue_export(executor_, export_scratch_, list, target, index_base);
        executor_.wait();
    }

    void reorder(const nbor_reordering &reordering, int32_t index_base) override {
        queue_reordering(executor_, reordering, index_base);
    }

    void describe_build(nbor_statistics &statistics) override {
        const State &state = state_.seen();
        search_.describe(statistics);
        statistics.candidates = state.candidates;
        statistics.entries = (trimmed_ ? state.inner : state.outer).totals.entries;
        for (int phase = 0; phase < phase_count; phase++)
            statistics.seconds[phase] = executor_.phase_seconds(phase);
        const Grid &grid = state.plan.grid;
        if (!Search::uses_cells || grid.sets == 0)
            return;
        statistics.method = NBOR_CELLS;
        statistics.group_size = state.plan.group_size;
        statistics.sparse_cells = index_.key_bits() > 0;
        for (int axis = 0; axis < 3; axis++) {
            statistics.grid[axis] = static_cast<int64_t>(grid.cells[axis]);
            statistics.cell_size[axis] = grid.width[axis] / grid.ticks_per_length;
        }
    }

    void add_counters(nbor_statistics &statistics) override {
        statistics.builds += state_.seen().builds;
        statistics.reuses += state_.seen().reuses;
        statistics.trims += state_.seen().trims;
        statistics.regrowths += regrowths_;
    }

  private:
    const nbor_options &options() const { return settings_->options; }
    int32_t rows(const Input &input) const {
        return options().ghost_rows ? input.total : input.owned;
    }

    bool can_reuse(const Input &input) const {
        const auto arrays = [](const Input &of) {
            return std::tuple(bool(of.tags), bool(of.bodies), bool(of.exclusions));
        };
        return reusable_ && static_cast<const Shape &>(input) == built_ &&
               arrays(input) == arrays(built_);
    }

    PlanRequest plan_request(const Input &input) const {
        return {search_.costs(),
                options().cell_size,
                options().group_size,
                input.total,
                rows(input),
                input.has_ghosts() ? 2 : 1,
                rule_.pairs == NBOR_HALF,
                rule_.pairs != NBOR_FULL};
    }

    void reserve_tables() {
        if (has_tables_)
            return;
        rule_ = settings_->rule_in(executor_, tables_);
        has_tables_ = true;
    }

    // Everything whose size follows from the counts alone.
    void reserve(const Input &input) {
        if (!(static_cast<const Shape &>(input) == built_))
            generation_++;
        built_ = input;
        trimmed_ = options().trim != 0;
        const int64_t allocations = pool_.allocations();
        reserve_tables();
        outer_.reserve(input, ListFormat::of(*settings_, input, false), rows(input));
        outer_.list.leave_room_for(trimmed_ ? &inner_.list : nullptr);
        if (trimmed_)
            inner_.reserve(input, ListFormat::of(*settings_, input, true), rows(input));
        if (options().outputs & NBOR_IMAGES)
            image_vectors_.reserve(3 * NBOR_IMAGE_COUNT, 3 * NBOR_IMAGE_COUNT);
        scan_scratch_.reserve(executor_.scan_bytes(rows(input) + 1));
        surveyor_.reserve(rule_, input, options().sparse_cells != 0);
        prepared_ = prepared_ && outer_.list.is_sized();
        if (prepared_ && Executor::queues) {
            reserve_index(input);
            if (trimmed_)
                inner_.list.size_like(outer_.list);
        }
        generation_ += pool_.allocations() != allocations;
    }

    void reserve_index(const Input &input) {
        if constexpr (Search::uses_cells) {
            index_.reserve(executor_, input.total, surveyor_.key_bits(),
                           outer_.list.format().stores_shifts());
            search_.reserve(index_, input.total);
        }
    }

    // False if it has to be repeated with more storage.
    bool attempt(const Input &input, bool force) {
        watching_ = !Executor::queues || !prepared_;
        const int64_t allocations = pool_.allocations();
        const bool resizes = watching_ && Executor::queues;
        queue(input, force, true);
        const Fault fault = state_.look().fault;
        generation_ += resizes || pool_.allocations() != allocations;
        if (!fault)
            return true;
        prepared_ = false;
        // The search stopped at a limit that may be out of date.
        const bool fits_after_all =
            fault.kind == FaultKind::too_many_entries &&
            fault.value < static_cast<double>(outer_.list.affordable_slots(0x1p50));
        if (!fault.needs_storage() && !fits_after_all)
            raise(fault, input.index_base);
        if (fault.kind != FaultKind::unprepared) {
            outer_.list.forget_size();
            count_first_ = true;
            regrowths_++;
        }
        return false;
    }

    // While the host is watching, it need not queue what would not run.
    bool may_run(int32_t Gates::*gate) { return !watching_ || state_.look().gates.*gate; }

    void queue(const Input &input, bool force, bool recover) {
        State *state = state_.data();
        const Scene scene{rule_, input, state, outer_.snapshot};
        Scene inner_scene{rule_, input, state, inner_.snapshot};
        inner_scene.rule.skin = options().trim_skin;

        executor_.begin_phase(force ? NBOR_PHASE_INGEST : NBOR_PHASE_CHECK);
        executor_.once(BeginCall{scene, force, recover, trimmed_});
        if (!force) {
            queue_check(scene, &state->outer);
            if (trimmed_ && may_run(&Gates::checking))
                queue_check(inner_scene, &state->inner);
        }
        if (force || may_run(&Gates::building))
            queue_build(scene);
        executor_.begin_phase(NBOR_PHASE_FINISH);
        if (!force)
            queue_refresh(scene, &state->outer, outer_.list);
        if (trimmed_ && may_run(&Gates::trimming))
            queue_trim(inner_scene);
        if (trimmed_ && !force)
            queue_refresh(inner_scene, &state->inner, inner_.list);
        if ((options().outputs & NBOR_IMAGES) && may_run(&Gates::tabulating))
            executor_.each(NBOR_IMAGE_COUNT,
                           TabulateImages{state, {image_vectors_.data(), input.precision}});
        executor_.once(EndCall{state});
        executor_.end_phases();
    }

    void queue_check(const Scene &scene, ListState *list) {
        executor_.template reduce<Moves>(
            scene.input.total, MeasureMoves{scene, list},
            DecideReuse{scene.state, list, scene.input.subdomain, trimmed_});
    }

    void queue_build(const Scene &scene) {
        const Input &input = scene.input;
        executor_.begin_phase(NBOR_PHASE_INGEST);
        surveyor_.queue_plan(executor_, scene, plan_request(input), watching_);
        if (!may_run(&Gates::building))
            return;
        if (watching_)
            provide_for_plan(scene);

        if constexpr (Search::uses_cells) {
            executor_.begin_phase(NBOR_PHASE_INDEX);
            const Binning binning{&scene.state->gates.building, &scene.state->plan.grid,
                                  scene.snapshot.positions, input.owned, index_.view()};
            if (index_.key_bits() > 0)
                index_.fill_sparse(executor_, binning);
            else
                search_.index(index_, binning);
        }
        executor_.begin_phase(NBOR_PHASE_SEARCH);
        queue_search(scene);
        executor_.begin_phase(NBOR_PHASE_FINISH);
        const FinishRow finish{scene, outer_.list.view(), options().sorted != 0};
        if (finish.has_work() && may_run(&Gates::building))
            executor_.each_row(finish.list.rows, finish);
    }

    void provide_for_plan(const Scene &scene) {
        const double expected = state_.seen().plan.expected_entries;
        surveyor_.provide_for(state_.seen().plan, scene.input.total);
        surveyor_.refuse_hopeless(executor_, state_, scene, outer_.list);
        reserve_index(scene.input);
        entry_limit_ = outer_.list.affordable_slots(0);
        // With several cutoffs, the expectation is that of the largest.
        if (!outer_.list.is_sized() && !count_first_ && rule_.kind == CutoffKind::uniform)
            outer_.list.size_by_guess(expected, options().headroom);
    }

    void queue_search(const Scene &scene) {
        ListStore &store = outer_.list;
        const bool sized = store.is_sized();
        const bool counts_first = !sized || store.placement() == Placement::at_offsets;
        if (counts_first) {
            queue_pass(scene, Placement::nowhere);
            queue_totals(scene, sized && !watching_ ? Placement::at_offsets : Placement::nowhere);
            if (!may_run(&Gates::building))
                return;
            const Totals &totals = state_.seen().outer.totals;
            const bool overflowed = watching_ && sized && totals.entries > store.view().capacity;
            if (!sized || overflowed)
                store.size_by_count(totals, options().headroom);
            regrowths_ += overflowed;
            count_first_ = false;
        }
        if (watching_ && trimmed_)
            inner_.list.size_like(store);
        if (counts_first && store.placement() != Placement::pitched) {
            const ListView &list = store.view();
            executor_.scan(list.total_counts, list.offsets, list.rows + 1, scan_scratch_.data());
            queue_pass(scene, Placement::at_offsets);
        } else {
            queue_pass(scene, store.placement());
            queue_totals(scene, store.placement());
        }
    }

    void queue_pass(const Scene &scene, Placement placement) {
        const SearchJob job{scene, outer_.list.view(), placement, entry_limit_};
        regrowths_ += search_.search(job, index_.view(), state_.seen().plan);
    }

    void queue_totals(const Scene &scene, Placement placement) {
        const ListView &list = outer_.list.view();
        executor_.template reduce<Totals>(
            list.rows, AddUpRows{&scene.state->gates.building, list.total_counts},
            CheckRoom{scene.state, list, placement, entry_limit_});
    }

    void queue_refresh(const Scene &scene, ListState *state, const ListStore &store) {
        const ListView &list = store.view();
        if (!scene.snapshot.wraps && !scene.snapshot.current)
            return;
        executor_.template reduce<Rewrapped>(scene.input.total, FollowParticles{scene, state},
                                             DecideRewrite{state});
        executor_.each_row(list.rows, RefreshRow{scene, state, list});
    }

    void queue_trim(const Scene &scene) {
        const ListView &outer = outer_.list.view();
        const ListView &inner = inner_.list.view();
        const bool compact = options().layout == NBOR_CSR;
        executor_.each(scene.input.total, TakeSnapshot{scene});
        executor_.each_row(inner.rows, TrimRow{scene, outer, inner, compact, !compact});
        executor_.template reduce<Totals>(
            inner.rows, AddUpRows{&scene.state->gates.trimming, inner.total_counts},
            EndTrim{scene, inner});
        if (!compact)
            return;
        executor_.scan(inner.total_counts, inner.offsets, inner.rows + 1, scan_scratch_.data());
        executor_.each_row(inner.rows, TrimRow{scene, outer, inner, false, false});
    }

    Executor executor_;
    Pool pool_;
    Search search_;
    StateStore<Executor> state_;
    Surveyor surveyor_;
    IndexStore index_;
    CellView cell_view_;
    TrackedList outer_, inner_;
    Buffer<char> tables_;
    Buffer<double> image_vectors_;
    Buffer<char> scan_scratch_, export_scratch_;

    const Settings *settings_ = nullptr;
    Rule rule_;   // with its tables in this space
    Input built_; // of the last build; its arrays are never read again
    int64_t entry_limit_ = 0;
    int64_t regrowths_ = 0;
    int64_t generation_ = 0;
    bool has_tables_ = false;
    bool trimmed_ = false;
    bool reusable_ = false;    // there is a list, made with the present settings
    bool prepared_ = false;    // index and list have storage that should do for the next build
    bool watching_ = false;    // in this call, the host looks at the State between stages
    bool count_first_ = false; // a guess at the list's size has failed
    bool unattended_ = false;  // since the first enqueue, a graph may change the State at any time
};

} // namespace nbor
