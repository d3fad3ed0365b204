// The order of the stages, and the storage they need: a Backend for any executor and search.
//
// A call is queued whole, and each stage reads in the State whether it has work. The host looks at
// that State between stages only where looking is free, or when it has yet to size the storage. A
// stage that lacks room records a fault; the host then provides more and queues the call again.
//
// A Search is constructed from the executor and the pool, and has:
//
//   static constexpr bool appends;       whether it offers Placement::appended
//   static constexpr bool uses_index;
//   configure(options), costs()
//   reserve(store, particles)            what index() needs beyond the CellStore's own arrays
//   reserve_nearest(k, rows)             its scratch for lib/search/nearest.hpp
//   index(store, binning)                fills a dense index
//   search(job, index, plan)             one pass; returns how often it had to start over
//   kept_hits()                          optional: storage for what a count finds, as in HitStore
//   has_finished_rows()                  whether the last pass did the work of FinishRow too
//   describe(statistics)
#pragma once

#include <tuple>
#include <utility>

#include "lib/driver/backend.hpp"
#include "lib/driver/list_passes.hpp"
#include "lib/gravity/gravity_tree.hpp"
#include "lib/index/cell_view.hpp"
#include "lib/ingest/frame_store.hpp"
#include "lib/ingest/open_systems.hpp"
#include "lib/ingest/source_store.hpp"
#include "lib/lists/export.hpp"
#include "lib/lists/reuse.hpp"
#include "lib/lists/tracked_list.hpp"
#include "lib/lists/trim.hpp"
#include "lib/plan/planner.hpp"

namespace nbor {

template <class Executor, class Search>
class Driver final : public Backend {
  public:
    explicit Driver(const nbor_options &options)
        : executor_(options), pool_(executor_), search_(executor_, pool_), state_(executor_),
          frames_(pool_), sources_(pool_), planner_(pool_), indexer_(pool_), cell_view_(pool_),
          gravity_(pool_), outer_(pool_, Search::appends), inner_(pool_, Search::appends),
          writer_(executor_, search_, state_, outer_.list), tables_(pool_), image_vectors_(pool_),
          scan_scratch_(pool_), export_scratch_(pool_) {}

    Space &space() override { return executor_; }
    Pool &pool() override { return pool_; }

    void configure(const Settings &settings) override {
        search_.configure(settings.options);
        pool_.set_max_bytes(settings.options.max_bytes);
        settings_ = &settings;
        has_tables_ = false;
        start_afresh();
    }

    void release_storage() override {
        pool_.release_all();
        sources_.forget();
        has_tables_ = false;
        start_afresh();
    }

    bool update(const Input &input, bool force) override {
        executor_.reset_phases(options().time_gpu_phases != 0);
        if (sources_.is_held())
            start_afresh();
        sources_.forget();
        keeps_index_ = can_reuse(input);
        force = force || !keeps_index_;
        for (reusable_ = false; !reusable_; force = true) {
            if (force)
                reserve(input);
            reusable_ = attempt(input, force);
        }
        // The next build starts from what this one needed.
        prepared_ = !state_.seen().rebuilt ||
                    indexer_.suits(state_.seen(), input.total, options().sparse_cells != 0);
        return state_.seen().rebuilt != 0;
    }

    bool is_stale(const Input &input) override {
        if (!can_reuse(input))
            return true;
        Scene scene = scene_of(input, false);
        scene.state = state_.scratch_copy();
        scene.frames = frames_.frames(input, scene.state);
        executor_.template reduce<SystemChanges>(input.frame_count(), PeekAtSystem{scene},
                                                 BeginCall{scene.state, false, true, false});
        queue_check(executor_, scene, false);
        const State &result = state_.look_at_copy();
        if (result.fault)
            raise(result.fault, input.index_base);
        return result.gates.building != 0;
    }

