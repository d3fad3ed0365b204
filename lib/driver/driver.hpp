// A Backend for any executor and search. It gives each call its mode, and holds the one loop that
// grows the storage and tries again.
#pragma once

#include <tuple>
#include <utility>

#include "lib/driver/backend.hpp"
#include "lib/driver/stage_order.hpp"
#include "lib/gravity/gravity_tree.hpp"
#include "lib/index/cell_view.hpp"
#include "lib/lists/fixed_export.hpp"
#include "lib/lists/pack.hpp"
#include "lib/lists/reorder.hpp"

namespace nbor {

template <ExecutionSpace Executor, SearchBackend<Executor> Search>
class Driver final : public Backend {
  public:
    explicit Driver(const nbor_options &options)
        : work_(options), cell_view_(work_.pool), gravity_(work_.pool),
          export_scratch_(work_.pool) {}

    Space &space() override { return work_.executor; }
    Pool &pool() override { return work_.pool; }

    void configure(const Settings &settings) override {
        work_.configure(settings);
        start_afresh();
    }

    void release_storage() override {
        work_.release_all();
        start_afresh();
    }

    void shrink(bool keeps_list) override {
        const State &state = work_.state.seen();
        std::vector<const void *> needed = blocks_of_input(keeps_list);
        if (keeps_list)
            work_.lists.add_blocks(needed);
        work_.pool.release_all_but(needed);
        work_.invalidate();
        held_ = keeps_list && held_ == Held::list ? Held::list : Held::nothing;
        is_shrunk_ = true;
        if (!keeps_list)
            return;
        work_.lists.shrink(work_.executor, work_.last_input(), state.outer.totals,
                           state.pass.last.slots, work_.options().headroom);
        work_.executor.wait();
    }

    bool update(const Input &input, bool force) override {
        if (work_.sources.is_held())
            start_afresh();
        work_.sources.forget();
        // After a shrink there is storage for keeping the list, but none for a search.
        const bool afresh = !can_reuse(input) || (is_shrunk_ && (force || is_stale(input)));
        held_ = Held::nothing;
        wait_for_list(input, afresh ? Task::fresh_build : force ? Task::rebuild : Task::update);
        held_ = Held::list;
        if (!is_shrunk_)
            work_.keep_size();
        return work_.state.seen().tally.rebuilt != 0;
    }

    bool is_stale(const Input &input) override {
        if (!can_reuse(input))
            return true;
        State *copy = work_.state.scratch_copy();
        const Ingested in = work_.ingested(input, copy);
        queue_check(work_.executor, compare_systems(in, copy), in,
                    work_.lists.outer().links(&copy->outer, &copy->call.gates.outer), nullptr,
                    false, &copy->call);
        const CallState &result = work_.state.wait_and_read_copy().call;
        if (result.fault)
            raise(result.fault, input.index_base);
        return result.gates.building != 0;
    }

    void enqueue(const Input &input, bool force) override {
        require(can_reuse(input), "nbor_enqueue needs an earlier nbor_build with the same options, "
                                  "counts, precision, axes and arrays");
        require(!is_shrunk_, "nbor_enqueue needs an nbor_build after nbor_shrink");
        work_.executor.reset_phases(false);
        // A graph may be captured before its caller gets the list, and cannot be changed later.
        Stages(work_, input, {force ? Task::rebuild : Task::update, Waiting::never},
               images_read_.value_or(ImageRows::all))
            .queue_or_wait();
    }

    void wait_for_queued() override {
        if (work_.sources.is_held()) {
            work_.executor.wait();
        } else if (const Fault &fault = work_.state.wait_and_read().call.fault) {
            // The next nbor_build must not repeat the fault with the same storage.
            work_.forget_size();
            raise(fault, work_.options().index_base);
        }
    }

    nbor_list list(bool outer) override {
        const State &state = work_.state.seen();
        const bool inner = work_.lists.is_trimmed() && !outer;
        const ListStore &store = inner ? work_.lists.inner().store() : work_.lists.outer().store();
        const Totals &totals = inner ? state.inner.totals : state.outer.totals;
        nbor_list list = store.describe(
            totals, store.format().layout == NBOR_CSR ? totals.entries : state.pass.last.slots);
        list.image_vectors = list.images ? work_.lists.image_vectors() : nullptr;
        list.row_order = work_.lists.row_order().data();
        list.memory = work_.executor.memory();
        list.status = &work_.state.data()->call.status;
        list.generation = work_.generation();
        return list;
    }

    nbor_tiles tiles() override {
        return describe_tiles(list(true), work_.lists.outer().store().view().masks,
                              work_.lists.tile_order());
    }

