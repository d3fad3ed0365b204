// The first and last stages of every call.
#pragma once

#include "lib/ingest/copy_particles.hpp"

namespace nbor {

struct SystemChanges {
    Fault fault;
    int32_t new_cell = 0;
    int32_t regrouped = 0; // some system has other particles or axes than before

    NBOR_HD void merge(const SystemChanges &other) {
        fault.merge(other.fault);
        new_cell |= other.new_cell;
        regrouped |= other.regrouped;
    }
};

// What the caller gives for one system.
struct SystemInput {
    ParticleRange range;
    Shift axes;
    Mat3 cell;

    NBOR_HD Fault read_range(const Input &input, int64_t system) {
        const int64_t begin = input.systems > 0 ? input.system_offsets[system] : 0;
        const int64_t end = input.systems > 0 ? input.system_offsets[system + 1] : input.total;
        if (begin < 0 || (system == 0 && begin != 0))
            return {FaultKind::system_offsets, 0, static_cast<double>(begin)};
        if (end < begin || end > input.total ||
            (system + 1 == input.frame_count() && end != input.total))
            return {FaultKind::system_offsets, 0, static_cast<double>(end)};
        range = {static_cast<int32_t>(begin), static_cast<int32_t>(end)};
        return {};
    }

    NBOR_HD Fault read(const Input &input, int64_t system) {
        if (const Fault fault = read_range(input, system))
            return fault;
        axes = input.axes_of(system);
        for (int row = 0; input.periodic_array && row < 3; row++)
            if (axes[row] != NBOR_OPEN && axes[row] != NBOR_PERIODIC)
                return {FaultKind::periodic_flag, row, static_cast<double>(axes[row])};
        cell = input.repeating_rows(system, axes);
        for (int row = 0; row < 3; row++)
            if (!is_finite(cell[row]))
                return {FaultKind::cell_not_finite, row, check_position(0, cell[row]).value};
        return {};
    }

    NBOR_HD bool regroups(const Frame &frame) const {
        return range.end != frame.sources.end || !is_zero(axes - frame.axes);
    }
};

// Reads a system's range and cell into its frame.
struct OpenSystem {
    static constexpr int weight = 64;

    Scene scene;
    bool force;   // build, without a check
    bool follows; // the frames are those of an earlier call
    bool trims;

    NBOR_HD void operator()(int64_t system, SystemChanges &changes) const {
        Frame &frame = scene.frames[system];
        // A second set of points lives in the cell of the first.
        const bool two_sets = scene.sources.two_sets;
        SystemInput given{};
        Fault fault =
            two_sets ? given.read_range(scene.input, system) : given.read(scene.input, system);
        frame.particles = given.range;
        if (scene.input.systems > 0)
            keep_box(scene, {}, frame); // BoundSystems widens it
        if (!fault && !two_sets)
            fault = take(given, frame, changes);
        // The nearest may be many short rows away, across the gap along a long one. The option may
        // have been set since the first set was taken.
        if (!fault && scene.rule.nearest > 0)
            order_by_length(frame.domain.lattice);
        changes.fault.merge(scene.in_system(system, fault));
    }

    NBOR_HD Fault take(const SystemInput &given, Frame &frame, SystemChanges &changes) const {
        const bool regrouped = !follows || given.regroups(frame);
        const bool build = force || scene.state->fault || regrouped;
        const bool new_cell = build || !(given.cell == frame.cell);
        changes.regrouped |= regrouped;
        changes.new_cell |= new_cell;
        frame.sources = given.range;
        frame.axes = given.axes;
        frame.cell = given.cell;
        if (const Fault fault = new_cell ? reduce_lattices(frame) : Fault{})
            return fault;
        if (!build)
            frame.outer.motion = Motion::between(frame.outer.cell, given.cell, given.axes);
        if (!build && trims)
            frame.inner.motion = Motion::between(frame.inner.cell, given.cell, given.axes);
        return {};
    }

    NBOR_HD Fault reduce_lattices(Frame &frame) const {
        const Shift axes = frame.axes;
        const Shift periodic{axes.a == NBOR_PERIODIC, axes.b == NBOR_PERIODIC,
                             axes.c == NBOR_PERIODIC};
        if (const Fault fault = reduce_lattice(frame.cell, axes, frame.repeats))
            return fault;
        if (scene.input.has_axis(NBOR_THROUGH_GHOSTS))
            return reduce_lattice(frame.cell, periodic, frame.domain.lattice);
        frame.domain.lattice = frame.repeats;
        return {};
    }
};

// OpenSystem for nbor_check. Of the frame it writes only the motion, which no later call reads
// before it has set it anew.
struct PeekAtSystem {
    static constexpr int weight = 64;

    Scene scene;

    NBOR_HD void operator()(int64_t system, SystemChanges &changes) const {
        changes.fault.merge(scene.in_system(system, peek(system, changes)));
    }

    NBOR_HD Fault peek(int64_t system, SystemChanges &changes) const {
        Frame &frame = scene.frames[system];
        SystemInput given{};
        if (const Fault fault = given.read(scene.input, system))
            return fault;
        const bool regrouped = given.regroups(frame);
        changes.regrouped |= regrouped;
        const bool build = scene.state->fault || regrouped;
        Lattice unused;
        if (build || !(given.cell == frame.cell))
            if (const Fault fault = reduce_lattice(given.cell, given.axes, unused))
                return fault;
        if (!build)
            frame.outer.motion = Motion::between(frame.outer.cell, given.cell, given.axes);
        return {};
    }
};

struct BeginCall {
    State *state;
    bool force;
    bool recover; // from an earlier fault; nbor_enqueue does not
    bool trims;

    NBOR_HD void operator()(const SystemChanges &changes) const {
        const bool build = force || state->fault || changes.regrouped;
        if (recover) {
            state->status = NBOR_OK;
            state->fault = {};
            state->reported = {};
        }
        state->close_gates();
        state->rebuilt = 0;
        state->counters = {};
        if (changes.regrouped)
            state->has_index = 0;
        if (!state->passes(changes.fault))
            return;
        state->gates.tabulating = build || changes.new_cell;
        state->gates.building = build;
        state->gates.checking = !build;
        state->gates.trimming = build && trims;
    }
};

struct EndCall {
    State *state;

    NBOR_HD void operator()() const {
        if (!state->passes())
            return;
        const Gates &gates = state->gates;
        const int32_t refitted = gates.indexing - gates.sorting;
        state->rebuilt = gates.building;
        state->builds += gates.building;
        state->reuses += state->outer.reusing;
        state->trims += gates.trimming;
        state->index_builds += gates.sorting;
        state->refits += refitted;
        state->refits_since_sort = gates.sorting ? 0 : state->refits_since_sort + refitted;
        state->has_index |= gates.sorting;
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
