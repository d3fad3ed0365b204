// The first and last stages of every call.
#pragma once

#include "lib/stages/survey.hpp"

namespace nbor {

struct BeginCall {
    Scene scene;
    bool force;   // build, without a check
    bool recover; // from an earlier fault; nbor_enqueue does not
    bool trims;

    NBOR_HD void operator()() const {
        State &state = *scene.state;
        const bool build = force || state.fault;
        if (recover) {
            state.status = NBOR_OK;
            state.fault = {};
            state.reported = {};
        }
        state.close_gates();
        state.rebuilt = 0;
        state.counters = {};
        const Mat3 cell = scene.input.repeating_rows();
        if (!state.passes(check_cell(cell)))
            return;
        const bool new_cell = build || !(cell == state.cell);
        state.cell = cell;
        if (new_cell && !state.passes(reduce_lattices(state)))
            return;
        state.gates.tabulating = new_cell;
        state.gates.building = build;
        state.gates.checking = !build;
        state.gates.trimming = build && trims;
        if (build)
            return;
        state.outer.motion = Motion::between(state.outer.cell, cell, scene.input.axes);
        if (trims)
            state.inner.motion = Motion::between(state.inner.cell, cell, scene.input.axes);
    }

    NBOR_HD static Fault check_cell(const Mat3 &cell) {
        for (int row = 0; row < 3; row++)
            if (!is_finite(cell[row]))
                return {FaultKind::cell_not_finite, row, check_position(0, cell[row]).value};
        return {};
    }

    NBOR_HD Fault reduce_lattices(State &state) const {
        const Shift axes = scene.input.axes;
        const Shift periodic{axes.a == NBOR_PERIODIC, axes.b == NBOR_PERIODIC,
                             axes.c == NBOR_PERIODIC};
        if (const Fault fault = reduce_lattice(state.cell, axes, state.repeats))
            return fault;
        if (scene.input.has_axis(NBOR_THROUGH_GHOSTS))
            return reduce_lattice(state.cell, periodic, state.domain.lattice);
        state.domain.lattice = state.repeats;
        return {};
    }
};

struct EndCall {
    State *state;

    NBOR_HD void operator()() const {
        if (!state->passes())
            return;
        state->rebuilt = state->gates.building;
        state->builds += state->gates.building;
        state->reuses += state->outer.reusing;
        state->trims += state->gates.trimming;
    }
};

// Kernels that were queued behind a failed call then read no entries.
struct EmptyOnFault {
    const State *state;
    ListView list;

    NBOR_INLINE void operator()(int64_t row) const {
        if (state->fault)
            list.counts[row] = list.total_counts[row] = 0;
    }
};

} // namespace nbor