    void note_reader(bool reads_all_images) override {
        const bool is_first = images_read_ != ImageRows::all;
        if (is_first)
            images_read_ = reads_all_images ? ImageRows::all : ImageRows::in_reach;
        const ListStore &store = work_.lists.outer().store();
        if (!is_first || !reads_all_images || !store.view().images ||
            !work_.state.seen().lacks_images)
            return;
        queue_images(work_.executor, image_sources(work_.state.data(), false),
                     {work_.lists.image_vectors(), store.format().precision}, ImageRows::all,
                     nullptr);
        work_.executor.wait();
    }

    void build_index(const Input &input) override {
        Executor &executor = work_.executor;
        executor.reset_phases(false);
        start_afresh();
        work_.sources.forget();
        work_.reserve_for_ingest(input, true);
        State *state = work_.state.data();
        Ingested in = work_.ingested(input, state);
        work_.sources.receive(executor, in);
        executor.run(open_systems(in, {Task::fresh_build, Waiting::at_end}, false, state),
                     copy_particles(executor, in, &state->call, &state->ingest),
                     clear_shared_boxes(in, &state->call), bound_systems(in, &state->call));
        if (const Fault &fault = work_.state.wait_and_read().call.fault)
            raise(fault, input.index_base);
        // Otherwise r, and with it the limits, also depend on the points to come.
        if (!in.rule.uses_radii() && !input.is_batch())
            source_domain();
        work_.sources.hold();
    }

    void search(Input points) override {
        assert(work_.sources.is_held() && "a search needs the particles that build_index takes");
        require(work_.options().pairs == NBOR_FULL && !work_.options().trim,
                "nbor_search needs options.pairs NBOR_FULL and no trim");
        require(work_.options().layout != NBOR_TILES,
                "nbor_search cannot give NBOR_TILES; use another options.layout");
        work_.sources.admit(points, work_.settings().rule, work_.options());
        work_.forget_size();
        wait_for_list(points, held_ == Held::index ? Task::rebuild : Task::fresh_build);
        held_ = Held::index;
    }

    int64_t analyze(Input input, const AnalysisRequest &request, Space &copier) override {
        SourceStore &sources = work_.sources;
        if (request.two_sets)
            sources.admit(input, work_.settings().rule, work_.options());
        else
            sources.forget();
        const bool has_index = request.two_sets && held_ == Held::index;
        start_afresh();
        const auto active =
            work_.analyzer.activate(work_.executor, copier, request, work_.settings(), input,
                                    request.two_sets ? sources.view().count : input.total);
        wait_for_list(input, has_index ? Task::rebuild : Task::fresh_build);
        held_ = request.two_sets ? Held::index : Held::nothing;
        return work_.analyzer.wait_and_deliver(work_.executor, copier, request);
    }

    nbor_cells cells() override {
        const SourceStore &sources = work_.sources;
        const Input &last = work_.last_input();
        const bool taken = sources.is_held();
        const Shape &shape = taken ? sources.shape() : last;
        require(!shape.is_batch(), "nbor_get_cells shows one system, not a batch");
        return cell_view_.make_and_wait(
            work_.executor, taken ? source_domain() : work_.state.seen().ingest.frame.domain,
            taken ? sources.view().positions : work_.lists.outer().snapshot().positions, shape,
            taken ? sources.view().index_base : last.index_base, work_.options().cell_size);
    }

    nbor_tree build_tree(const Input &input, const nbor_tree_request &request) override {
        return gravity_.build_and_wait(work_.executor, input, request);
    }

    void pack(const nbor_tiles &tiles, int32_t index_base, const nbor_packing &packing,
              bool adds_back) override {
        queue_packing(work_.executor, tiles, index_base, packing, adds_back);
    }

    void pack_positions(const nbor_tiles &tiles, const Input &input, int32_t precision,
                        void *packed) override {
        work_.executor.run(each(tiles.places, PackPosition{tiles, input, {packed, precision}}));
    }

    void export_list(const nbor_list &list, int32_t index_base,
                     const nbor_export_target &target) override {
        [[maybe_unused]] const auto stoppable = work_.executor.allow_stops(work_.options());
        queue_export(work_.executor, export_scratch_, {list, target, nullptr, index_base},
                     UnusedRowIndex::fill);
        work_.executor.wait();
    }

    void enqueue_export(int32_t index_base, const nbor_export_target &target) override {
        [[maybe_unused]] const auto stoppable = work_.executor.allow_stops(work_.options());
        State *state = work_.state.data();
        const bool is_trimmed = work_.lists.is_trimmed();
        queue_fixed_export(
            work_.executor, export_scratch_, {list(false), target, nullptr, index_base},
            {target.entries, target.capacity,
             is_trimmed ? &state->inner.totals : &state->outer.totals, is_trimmed, &state->call});
    }

    void reorder(const nbor_reordering &reordering, int32_t index_base) override {
        queue_reordering(work_.executor, reordering, index_base);
    }

