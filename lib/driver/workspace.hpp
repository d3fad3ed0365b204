// The storage of a context's lists and index, and how it is sized: by the counts, then by the plan,
// and anew after a fault.
#pragma once

#include "lib/analysis/analyzer.hpp"
#include "lib/driver/early_refusal.hpp"
#include "lib/driver/list_passes.hpp"
#include "lib/index/indexer.hpp"
#include "lib/ingest/frame_store.hpp"
#include "lib/ingest/reciprocity.hpp"
#include "lib/ingest/source_store.hpp"
#include "lib/plan/planner.hpp"

namespace nbor {

template <ExecutionSpace Executor, SearchBackend<Executor> Search>
class Workspace {
  public:
    explicit Workspace(const nbor_options &options)
        : executor(options), pool(executor), search(executor, pool), state(executor), frames(pool),
          sources(pool), reciprocity(pool), planner(pool), indexer(pool),
          lists(pool, Search::appends), passes(executor, pool, search, state, lists),
          analyzer(pool), tables_(pool) {}

    void configure(const Settings &settings) {
        search.configure(settings.options);
        passes.configure(settings.options);
        pool.set_max_bytes(settings.options.max_bytes);
        settings_ = &settings;
        passed_entries_ = 0;
        rule_.reset();
    }

    void release_all() {
        pool.release_all();
        sources.forget();
        rule_.reset();
    }

    const Settings &settings() const {
        assert(settings_ && "a backend must be configured before it is used");
        return *settings_;
    }
    const nbor_options &options() const { return settings().options; }

    // The generation changes whenever a captured graph or a pointer into a list may no longer
    // serve.
    int64_t generation() const { return generation_; }
    void invalidate() {
        is_sized_ = false;
        generation_++;
    }

    // The caller's arrays may be gone, so only the counts and which arrays there were may be read.
    const Input &last_input() const { return last_input_; }

    // Returns when the host has to wait in the next call that may wait.
    Waiting waiting() const {
        if (!Executor::queues || !is_sized_)
            return Waiting::to_size;
        return options().refits > 0 ? Waiting::between_stages : Waiting::at_end;
    }

    Ingested ingested(const Input &input, State *in_state) const {
        assert(rule_ && "the storage must be reserved before a call is queued");
        Ingested in{
            *rule_, input,      lists.outer().snapshot(), frames.view(input, &in_state->ingest),
            {},     input.types};
        in.input.types = in.rule.uses_types() ? input.types : Column{};
        in.rule.pairs = pairs();
        in.rule.two_sets = sources.is_held();
        in.rule.self_pairs = in.rule.self_pairs && !in.rule.two_sets;
        in.sources = in.rule.two_sets ? sources.view() : in.own();
        return in;
    }

    // `is_searched` says that the systems are those of build_index.
    void reserve_for_ingest(const Input &input, bool is_searched) {
        if (!rule_)
            rule_ = settings().rule_in(executor, tables_);
        frames.reserve(*rule_, input, is_searched);
    }

    // Reserves everything whose size follows from the counts alone.
    void reserve(const Input &input) {
        if (!(static_cast<const Shape &>(input) == last_input_))
            generation_++;
        last_input_ = input;
        const int64_t allocations = pool.allocations();
        reserve_for_ingest(input, sources.is_held());
        lists.reserve(executor, settings(), input, search.costs().lanes);
        reciprocity.reserve(*rule_, input);
        const IndexShape shape = index_shape(input);
        planner.reserve(*rule_, input, shape.sources, shape.with_bodies);
        is_sized_ = is_sized_ && lists.outer().store().is_sized();
        if (is_sized_ && Executor::queues) {
            reserve_index(input);
            lists.size_inner_like_outer();
        }
        generation_ += pool.allocations() != allocations;
    }

    // Sizes the index and the list by the plan, which the host must have seen.
    void wait_to_provide_for_plan(const Ingested &in) {
        const State &seen = state.seen();
        indexer.provide_for(seen.planned.plan, seen.ingest.frame.grid, in.sources.count,
                            options().sparse_cells != 0, Executor::queues && !in.rule.two_sets);
        refuse_endless_rows(in.rule, seen.planned.summary);
        if (analyzer.is_active())
            return reserve_index(in.input);
        wait_to_refuse_hopeless(executor, pool, state, in, lists.outer().store(),
                                search.costs().candidate_bytes, passed_entries_);
        reserve_index(in.input);
        passes.provide_for(in.rule, seen.planned, options().headroom);
    }

