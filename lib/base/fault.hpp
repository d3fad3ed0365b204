// A fault records an error inside a stage, where no exception can be thrown.
#pragma once

#include "lib/base/limits.hpp"
#include "lib/base/portable.hpp"
#include "nbor.h"

namespace nbor {

enum class FaultKind : int32_t {
    none,
    // These faults report invalid arguments.
    position_not_finite,
    radius_not_finite,
    radius_negative,
    type_out_of_range,
    analysis_type,
    analysis_source_type,
    exclusion_range,
    exclusion_level,
    exclusion_one_sided,
    cell_not_finite,
    cell_dependent,
    system_offsets,
    periodic_flag,
    mass_out_of_range,
    softening_out_of_range,
    // These faults report input that passes a limit.
    cell_out_of_range,
    radius_out_of_range,
    shift_too_large,
    too_far,
    too_far_for_gravity,
    nearest_unresolved,
    row_too_long,
    image_out_of_range,
    too_many_entries,
    // The host can recover from these faults by providing other storage.
    list_overflow,
    tree_overflow,
    unprepared,
};

struct Fault {
    FaultKind kind = FaultKind::none;
    int32_t index = 0; // This names a particle or a row of the cell, counted from 0.
    double value = 0;
    int32_t system = -1; // This names the system in a batch, for faults that name no particle.

    NBOR_HD explicit operator bool() const { return kind != FaultKind::none; }

    NBOR_HD bool needs_storage() const { return kind >= FaultKind::list_overflow; }

    NBOR_HD nbor_status status() const {
        if (kind == FaultKind::none)
            return NBOR_OK;
        if (kind < FaultKind::cell_out_of_range)
            return NBOR_INVALID_ARGUMENT;
        return needs_storage() ? NBOR_TOO_SMALL : NBOR_LIMIT_EXCEEDED;
    }

    // Keeps the lowest index, so that the message does not depend on the order of threads.
    NBOR_HD void merge(const Fault &other) {
        if (other &&
            (!*this || (other.system != system ? other.system < system : other.index < index)))
            *this = other;
    }
};

// Many threads may report to this fault at once. The first report is kept.
struct SharedFault {
    int32_t taken = 0;
    Fault fault;

    NBOR_HD void report(const Fault &found) {
        if (atomic_read(&taken) == 0 && atomic_replace(&taken, 0, 1) == 0)
            fault = found;
    }
};

[[noreturn]] void raise(const Fault &fault, int32_t index_base);

} // namespace nbor
