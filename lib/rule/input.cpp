#include "lib/rule/input.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/base/limits.hpp"
#include "lib/rule/settings.hpp"

namespace nbor {
namespace {

int32_t width_or(int32_t bytes, int32_t otherwise, const char *name) {
    require(bytes == 0 || bytes == 4 || bytes == 8, name, " is ", bytes, "; it must be 0, 4 or 8");
    return bytes ? bytes : otherwise;
}

// Each particle has `numbers` values, which lie side by side.
Column make_column(const void *data, int64_t stride, int32_t bytes, const char *stride_name,
                   int32_t numbers = 1) {
    const int64_t packed = int64_t{bytes} * numbers;
    require(stride == 0 || (stride >= packed && stride <= INT32_MAX), stride_name, " is ", stride,
            "; strides are in bytes, and this one must be 0 or from ", packed, " to 2^31 - 1");
    return {static_cast<const char *>(data), stride ? stride : packed, bytes};
}

void set_shape(const nbor_system &system, const Settings &settings, Shape &shape) {
    require(system.count >= 0 && system.ghost_count >= 0, "system.count (", system.count,
            ") and system.ghost_count (", system.ghost_count, ") must not be negative");
    if (system.count > max_particles || system.ghost_count > max_particles - system.count)
        fail(NBOR_LIMIT_EXCEEDED, "system.count (", system.count, ") and system.ghost_count (",
             system.ghost_count, ") pass the limit of 2^31 - 2 particles; split the system");
    shape.owned = static_cast<int32_t>(system.count);
    shape.total = static_cast<int32_t>(system.count + system.ghost_count);
    // Marks and the moved flag take an entry's top three bits, so indices must be below 2^29.
    const int32_t taken_by_base = settings.rule.moved_bit ? settings.options.index_base : 0;
    if (settings.uses_action(NBOR_MARK) && shape.total + taken_by_base > 1 << 29)
        fail(NBOR_LIMIT_EXCEEDED, shape.total,
             " particles pass the limit of 2^29 for NBOR_MARK; "
             "use NBOR_MOVE_TO_END");
    require(system.precision == NBOR_F64 || system.precision == NBOR_F32, "system.precision is ",
            system.precision, "; it must be NBOR_F64 or NBOR_F32");
    require(system.dimensions >= 0 && system.dimensions <= 3, "system.dimensions is ",
            system.dimensions, "; it must be from 1 to 3, or 0 for 3");
    shape.precision = system.precision;
    shape.dimensions = system.dimensions ? system.dimensions : 3;
    int32_t axes[3] = {};
    for (int axis = 0; axis < shape.dimensions; axis++) {
        axes[axis] = system.periodic_array ? NBOR_PERIODIC : system.periodic[axis];
        require(axes[axis] >= NBOR_OPEN && axes[axis] <= NBOR_THROUGH_GHOSTS, "system.periodic[",
                axis, "] is ", axes[axis], "; it must be 0, 1 or NBOR_THROUGH_GHOSTS");
    }
    shape.axes = {axes[0], axes[1], axes[2]};
}

void set_batch(const nbor_system &system, const Settings &settings, Input &input) {
    require(system.system_count >= 0, "system.system_count is ", system.system_count,
            "; it must not be negative");
    if (system.system_count > max_particles)
        fail(NBOR_LIMIT_EXCEEDED, "system.system_count is ", system.system_count,
             ", past the limit of 2^31 - 2; split the batch");
    if (system.system_count == 0) {
        require(input.total == 0 || (!system.system_offsets && !system.periodic_array),
                "system.system_offsets and system.periodic_array need system.system_count");
        if (system.periodic_array)
            input.axes = {};
        return;
    }
    require(system.system_offsets != nullptr, "system.system_count is ", system.system_count,
            " but system.system_offsets is NULL");
    require(!input.has_ghosts() && !input.has_axis(NBOR_THROUGH_GHOSTS),
            "a batch has no ghosts: system.ghost_count must be 0, and no axis NBOR_THROUGH_GHOSTS");
    require(!(settings.options.outputs & NBOR_IMAGES),
            "a batch has a cell per system, so it cannot give NBOR_IMAGES; use NBOR_SHIFTS");
    input.systems = static_cast<int32_t>(system.system_count);
    input.system_offsets = system.system_offsets;
    input.periodic_array = system.periodic_array;
}

void set_positions(const nbor_system &system, Input &input) {
    const bool separate = system.positions_y != nullptr;
    const auto bytes = static_cast<int32_t>(bytes_of_real(input.precision));
    input.x = make_column(system.positions, system.position_stride, bytes, "system.position_stride",
                          separate ? 1 : input.dimensions);
    if (input.total == 0)
        return;
    require(system.positions != nullptr, "system.positions is NULL, with ", input.total,
            " particles");
    require(input.dimensions < 3 || separate == (system.positions_z != nullptr),
            "system.positions_y and system.positions_z must be given together in 3 dimensions");
    const auto coordinate = [&](const void *own_array, int64_t axis) {
        return Column{separate ? static_cast<const char *>(own_array) : input.x.data + axis * bytes,
                      input.x.stride, bytes};
    };
    if (input.dimensions > 1)
        input.y = coordinate(system.positions_y, 1);
    if (input.dimensions > 2)
        input.z = coordinate(system.positions_z, 2);
}

Exclusions make_exclusions(const nbor_system &system, int32_t tag_bytes) {
    const bool as_csr = system.exclusion_offsets != nullptr;
    const bool as_rows = system.exclusion_counts != nullptr;
    require(!(as_csr && as_rows), "system.exclusion_offsets and system.exclusion_counts are both "
                                  "given; exclusions are either CSR or rows");
    require(as_csr || as_rows || !system.exclusions,
            "system.exclusions needs system.exclusion_offsets or system.exclusion_counts");
    require(as_csr || !system.exclusion_levels,
            "system.exclusion_levels needs system.exclusion_offsets; rows give their levels "
            "through three counts");
    Exclusions exclusions;
    if (!as_rows) {
        exclusions.rows = {static_cast<const char *>(system.exclusions), tag_bytes, tag_bytes};
        exclusions.offsets = system.exclusion_offsets;
        exclusions.levels = system.exclusion_levels;
        return exclusions;
    }
    const int32_t per_row = system.exclusion_counts_per_row;
    require(per_row == 0 || per_row == 1 || per_row == 3, "system.exclusion_counts_per_row is ",
            per_row, "; it must be 1 or 3");
    exclusions.counts_per_row = per_row ? per_row : 1;
    exclusions.rows = make_column(system.exclusions, system.exclusion_stride, tag_bytes,
                                  "system.exclusion_stride");
    exclusions.counts = make_column(system.exclusion_counts, system.exclusion_count_stride, 4,
                                    "system.exclusion_count_stride", exclusions.counts_per_row);
    return exclusions;
}

void require_arrays_for(const Rule &rule, const nbor_system &system, const Input &input,
                        Role role) {
    require(rule.uses_radii() || !system.radii,
            "system.radii is given but options.radius_rule is 0; choose a rule, or pass NULL");
    if (input.total == 0)
        return;
    const bool radii_unused = role == Role::sources && rule.ignores_source_radii();
    require(!rule.uses_radii() || system.radii || radii_unused,
            "options.radius_rule needs system.radii");
    require(!rule.is_unbounded() || (!input.bodies && !input.exclusions),
            "options.nearest with bodies or exclusions needs a cutoff, to end the search");
    require(rule.type_count == 0 || system.types, "options.type_cutoffs needs system.types");
    if (system.tags || !input.has_ghosts() || input.owned == 0)
        return;
    require(rule.pairs != NBOR_HALF, "NBOR_HALF with ghosts needs system.tags, to list each pair "
                                     "on one rank; give tags, or use NBOR_HALF_BY_INDEX");
    require(!input.exclusions, "exclusions with ghosts need system.tags, to recognise the ghosts");
}

nbor_system without_cell(nbor_system system) {
    std::fill_n(system.periodic, 3, NBOR_OPEN);
    system.periodic_array = nullptr;
    system.cell_array = nullptr;
    return system;
}

Input positions_of(const nbor_system &system, const Settings &settings) {
    Input input;
    set_shape(system, settings, input);
    set_batch(system, settings, input);
    set_positions(system, input);
    require_memory(system.memory, "system.memory");
    input.memory = system.memory;
    input.index_base = settings.options.index_base;
    return input;
}

} // namespace

void require_memory(int32_t memory, const char *name) {
    require(memory == NBOR_HOST || memory == NBOR_DEVICE, name, " is ", memory,
            "; it must be NBOR_HOST or NBOR_DEVICE");
}

Input make_input(const nbor_system &given, const Settings &settings, Role role) {
    require(settings.rule.cutoff > 0 || settings.rule.uses_radii(),
            "options.cutoff is 0; a list needs a positive cutoff, type_cutoffs, a radius_rule or "
            "nearest");
    const nbor_system system = role == Role::points ? without_cell(given) : given;
    Input input = positions_of(system, settings);
    input.subdomain = system.subdomain || input.has_ghosts() || input.has_axis(NBOR_THROUGH_GHOSTS);
    require(!settings.rule.is_unbounded() || !system.subdomain,
            "options.nearest in a subdomain needs a cutoff, no longer than the range of the "
            "ghosts: the nearest particles may be on other ranks");
    input.cell_array = system.cell_array;
    for (int row = 0; row < 3; row++)
        input.cell[row] = {system.cell[row][0], system.cell[row][1], system.cell[row][2]};

    const int32_t tag_bytes = width_or(system.tag_bytes, 8, "system.tag_bytes");
    input.tags = make_column(system.tags, system.tag_stride, tag_bytes, "system.tag_stride");
    input.radii = make_column(system.radii, system.radius_stride,
                              width_or(system.radius_bytes, input.x.bytes, "system.radius_bytes"),
                              "system.radius_stride");
    if (settings.rule.type_count > 0)
        input.types = make_column(system.types, system.type_stride, 4, "system.type_stride");
    input.bodies = make_column(system.bodies, system.body_stride, 4, "system.body_stride");
    if (input.owned > 0)
        input.exclusions = make_exclusions(system, tag_bytes);
    require_arrays_for(settings.rule, system, input, role);
    return input;
}

Input make_input(const nbor_system &system, const Settings &settings,
                 const nbor_tree_request &request) {
    require(system.system_count == 0, "system.system_count is ", system.system_count,
            "; nbor_build_tree takes one system, not a batch");
    Input input = positions_of(without_cell(system), settings);
    const int32_t bytes = width_or(request.real_bytes, input.x.bytes, "request.real_bytes");
    input.masses = make_column(request.masses, request.mass_stride, bytes, "request.mass_stride");
    input.softenings = make_column(request.softenings, request.softening_stride, bytes,
                                   "request.softening_stride");
    return input;
}

} // namespace nbor
