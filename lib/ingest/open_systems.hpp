// The first stage of every call reads each system's range of particles and its cell.
#pragma once

#include "lib/ingest/ingested.hpp"

namespace nbor {

struct SystemChanges {
    Fault fault;
    int32_t new_cell = 0;
    int32_t regrouped = 0; // Some system has other particles or periodic axes than before.

    NBOR_HD void merge(const SystemChanges &other) {
        fault.merge(other.fault);
        new_cell |= other.new_cell;
        regrouped |= other.regrouped;
    }
};

// Holds what the caller gives for one system.
struct SystemInput {
    ParticleRange range;
    Shift axes;
    Mat3 cell;

    NBOR_HD Fault read_range(const SystemCells &input, int64_t system) {
        const int64_t begin = input.is_batch() ? input.system_offsets[system] : 0;
        const int64_t end = input.is_batch() ? input.system_offsets[system + 1] : input.total;
        if (begin < 0 || (system == 0 && begin != 0))
            return {FaultKind::system_offsets, 0, static_cast<double>(begin)};
        if (end < begin || end > input.total ||
            (system + 1 == input.frame_count() && end != input.total))
            return {FaultKind::system_offsets, 0, static_cast<double>(end)};
        range = {static_cast<int32_t>(begin), static_cast<int32_t>(end)};
        return {};
    }

    NBOR_HD Fault read(const SystemCells &input, int64_t system) {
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
        return range.end != frame.particles.end || !is_zero(axes - frame.axes());
    }
};

// Reads a system's range and cell into its frame.
struct OpenSystem {
    static constexpr int weight = 64;

    SystemCells input;
    Frames frames;
    const Fault *last_fault; // After a fault, the frames may be incomplete.
    bool follows;            // The frames are those of an earlier call with the same settings.
    bool two_sets;

    NBOR_HD void operator()(int64_t system, SystemChanges &changes) const {
        SystemInput given{};
        // A second set of points lives in the cell of the first.
        Fault fault = two_sets ? given.read_range(input, system) : given.read(input, system);
        if (!fault && two_sets)
            frames.all[system].particles = given.range;
        else if (!fault)
            fault = take(given, system, changes);
        changes.fault.merge(in_system(input, system, fault));
    }

    NBOR_HD Fault take(const SystemInput &given, int64_t system, SystemChanges &changes) const {
        Frame &frame = frames.all[system];
        Survey *survey = frames.surveys ? frames.surveys + system : nullptr;
        const bool regrouped = !follows || given.regroups(frame);
        const bool new_cell = regrouped || *last_fault || !(given.cell == frame.cell);
        changes.regrouped |= regrouped;
        changes.new_cell |= new_cell;
        frame.particles = given.range;
        if (survey)
            survey->sources = given.range;
        frame.set_axes(given.axes);
        frame.cell = given.cell;
        return new_cell ? reduce_lattices(frame, survey) : Fault{};
    }

    NBOR_HD Fault reduce_lattices(Frame &frame, Survey *survey) const {
        Lattice lattice;
        Fault fault = reduce_lattice(frame.cell, frame.axes(), lattice);
        if (survey)
            survey->images.repeats = lattice;
        if (!fault && input.has_axis(NBOR_THROUGH_GHOSTS))
            fault = reduce_lattice(frame.cell, frame.periodic_axes(), lattice);
        frame.set_lattice(lattice);
        return fault;
    }
};

// Finds the changes and faults that OpenSystem would, but writes no frame, as nbor_check requires.
struct CompareSystem {
    static constexpr int weight = 64;

    SystemCells input;
    const Frame *frames;
    const Fault *last_fault;

    NBOR_HD void operator()(int64_t system, SystemChanges &changes) const {
        changes.fault.merge(in_system(input, system, compare(system, changes)));
    }

    NBOR_HD Fault compare(int64_t system, SystemChanges &changes) const {
        const Frame &frame = frames[system];
        SystemInput given{};
        if (const Fault fault = given.read(input, system))
            return fault;
        const bool regrouped = given.regroups(frame);
        changes.regrouped |= regrouped;
        if (!regrouped && !*last_fault && given.cell == frame.cell)
            return {};
        Lattice unused;
        return reduce_lattice(given.cell, given.axes, unused);
    }
};

} // namespace nbor