    void describe_build(nbor_statistics &statistics) override {
        const State &state = work_.state.seen();
        const Plan &plan = state.planned.plan;
        work_.search.describe(statistics);
        statistics.candidates = state.pass.last.distance_tests;
        statistics.entries = (work_.lists.is_trimmed() ? state.inner : state.outer).totals.entries;
        for (int phase = 0; phase < phase_count; phase++)
            statistics.seconds[phase] = work_.executor.phase_seconds(phase);
        if (Search::uses_index && plan.method != 0)
            work_.indexer.describe(plan, state.ingest.frame.grid, state.generations, statistics);
    }

    void add_counters(nbor_statistics &statistics) override {
        const Tally &tally = work_.state.seen().tally;
        statistics.builds += tally.builds;
        statistics.reuses += tally.reuses;
        statistics.trims += tally.trims;
        statistics.regrowths += work_.passes.regrowths();
        statistics.index_builds += Search::uses_index ? tally.index_builds : 0;
        statistics.refits += Search::uses_index ? tally.refits : 0;
    }

  private:
    using Stages = StageOrder<Executor, Search>;

    // Says what earlier calls with the present settings have left for the next one.
    enum class Held {
        nothing,
        index, // The index holds the particles that build_index took.
        list,  // The list comes with its frames and its index.
    };

    void start_afresh() {
        held_ = Held::nothing;
        work_.invalidate();
    }

    bool can_reuse(const Input &input) const {
        const auto arrays = [](const Input &of) {
            return std::tuple(bool(of.tags), bool(of.bodies), bool(of.exclusions));
        };
        const Input &last = work_.last_input();
        return held_ == Held::list && static_cast<const Shape &>(input) == last &&
               arrays(input) == arrays(last);
    }

    // A stage that lacks room records a fault. The host then provides more, and builds again.
    void wait_for_list(const Input &input, Task task) {
        work_.executor.reset_phases(work_.options().time_gpu_phases != 0);
        for (bool has_made_way = false;; task = task == Task::update ? Task::rebuild : task) {
            try {
                const Fault fault = wait_for_attempt(input, task);
                if (!fault)
                    return;
                if (!work_.make_room_after(fault))
                    raise(fault, input.index_base);
            } catch (const OverBudget &) {
                // A build is repeated by its caller from an empty pool, but a search needs its
                // index.
                if (!work_.sources.is_held() || std::exchange(has_made_way, true) ||
                    !work_.passes.release_kept_hits())
                    throw;
            } catch (const Interrupted &) {
                // Any stage may have been left half done, so nothing that they wrote is kept.
                if (work_.sources.is_held())
                    shrink(false);
                else
                    release_storage();
                throw;
            }
        }
    }

    Fault wait_for_attempt(const Input &input, Task task) {
        [[maybe_unused]] const auto stoppable = work_.executor.allow_stops(work_.options());
        if (task != Task::update && std::exchange(is_shrunk_, false))
            work_.lists.outer().store().forget_size();
        if (task != Task::update)
            work_.reserve(input);
        work_.watch_for_moves([&] {
            Stages(work_, input, {task, work_.waiting()},
                   images_read_.value_or(ImageRows::in_reach))
                .queue_or_wait();
        });
        return work_.state.wait_for_posted().call.fault;
    }

    // Returns an address in each block that holds what was taken from the caller: the rule's
    // tables, the frames, and the particles of build_index.
    std::vector<const void *> blocks_of_input(bool keeps_list) {
        const SourceStore &sources = work_.sources;
        assert((keeps_list || sources.is_held()) && "without either, all storage can be released");
        Input input = keeps_list ? work_.last_input() : Input{};
        if (!keeps_list)
            static_cast<Shape &>(input) = sources.shape();
        // New options have no tables yet.
        work_.reserve_for_ingest(input, sources.is_held());
        const Ingested in = work_.ingested(input, work_.state.data());
        return {in.rule.type_cutoffs, in.frames.all, in.frames.systems, in.frames.surveys,
                sources.is_held() ? sources.view().positions : nullptr};
    }

    // Returns the domain of the one system that build_index took.
    Domain source_domain() const {
        const IngestState &ingest = work_.state.seen().ingest;
        const Survey &survey = ingest.frame.survey;
        Domain domain{};
        const double radius = ingest.source_radii.or_one().largest;
        if (const Fault fault =
                measure_frame(work_.settings().rule, ingest.frame, survey.source_box,
                              survey.sources.count(), radius, false, domain))
            raise(fault, work_.options().index_base);
        return domain;
    }

    Workspace<Executor, Search> work_;
    CellView cell_view_;
    GravityTree gravity_;
    Buffer<char> export_scratch_;
    Held held_ = Held::nothing;
    bool is_shrunk_ = false;               // Nothing has been built since the last shrink.
    std::optional<ImageRows> images_read_; // This is not known until a caller gets the list.
};

} // namespace nbor
