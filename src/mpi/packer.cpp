#include "packer.hpp"

#include "sized_structs.hpp"

namespace nbor::mpi {
namespace {

int64_t bytes_of(int32_t type) {
    return type == NBOR_MPI_BYTES ? 1 : type == NBOR_MPI_F32 || type == NBOR_MPI_I32 ? 4 : 8;
}

bool is_real(int32_t type) {
    return type == NBOR_MPI_F64 || type == NBOR_MPI_F32;
}

int32_t addition(int32_t type) {
    return type == NBOR_MPI_F32 ? NBOR_ADD_F32 : NBOR_ADD_F64;
}

int64_t round_up(int64_t bytes, int64_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

int shifted_components(const nbor_mpi_array &array, const Cell &cell) {
    return std::clamp(cell.dimensions - array.first_axis, 0, array.components);
}

nbor_mpi_array checked(nbor_mpi_array array, int index, int64_t particles) {
    const auto field = [&](bool valid, const char *name, int64_t value, const char *remedy) {
        require(valid, "arrays[", index, "].", name, " is ", value, "; ", remedy);
    };
    field(array.memory == NBOR_HOST || array.memory == NBOR_DEVICE, "memory", array.memory,
          "use NBOR_HOST or NBOR_DEVICE");
    field(array.type >= NBOR_MPI_F64 && array.type <= NBOR_MPI_BYTES, "type", array.type,
          "use NBOR_MPI_F64, _F32, _I32, _I64 or _BYTES");
    field(array.kind >= NBOR_MPI_PLAIN && array.kind <= NBOR_MPI_IMAGE, "kind", array.kind,
          "use NBOR_MPI_PLAIN, _POSITION or _IMAGE");
    field(array.kind != NBOR_MPI_POSITION || is_real(array.type), "type", array.type,
          "a position is NBOR_MPI_F64 or NBOR_MPI_F32");
    field(array.kind != NBOR_MPI_IMAGE || array.type == NBOR_MPI_I32, "type", array.type,
          "an image is NBOR_MPI_I32");
    field(array.components >= 0, "components", array.components, "it must not be negative");
    field(array.first_axis >= 0 && array.first_axis < 3, "first_axis", array.first_axis,
          "use 0 to 2");
    field(array.capacity >= 0, "capacity", array.capacity, "it must not be negative");
    field(array.reserved == 0, "reserved", array.reserved, "it must be 0");

    array.components = std::max(array.components, 1);
    const int64_t unit = bytes_of(array.type);
    if (array.stride == 0)
        array.stride = array.components * unit;
    field(array.stride >= array.components * unit && array.stride % unit == 0, "stride",
          array.stride, "it must hold the components and be a multiple of one's size");
    require(array.data != nullptr || particles == 0, "arrays[", index, "].data is NULL, but ",
            particles, " particles need room");
    require(reinterpret_cast<uintptr_t>(array.data) % unit == 0, "arrays[", index,
            "].data is not aligned for its type");
    if (array.capacity != 0 && array.capacity < particles)
        fail(NBOR_TOO_SMALL, "arrays[", index, "] has room for ", array.capacity,
             " particles; grow it to ", particles);
    return array;
}

// Returns whether the first element of `upper` overlaps any element of `lower`. If the strides are
// equal, that finds every overlap.
bool starts_within(const nbor_mpi_array &upper, const nbor_mpi_array &lower, int64_t particles) {
    const int64_t distance =
        reinterpret_cast<intptr_t>(upper.data) - reinterpret_cast<intptr_t>(lower.data);
    const int64_t particle = distance / lower.stride;
    if (distance < 0 || particle >= particles)
        return false;
    const int64_t offset = distance % lower.stride;
    return offset < lower.components * bytes_of(lower.type) ||
           (particle + 1 < particles &&
            upper.components * bytes_of(upper.type) > lower.stride - offset);
}

Elements in_array(const nbor_mpi_array &array, const Packer::Selection &selection) {
    return {static_cast<char *>(array.data) + selection.first * array.stride, array.stride,
            selection.particles};
}

} // namespace

int32_t Shifts::index_of(const Shift &shift) {
    if (shift == Shift{})
        return unshifted;
    const auto [entry, is_new] =
        known_indices_.try_emplace(shift, static_cast<int32_t>(table.size()));
    if (is_new)
        table.push_back(shift);
    return entry->second;
}

void Packer::describe(World &world, const nbor_mpi_array *arrays, int32_t count,
                      int64_t particles) {
    require(count > 0, "array_count is ", count, "; pass at least one array");
    const uint64_t spacing = check_struct(arrays, "arrays");
    require(spacing % alignof(nbor_mpi_array) == 0, "arrays[0].struct_size is ", spacing,
            "; set it to the size of the struct");
    fields_.clear();
    record_bytes_ = 0;
    int64_t alignment = 1;
    for (int index = 0; index < count; ++index) {
        const auto *given = reinterpret_cast<const nbor_mpi_array *>(
            reinterpret_cast<const char *>(arrays) + index * spacing);
        require(given->struct_size == spacing, "arrays[", index, "].struct_size is ",
                given->struct_size, "; set it to the size of the struct");
        const nbor_mpi_array array = checked(read_struct(given, "arrays"), index, particles);
        if (index == 0)
            space_ = array.memory;
        require(array.memory == space_, "arrays[", index,
                "].memory differs from that of arrays[0]; make one call for each memory space");
        for (int other = 0; other < index; ++other)
            require(!starts_within(array, fields_[other].array, particles) &&
                        !starts_within(fields_[other].array, array, particles),
                    "arrays[", index, "] overlaps arrays[", other, "] with ", particles,
                    " particles in each; pass every byte once");
        for (const int32_t common : {array.type, array.components, array.kind, array.first_axis})
            world.hash_argument(common);

        const int64_t unit = bytes_of(array.type);
        fields_.push_back({array, array.components * unit, round_up(record_bytes_, unit)});
        record_bytes_ = fields_.back().offset + fields_.back().bytes;
        alignment = std::max(alignment, unit);
        if (record_bytes_ > 1 << 30)
            fail(NBOR_LIMIT_EXCEEDED, "the arrays hold over 2^30 bytes for each particle");
    }
    record_bytes_ = round_up(record_bytes_, alignment);
}

bool Packer::has_positions() const {
    return std::ranges::any_of(
        fields_, [](const Field &field) { return field.array.kind == NBOR_MPI_POSITION; });
}

void Packer::require_summable() const {
    for (size_t index = 0; index < fields_.size(); ++index)
        require(is_real(fields_[index].array.type) && fields_[index].array.kind == NBOR_MPI_PLAIN,
                "arrays[", index, "] cannot be summed; use plain NBOR_MPI_F64 or NBOR_MPI_F32");
}

void Packer::require_shifted(const nbor_system &system, const Cell &cell) const {
    if (std::ranges::count(cell.periodic, true) == 0)
        return;
    const std::array coordinates{system.positions, system.positions_y, system.positions_z};
    for (size_t index = 0; index < fields_.size(); ++index) {
        const nbor_mpi_array &array = fields_[index].array;
        require(array.kind == NBOR_MPI_POSITION || array.data == nullptr || system.count == 0 ||
                    std::ranges::count(coordinates, array.data) == 0,
                "arrays[", index, "] holds the system's positions; set its kind to ",
                "NBOR_MPI_POSITION, or ghosts are not shifted to their images");
    }
}

void Packer::pack(char *records, const Selection &selection) const {
    for (const Field &field : fields_)
        memory_.reorder(space_, NBOR_COPY, selection.count, field.bytes,
                        {records + field.offset, record_bytes_, selection.records},
                        in_array(field.array, selection));
}

void Packer::unpack(const char *records, const Selection &selection) const {
    scatter(records, selection, false);
}

void Packer::add(const char *records, const Selection &selection) const {
    scatter(records, selection, true);
}

void Packer::scatter(const char *records, const Selection &selection, bool adding) const {
    for (const Field &field : fields_)
        memory_.reorder(space_, adding ? addition(field.array.type) : NBOR_COPY, selection.count,
                        field.bytes, in_array(field.array, selection),
                        {records + field.offset, record_bytes_, selection.records});
}

void Packer::shift(char *records, Shifts &shifts, const Cell &cell) {
    for (const Field &field : fields_) {
        if (field.array.kind == NBOR_MPI_PLAIN || shifts.table.empty() ||
            shifted_components(field.array, cell) == 0)
            continue;
        const Elements shifted{records + field.offset, record_bytes_,
                               shifts.records.in(memory_, space_)};
        if (field.array.kind == NBOR_MPI_IMAGE)
            shift_images(field, shifted, shifts, cell);
        else if (field.array.type == NBOR_MPI_F32)
            shift_positions(field, shifted, shifts, cell, float_table_);
        else
            shift_positions(field, shifted, shifts, cell, double_table_);
    }
}

template <class Real>
void Packer::shift_positions(const Field &field, Elements records, Shifts &shifts, const Cell &cell,
                             std::vector<Real> &table) {
    const int components = shifted_components(field.array, cell);
    const auto bytes = static_cast<int64_t>(components * sizeof(Real));
    table.clear();
    for (const Shift &shift : shifts.table)
        for (int k = 0; k < components; ++k)
            table.push_back(
                static_cast<Real>(cell.displacement(shift, field.array.first_axis + k)));
    memory_.reorder(
        space_, addition(field.array.type), shifts.records.size(), bytes, records,
        {scratch_.mirror(memory_, space_, table), bytes, shifts.table_indices.in(memory_, space_)});
}

// nbor_reorder cannot add integers, so image flags are shifted on the host. There are few of them.
void Packer::shift_images(const Field &field, Elements records, const Shifts &shifts,
                          const Cell &cell) {
    const int components = shifted_components(field.array, cell);
    const auto bytes = static_cast<int64_t>(components * sizeof(int32_t));
    const int64_t count = shifts.records.size();
    images_.resize(count * components);
    char *gathered = scratch_.reserve(memory_, space_, count * bytes);
    memory_.reorder(space_, NBOR_COPY, count, bytes, {gathered, bytes}, records);
    memory_.copy(NBOR_HOST, images_.data(), space_, gathered, count * bytes);
    for (int64_t record = 0; record < count; ++record)
        for (int k = 0; k < components; ++k)
            images_[record * components + k] -=
                shifts.table[shifts.table_indices.values[record]][field.array.first_axis + k];
    memory_.copy(space_, gathered, NBOR_HOST, images_.data(), count * bytes);
    memory_.reorder(space_, NBOR_COPY, count, bytes, records, {gathered, bytes});
}

} // namespace nbor::mpi
