// The stages that open the gates at the start of a call, and count what it did at its end.
#pragma once

#include "lib/driver/mode.hpp"
#include "lib/driver/state.hpp"
#include "lib/ingest/open_systems.hpp"
#include "lib/lists/image_table.hpp"

namespace nbor {

struct BeginCall {
    State *state;
    Mode mode;
    bool trims;

    NBOR_HD void operator()(const SystemChanges &changes) const {
        CallState &call = state->call;
        const bool build = mode.task != Task::update || call.fault || changes.regrouped;
        if (mode.waiting != Waiting::never || call.is_reported)
            call = {};
        call.gates = {};
        state->tally.rebuilt = 0;
        state->pass.running = {};
        if (changes.regrouped)
            state->planned.has_index = 0;
        if (!call.passes(changes.fault))
            return;
        // A sum over pairs fills in no image vectors, so the need must outlast the call.
        state->lacks_images |= mode.task == Task::fresh_build || changes.new_cell;
        call.gates.tabulating = state->lacks_images != 0;
        call.gates.building = build;
        call.gates.checking = !build;
        call.gates.trimming = build && trims;
    }
};

inline auto open_systems(const Ingested &in, Mode mode, bool trims, State *state) {
    const OpenSystem open{in.input, in.frames, &state->call.fault, mode.task != Task::fresh_build,
                          in.rule.two_sets};
    return reduce<SystemChanges>(in.input.frame_count(), open, BeginCall{state, mode, trims});
}

inline auto compare_systems(const Ingested &in, State *copy) {
    return reduce<SystemChanges>(in.input.frame_count(),
                                 CompareSystem{in.input, in.frames.all, &copy->call.fault},
                                 BeginCall{copy, {Task::update, Waiting::at_end}, false});
}

inline ImageSources image_sources(State *state, bool trims) {
    return {&state->ingest.frame, &state->outer.most_wraps,
            trims ? &state->inner.most_wraps : nullptr, &state->lacks_images};
}

// Ends a pass that has made no rows.
struct KeepCounters {
    PassState *pass;

    NBOR_HD void operator()() const { pass->last = pass->running; }
};

struct EndCall {
    State *state;

    NBOR_HD void operator()() const {
        if (!state->call.passes())
            return;
        const Gates &gates = state->call.gates;
        const int32_t refitted = gates.indexing - gates.sorting;
        Tally &tally = state->tally;
        tally.rebuilt = gates.building;
        tally.builds += gates.building;
        tally.reuses += gates.outer.reusing;
        tally.trims += gates.trimming;
        tally.index_builds += gates.sorting;
        tally.refits += refitted;
        PlanState &planned = state->planned;
        planned.refits_since_sort = gates.sorting ? 0 : planned.refits_since_sort + refitted;
        planned.has_index |= gates.sorting;
    }
};

} // namespace nbor
