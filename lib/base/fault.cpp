#include "lib/base/fault.hpp"

#include "lib/base/error.hpp"

namespace nbor {

namespace {

[[noreturn]] void raise_in_system(const Fault &fault, int32_t index_base) {
    const nbor_status status = fault.status();
    const int64_t particle = int64_t{fault.index} + index_base;
    const char row = static_cast<char>('a' + fault.index % 3);
    const double value = fault.value;
    switch (fault.kind) {
    case FaultKind::position_not_finite:
        fail(status, "positions: particle ", particle, " has the coordinate ", value,
             "; every coordinate must be finite");
    case FaultKind::radius_not_finite:
        fail(status, "radii: particle ", particle, " has the radius ", value,
             "; every radius must be finite");
    case FaultKind::radius_negative:
        fail(status, "radii: particle ", particle, " has the radius ", value,
             "; only NBOR_RADIUS_SUM allows a negative one");
    case FaultKind::type_out_of_range:
        fail(status, "types: particle ", particle, " has type ", value,
             ", which is out of range; types run from index_base (", index_base,
             ") through type_count values");
    case FaultKind::analysis_type:
    case FaultKind::analysis_source_type:
        fail(status,
             fault.kind == FaultKind::analysis_type ? "analysis.types" : "analysis.source_types",
             ": particle ", particle, " has type ", value,
             ", which is out of range; types run from index_base (", index_base,
             ") through analysis.type_count values");
    case FaultKind::exclusion_range:
        fail(status, "exclusions: particle ", particle, " has the count or offset ", value,
             "; offsets and running totals must not fall, and a row must fit exclusion_stride");
    case FaultKind::exclusion_level:
        fail(status, "exclusion_levels: particle ", particle, " has level ", value,
             "; levels are 1, 2 and 3");
    case FaultKind::exclusion_one_sided:
        fail(status, "exclusions: particle ", particle, " excludes particle ", value + index_base,
             ", which does not exclude it at that level; NBOR_HALF needs both to name each other");
    case FaultKind::cell_not_finite:
        fail(status, "cell: row ", row, " holds ", value, "; a periodic row must be finite");
    case FaultKind::cell_dependent:
        fail(status, "cell: the periodic rows are zero or linearly dependent (row ", row,
             "); give independent rows, or set periodic to 0 on axes without one");
    case FaultKind::system_offsets:
        fail(status, "system_offsets holds ", value,
             " for it; offsets must start at 0, never fall, and end at count");
    case FaultKind::periodic_flag:
        fail(status, "periodic_array holds ", value, " for row ", row, "; it must be 0 or 1");
    case FaultKind::mass_out_of_range:
        fail(status, "masses: particle ", particle, " has the mass ", value,
             "; it must be from 0 to 1e100");
    case FaultKind::softening_out_of_range:
        fail(status, "softenings: particle ", particle, " has the softening ", value,
             "; it must be finite and not negative");
    case FaultKind::too_far_for_gravity:
        fail(status, "positions: particle ", particle, " has a coordinate of size ", value,
             ", past the limit of 1e100 for a tree's moments; check whether the run has blown up");
    case FaultKind::cell_out_of_range:
        fail(status, "cell: row ", row, " has a size of ", value,
             ", outside the limits 1e-140 to 1e140; check its units");
    case FaultKind::radius_out_of_range:
        fail(status, "the largest pair cutoff plus skin is ", value,
             ", outside the limits 1e-100 to 1e100; check the cutoff and the radii");
    case FaultKind::shift_too_large:
        fail(status, "cell: pairs could be shifted by ", value, " times row ", row,
             ", past the limit of 2^30; check that cell, positions and cutoff share one unit, "
             "or wrap the positions");
    case FaultKind::too_far:
        fail(status, "positions and cell shifts reach ", value,
             " times the cutoff plus skin, past the limit of 2^40, where double precision no "
             "longer resolves the cutoff; check the units, and whether the run has blown up");
    case FaultKind::nearest_unresolved:
        fail(status, "nearest: particle ", particle, " has over ", value,
             " others that do not all coincide, within about 2^-33 of the system's size or cutoff, "
             "where the search cannot tell them apart; check whether the run has blown up");
    case FaultKind::row_too_long:
        fail(status, "a row would have about ", value,
             " entries, past the limit of 2^31 - 2; check that cell, positions and cutoff share "
             "one unit");
    case FaultKind::image_out_of_range:
        fail(status, "NBOR_IMAGES: particle ", particle, " has a neighbor ", value,
             " cells away, past the limit of 15; wrap the positions, or use NBOR_SHIFTS");
    case FaultKind::too_many_entries:
        fail<OverBudget>(
            status, "the list would have at least ", value,
            " entries, more than max_bytes holds (by default 80% of the available memory); "
            "check the cutoff's unit, look for coincident particles, or raise max_bytes");
    case FaultKind::list_overflow:
        fail(status, "nbor_enqueue: the list's storage overflowed at ", value,
             " slots; call nbor_build, which grows it, and raise headroom to make this rare");
    case FaultKind::tree_overflow:
    case FaultKind::unprepared:
        fail(status, "nbor_enqueue: the system has spread or condensed past the storage set up "
                     "for it; call nbor_build");
    case FaultKind::none:
        break;
    }
    fail(NBOR_INTERNAL_ERROR, "unknown fault ", static_cast<int32_t>(fault.kind));
}

} // namespace

void raise(const Fault &fault, int32_t index_base) {
    if (fault.system < 0)
        raise_in_system(fault, index_base);
    try {
        raise_in_system(fault, index_base);
    } catch (const Error &error) {
        fail(error.status(), "system ", int64_t{fault.system} + index_base,
             " of the batch: ", error.what());
    }
}

} // namespace nbor