    // Calls attempt(), and notes if that may have moved any storage.
    template <class Attempt>
    void watch_for_moves(const Attempt &attempt) {
        const bool resizes = Executor::queues && !is_sized_;
        const int64_t allocations = pool.allocations();
        attempt();
        generation_ += resizes || pool.allocations() != allocations;
    }

    // The next build starts from what the one that the host has just seen needed. A captured graph
    // may rely on that storage, so it is sized anew only after a fault or when it is far too large.
    void keep_size() {
        const State &seen = state.seen();
        is_sized_ =
            !seen.tally.rebuilt || indexer.suits(seen.planned.plan, seen.ingest.frame.grid,
                                                 last_input_.total, options().sparse_cells != 0);
    }
    void forget_size() { is_sized_ = false; }

    // Makes the next attempt provide more storage. Returns false if that cannot mend the fault.
    bool make_room_after(const Fault &fault) {
        is_sized_ = false;
        // The search stopped at a limit that may be out of date.
        const bool fits_after_all =
            fault.kind == FaultKind::too_many_entries &&
            fault.value < static_cast<double>(lists.outer().store().affordable_slots(0x1p50));
        if (!fault.needs_storage() && !fits_after_all)
            return false;
        if (fault.kind == FaultKind::tree_overflow)
            indexer.make_room_for(state.seen().generations);
        else if (fault.kind != FaultKind::unprepared)
            passes.note_overflow();
        return true;
    }

    PlanRequest plan_request(const Input &input) const {
        const IndexShape shape = index_shape(input);
        const int32_t alignment = lists.is_tiled() && !analyzer.is_active() ? TileShape::block : 1;
        const bool tunes_cells = options().cell_size > 0 || options().sparse_cells;
        return {search.costs(),
                options().method == 0 && tunes_cells ? NBOR_CELLS : options().method,
                options().cell_size,
                static_cast<int32_t>(round_up(options().group_size, alignment)),
                alignment,
                shape.sources,
                lists.rows(),
                input.particle_sets(),
                shape.root_bits(),
                pairs() == NBOR_HALF,
                pairs() != NBOR_FULL,
                sources.is_held(),
                shape.with_bodies};
    }

    Executor executor;
    Pool pool;
    Search search;
    StateStore<Executor> state;
    FrameStore frames;
    SourceStore sources;
    ReciprocityCheck reciprocity;
    Planner planner;
    Indexer indexer;
    Lists lists;
    ListPasses<Executor, Search> passes;
    Analyzer analyzer;

  private:
    int32_t pairs() const {
        return analyzer.is_active() ? analyzer.pairs() : settings().rule.pairs;
    }

    IndexShape index_shape(const Input &input) const {
        const Rule &rule = settings().rule;
        const bool two_sets = sources.is_held();
        const int32_t count = two_sets ? sources.view().count : input.total;
        return {count,
                two_sets ? input.total : -1,
                input.has_ghosts() ? 2 : input.frame_count(),
                options().leaf_size ? options().leaf_size : search.costs().leaf_size,
                counts_types(rule, count) ? rule.type_count : 0,
                !rule.is_uniform(),
                count > 0 && (two_sets ? sources.view().bodies : input.bodies),
                lists.outer().store().format().stores_shifts() || analyzer.is_active(),
                rule.nearest > 0};
    }

    void reserve_index(const Input &input) {
        if constexpr (Search::uses_index) {
            indexer.reserve(executor, search, index_shape(input));
            if (const int32_t nearest = settings().rule.nearest; nearest > 0)
                search.reserve_nearest(nearest, lists.rows());
        }
    }

    const Settings *settings_ = nullptr;
    Buffer<char> tables_;
    std::optional<Rule> rule_; // The rule's tables are in the executor's memory.
    Input last_input_;
    int64_t generation_ = 0;
    double passed_entries_ = 0; // A list of this expected size has been judged and let through.
    bool is_sized_ = false;     // The index and the lists have storage that should do for a build.
};

} // namespace nbor