    void enqueue(const Input &input, bool force) override {
        require(can_reuse(input), "nbor_enqueue needs an earlier nbor_build with the same options, "
                                  "counts, precision, axes and arrays");
        executor_.reset_phases(false);
        unattended_ = keeps_index_ = true;
        state_.watch(false);
        queue(input, force, false);
        for (const TrackedList *tracked : {&outer_, &inner_})
            if (tracked == &outer_ || options().trim)
                executor_.each(rows(input), EmptyOnFault{state_.data(), tracked->list.view()});
    }

    void wait() override {
        if (!unattended_ || sources_.is_held()) {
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
        start_afresh();
        sources_.forget();
        reserve_tables();
        frames_.reserve(input);
        Scene scene = scene_of(input, false);
        sources_.receive(executor_, scene);
        queue_opening(scene, true, true, false);
        Planner::queue_bounds(executor_, scene);
        if (const Fault &fault = state_.look().fault)
            raise(fault, input.index_base);
        // Otherwise r, and with it the limits, also depend on the points to come.
        if (!rule_.uses_radii() && input.systems == 0)
            source_domain();
        sources_.hold();
    }

    void search(Input points) override {
        sources_.admit(points, settings_->rule, options());
        executor_.reset_phases(options().time_gpu_phases != 0);
        for (bool done = false, has_made_way = false; !done;) {
            prepared_ = false;
            try {
                reserve(points);
                done = attempt(points, true);
            } catch (const OverBudget &) {
                // A build would release all storage and start again, but a search needs its index.
                if (std::exchange(has_made_way, true) || !writer_.release_kept_hits())
                    throw;
            }
        }
        keeps_index_ = true;
    }

    nbor_cells cells() override {
        wait();
        const bool taken = sources_.is_held();
        const Shape &shape = taken ? sources_.shape() : built_;
        require(shape.systems == 0, "nbor_get_cells shows one system, not a batch");
        return cell_view_.make(executor_, taken ? source_domain() : state_.seen().frame.domain,
                               taken ? sources_.view().positions : outer_.snapshot.positions, shape,
                               taken ? sources_.view().index_base : built_.index_base,
                               options().cell_size);
    }

    nbor_tree build_tree(const Input &input, const nbor_tree_request &request) override {
        return gravity_.build(executor_, input, request);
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
        if (Search::uses_index && state.plan.method != 0)
            indexer_.describe(state, statistics);
    }

    void add_counters(nbor_statistics &statistics) override {
        const State &state = state_.seen();
        statistics.builds += state.builds;
        statistics.reuses += state.reuses;
        statistics.trims += state.trims;
        statistics.regrowths += writer_.regrowths();
        statistics.index_builds += Search::uses_index ? state.index_builds : 0;
        statistics.refits += Search::uses_index ? state.refits : 0;
    }

  private:
    const nbor_options &options() const { return settings_->options; }
    int32_t rows(const Input &input) const {
        return options().ghost_rows ? input.total : input.owned;
    }

    void start_afresh() {
        reusable_ = prepared_ = keeps_index_ = false;
        generation_++;
    }

    bool can_reuse(const Input &input) const {
        const auto arrays = [](const Input &of) {
            return std::tuple(bool(of.tags), bool(of.bodies), bool(of.exclusions));
        };
        return reusable_ && static_cast<const Shape &>(input) == built_ &&
               arrays(input) == arrays(built_);
    }

    Scene scene_of(const Input &input, bool inner) {
        State *state = state_.data();
        const Snapshot &snapshot = (inner ? inner_ : outer_).snapshot;
        int32_t *systems = frames_.systems(input);
        const PointSet own{input, snapshot.positions, systems, input.total, false};
        Scene scene{rule_,
                    input,
                    sources_.is_held() ? sources_.view() : own,
                    state,
                    frames_.frames(input, state),
                    systems,
                    snapshot,
                    inner};
        scene.rule.skin = inner ? options().trim_skin : rule_.skin;
        scene.rule.self_pairs = rule_.self_pairs && !scene.sources.two_sets;
        return scene;
    }

    // Of one system, as nbor_build_index took it.
    Domain source_domain() const {
        Frame frame = state_.seen().frame;
        const double radius = state_.seen().source_radii.or_one().largest;
        if (const Fault fault =
                measure_frame(settings_->rule, frame.source_box, radius, false, frame))
            raise(fault, options().index_base);
        return frame.domain;
    }

    IndexShape index_shape(const Input &input) const {
        const bool two_sets = sources_.is_held();
        return {two_sets ? sources_.view().count : input.total,
                two_sets ? input.total : -1,
                input.has_ghosts() ? 2 : input.frame_count(),
                options().leaf_size ? options().leaf_size : search_.costs().leaf_size,
                rule_.kind != CutoffKind::uniform,
                outer_.list.format().stores_shifts(),
                rule_.nearest > 0};
    }

    PlanRequest plan_request(const Input &input) const {
        const IndexShape shape = index_shape(input);
        const bool tunes_cells = options().cell_size > 0 || options().sparse_cells;
        return {search_.costs(),
                options().method == 0 && tunes_cells ? NBOR_CELLS : options().method,
                options().cell_size,
                options().group_size,
                shape.sources,
                rows(input),
                input.has_ghosts() ? 2 : 1,
                shape.root_bits(),
                rule_.pairs == NBOR_HALF,
                rule_.pairs != NBOR_FULL,
                sources_.is_held()};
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
        frames_.reserve(input);
        outer_.reserve(input, ListFormat::of(*settings_, input, false), rows(input));
        outer_.list.leave_room_for(trimmed_ ? &inner_.list : nullptr);
        if (trimmed_)
            inner_.reserve(input, ListFormat::of(*settings_, input, true), rows(input));
        if (options().outputs & NBOR_IMAGES)
            image_vectors_.reserve(3 * NBOR_IMAGE_COUNT, 3 * NBOR_IMAGE_COUNT);
        scan_scratch_.reserve(executor_.scan_bytes(rows(input) + 1));
        planner_.reserve(rule_, input, index_shape(input).sources);
        prepared_ = prepared_ && outer_.list.is_sized();
        if (prepared_ && Executor::queues) {
            reserve_index(input);
            if (trimmed_)
                inner_.list.size_like(outer_.list);
        }
        generation_ += pool_.allocations() != allocations;
    }

    void reserve_index(const Input &input) {
        if constexpr (Search::uses_index) {
            indexer_.reserve(executor_, search_, index_shape(input));
            if (rule_.nearest > 0)
                search_.reserve_nearest(rule_.nearest, rows(input));
        }
    }

    // False if it has to be repeated with more storage.
    bool attempt(const Input &input, bool force) {
        const bool resizes = Executor::queues && !prepared_;
        // Seeing that a build is a refit spares it the sort.
        state_.watch(!Executor::queues || resizes || options().refits > 0);
        const int64_t allocations = pool_.allocations();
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
        if (fault.kind == FaultKind::tree_overflow)
            indexer_.make_room_for(state_.seen().generations);
        else if (fault.kind != FaultKind::unprepared)
            writer_.note_overflow();
        return false;
    }

    void queue_opening(const Scene &scene, bool force, bool recover, bool trims) {
        executor_.template reduce<SystemChanges>(
            scene.input.frame_count(), OpenSystem{scene, force, !force || keeps_index_, trims},
            BeginCall{scene.state, force, recover, trims});
    }

    void queue(const Input &input, bool force, bool recover) {
        const Scene scene = scene_of(input, false);
        executor_.begin_phase(force ? NBOR_PHASE_INGEST : NBOR_PHASE_CHECK);
        queue_opening(scene, force, recover, trimmed_);
        if (!force) {
            queue_check(executor_, scene, trimmed_);
            if (trimmed_ && state_.may_run(&Gates::checking))
                queue_check(executor_, scene_of(input, true), true);
        }
        if (force || state_.may_run(&Gates::building))
            queue_build(scene, !recover);
        executor_.begin_phase(NBOR_PHASE_FINISH);
        if (!force)
            queue_refresh(executor_, scene, outer_.list.view());
        if (trimmed_ && state_.may_run(&Gates::trimming))
            queue_trim(executor_, scene_of(input, true), outer_.list.view(), inner_.list.view(),
                       options().layout == NBOR_CSR, {scan_scratch_.data(), scan_scratch_.bytes()});
        if (trimmed_ && !force)
            queue_refresh(executor_, scene_of(input, true), inner_.list.view());
        if ((options().outputs & NBOR_IMAGES) && state_.may_run(&Gates::tabulating))
            executor_.each(NBOR_IMAGE_COUNT,
                           TabulateImages{scene.state, {image_vectors_.data(), input.precision}});
        executor_.once(EndCall{scene.state});
        executor_.end_phases();
    }

    void queue_build(const Scene &scene, bool pinned) {
        const bool watching = state_.is_watched();
        executor_.begin_phase(NBOR_PHASE_INGEST);
        planner_.queue_plan(executor_, scene, plan_request(scene.input),
                            {indexer_.capacity(), watching && !holds_capacity(), pinned,
                             keeps_index_, indexer_.needs_all_levels(),
                             scene.sources.two_sets || !Search::uses_index ? 0 : options().refits});
        if (!state_.may_run(&Gates::building))
            return;
        if (watching && !holds_capacity())
            provide_for_plan(scene);

        if constexpr (Search::uses_index) {
            executor_.begin_phase(NBOR_PHASE_INDEX);
            indexer_.queue(executor_, search_, scene,
                           watching ? state_.seen().gates : Gates{1, 1, 1, 1, 1, 1}, pinned);
            if (!Executor::queues && !state_.may_run(&Gates::building))
                return;
        }
        executor_.begin_phase(NBOR_PHASE_SEARCH);
        writer_.queue(scene, indexer_.view(), trimmed_ ? &inner_.list : nullptr, options().headroom,
                      {scan_scratch_.data(), scan_scratch_.bytes()});
        executor_.begin_phase(NBOR_PHASE_FINISH);
        const FinishRow finish{scene, outer_.list.view(), options().sorted != 0};
        if (finish.has_work() && !search_.has_finished_rows() && state_.may_run(&Gates::building))
            executor_.each_row(finish.list.rows, finish);
    }

    // A captured graph may rely on it, so it changes only after a fault.
    bool holds_capacity() const { return Executor::queues && prepared_; }

    void provide_for_plan(const Scene &scene) {
        const State &state = state_.seen();
        const double expected = state.plan.expected_entries;
        indexer_.provide_for(state, scene.sources.count, options().sparse_cells != 0,
                             Executor::queues && !scene.sources.two_sets);
        planner_.refuse_hopeless(executor_, state_, scene, outer_.list);
        reserve_index(scene.input);
        writer_.provide_for(rule_, expected, options().headroom);
    }

    Executor executor_;
    Pool pool_;
    Search search_;
    StateStore<Executor> state_;
    FrameStore frames_;
    SourceStore sources_;
    Planner planner_;
    Indexer indexer_;
    CellView cell_view_;
    GravityTree gravity_;
    TrackedList outer_, inner_;
    ListWriter<Executor, Search> writer_;
    Buffer<char> tables_;
    Buffer<double> image_vectors_;
    Buffer<char> scan_scratch_, export_scratch_;

    const Settings *settings_ = nullptr;
    Rule rule_;   // with its tables in this space
    Input built_; // of the last build; its arrays are never read again
    int64_t generation_ = 0;
    bool has_tables_ = false;
    bool trimmed_ = false;
    bool reusable_ = false;    // there is a list, made with the present settings
    bool keeps_index_ = false; // the frames and the index are of these counts and settings
    bool prepared_ = false;    // index and list have storage that should do for the next build
    bool unattended_ = false;  // since the first enqueue, a graph may change the State at any time
};

} // namespace nbor
