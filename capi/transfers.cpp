#include "capi/transfers.hpp"

#include "lib/base/error.hpp"

namespace nbor {
namespace {

void check_target(const nbor_export_target &target) {
    require_memory(target.memory, "target.memory");
    require(target.layout >= NBOR_ROWS && target.layout <= NBOR_TRANSPOSED, "target.layout is ",
            target.layout, "; it must be one of the four layouts of rows");
    require(target.index_bytes == 0 || target.index_bytes == 4 || target.index_bytes == 8,
            "target.index_bytes is ", target.index_bytes, "; it must be 0, 4 or 8");
    require(target.leading_words == 0 || (target.leading_words > 0 && target.layout == NBOR_PADDED),
            "target.leading_words is ", target.leading_words,
            "; it must not be negative, and needs NBOR_PADDED");
    require(target.pitch >= 0 && target.pitch <= int64_t{1} << 32 && target.capacity >= 0,
            "target.pitch (", target.pitch, ") must be from 0 to 2^32, and target.capacity (",
            target.capacity, ") must not be negative");
    require(target.index_bytes == 8 || (target.fill >= INT32_MIN && target.fill <= UINT32_MAX),
            "target.fill is ", target.fill, ", which does not fit 4 bytes");
}

void require_output(const void *wanted, const void *held, const char *name, const char *bit) {
    require(!wanted || held, "target.", name, " is given, but the list has none; add ", bit,
            " to options.outputs");
}

void require_outputs(const Context &context, const nbor_list &own, const nbor_export_target &target,
                     int64_t slots) {
    require_output(target.shifts, own.shifts, "shifts", "NBOR_SHIFTS");
    require_output(target.vectors, own.vectors, "vectors", "NBOR_VECTORS");
    require_output(target.distances, own.distances, "distances", "NBOR_DISTANCES");
    if (!target.reverse)
        return;
    context.require_reversible();
    require(target.leading_words == 0, "target.reverse allows no target.leading_words");
    if (target.index_bytes != 8 && slots > INT32_MAX)
        fail(NBOR_LIMIT_EXCEEDED, "target.reverse cannot number ", slots,
             " slots in 4 bytes; set target.index_bytes to 8");
}

nbor_export_target with_defaults(nbor_export_target target) {
    target.layout = target.layout == NBOR_ROWS ? NBOR_CSR : target.layout;
    target.index_bytes = target.index_bytes ? target.index_bytes : 4;
    return target;
}

void require_reals(const void *array, int64_t stride, const char *name, int32_t precision,
                   const char *precision_name) {
    require(precision == NBOR_F64 || precision == NBOR_F32, precision_name, " is ", precision,
            "; it must be NBOR_F64 or NBOR_F32");
    require((reinterpret_cast<uintptr_t>(array) | stride) % bytes_of_real(precision) == 0, name,
            " must be aligned to its numbers of ", bytes_of_real(precision), " bytes");
}

// Returns the pitch in use.
int64_t set_needed_sizes(const nbor_list &list, nbor_export_target &target) {
    const bool padded = target.layout == NBOR_PADDED;
    const bool transposed = target.layout == NBOR_TRANSPOSED;
    target.needed_pitch = padded       ? list.longest_row + target.leading_words
                          : transposed ? list.rows
                                       : 0;
    const int64_t pitch = larger(target.pitch, target.needed_pitch);
    target.needed_capacity = padded       ? list.rows * pitch
                             : transposed ? list.longest_row * pitch
                                          : list.entries;
    return pitch;
}

} // namespace

void export_list(Context &context, nbor_export_target &target) {
    check_target(target);
    require(!target.entries, "target.entries is for nbor_enqueue_export; see needed_capacity");
    context.wait();
    const bool per_slot = target.neighbors || target.row_indices || target.shifts ||
                          target.vectors || target.distances || target.reverse;
    const bool per_row = target.counts || target.total_counts || target.offsets;
    const nbor_list own = context.list(context.list_memory(), false);
    const int64_t pitch = set_needed_sizes(own, target);
    if (!per_slot && !per_row)
        return;
    require_outputs(context, own, target, target.needed_capacity);
    if (target.pitch != 0 && target.pitch < target.needed_pitch)
        fail(NBOR_TOO_SMALL, "target.pitch is ", target.pitch, ", but the list needs ",
             target.needed_pitch, "; see needed_pitch and needed_capacity");
    if (per_slot && target.capacity < target.needed_capacity)
        fail(NBOR_TOO_SMALL, "target.capacity is ", target.capacity, ", but the list needs ",
             target.needed_capacity, " slots; see needed_capacity");

    nbor_export_target complete = with_defaults(target);
    complete.pitch = pitch;
    const nbor_list list = context.list(target.memory, false);
    context.backend_of(target.memory).export_list(list, context.list_index_base(), complete);
}

void enqueue_export(Context &context, const nbor_export_target &given) {
    check_target(given);
    const nbor_export_target target = with_defaults(given);
    const nbor_list list = context.list(context.list_memory(), false);
    require(target.memory == list.memory,
            "nbor_enqueue_export needs target.memory to be where the list was built");
    const bool is_padded = target.layout == NBOR_PADDED;
    require(target.layout == NBOR_CSR || (is_padded && target.pitch > 0 && !target.leading_words),
            "nbor_enqueue_export needs target.layout NBOR_CSR, or NBOR_PADDED with a pitch and "
            "no leading_words");
    require_outputs(context, list, target, target.capacity);
    if (is_padded && target.capacity < list.rows * target.pitch)
        fail(NBOR_TOO_SMALL, "target.capacity is ", target.capacity, ", but ", list.rows,
             " rows of target.pitch need ", list.rows * target.pitch, " slots");
    context.backend_of(target.memory).enqueue_export(context.list_index_base(), target);
}

void reorder(Context &context, nbor_reordering job) {
    require_memory(job.memory, "reordering.memory");
    require(job.operation >= NBOR_COPY && job.operation <= NBOR_ADD_F32, "reordering.operation is ",
            job.operation, "; it must be NBOR_COPY, NBOR_ADD_F64 or NBOR_ADD_F32");
    require(job.count >= 0 && job.count <= INT32_MAX, "reordering.count is ", job.count,
            "; it must be from 0 to 2^31 - 1");
    require(job.element_bytes > 0 && job.element_bytes <= INT32_MAX, "reordering.element_bytes is ",
            job.element_bytes, "; it must be from 1 to 2^31 - 1");
    for (int64_t *stride : {&job.source_stride, &job.destination_stride}) {
        *stride = *stride ? *stride : job.element_bytes;
        require(*stride >= job.element_bytes && *stride <= INT32_MAX, "reordering has a stride of ",
                *stride, " bytes; it must be 0, or from element_bytes to 2^31 - 1");
    }
    if (job.count == 0)
        return;
    require(job.source && job.destination, "reordering.source or reordering.destination is NULL");
    require(job.source != job.destination || (job.from && job.to),
            "reordering.source is reordering.destination; an array cannot be reordered in place");
    const uint64_t number = job.operation == NBOR_COPY ? 1 : job.operation == NBOR_ADD_F64 ? 8 : 4;
    const uint64_t offsets = reinterpret_cast<uintptr_t>(job.destination) |
                             static_cast<uint64_t>(job.element_bytes | job.destination_stride);
    require(offsets % number == 0,
            "to add, reordering.element_bytes, destination and "
            "destination_stride must be multiples of ",
            number);
    context.backend_of(job.memory).reorder(job, context.options().index_base);
}

void pack(Context &context, nbor_packing job, bool adds_back) {
    require_memory(job.memory, "packing.memory");
    require(job.components >= 0, "packing.components is ", job.components,
            "; it must not be negative");
    job.components = larger(job.components, 1);
    require_reals(job.array, job.stride, "packing.array, with its stride,", job.precision,
                  "packing.precision");
    require_reals(job.packed, 0, "packing.packed", job.packed_precision,
                  "packing.packed_precision");
    const int64_t bytes = job.components * bytes_of_real(job.precision);
    job.stride = job.stride ? job.stride : bytes;
    require(job.stride >= bytes && job.stride <= INT32_MAX, "packing.stride is ", job.stride,
            "; strides are in bytes, and this one must be 0 or from ", bytes, " to 2^31 - 1");
    const nbor_tiles tiles = context.tiles(job.memory);
    require(tiles.particles == 0 || (job.array && job.packed),
            "packing.array or packing.packed is NULL");
    context.backend_of(job.memory).pack(tiles, context.list_index_base(), job, adds_back);
}

void pack_positions(Context &context, const nbor_system &system, int32_t precision, void *packed) {
    require_reals(packed, 0, "packed", precision, "precision");
    Input input = context.input_of(system);
    input.index_base = context.list_index_base();
    const nbor_tiles tiles = context.tiles(input.memory);
    require(input.total == tiles.particles, "system.count and system.ghost_count make ",
            input.total, " particles, but the tiles have ", tiles.particles, "; call nbor_update");
    require(tiles.particles == 0 || packed, "packed is NULL");
    context.backend_of(input.memory).pack_positions(tiles, input, precision, packed);
}

} // namespace nbor
