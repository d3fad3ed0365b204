#include "positions.hpp"

#include "neighborhood.hpp"

namespace nbor::mpi {

Positions::Positions(const nbor_system &system, const Cell &cell, const Memory &memory)
    : precision_(system.precision), dimensions_(cell.dimensions) {
    require(system.count >= 0, "system.count is ", system.count, "; it must not be negative");
    limit_particles(static_cast<double>(system.count), "the owned particles");
    require(precision_ == NBOR_F64 || precision_ == NBOR_F32, "system.precision is ", precision_,
            "; use NBOR_F64 or NBOR_F32");
    count_ = static_cast<int32_t>(system.count);
    if (count_ == 0)
        return;

    const int64_t bytes = precision_ == NBOR_F32 ? sizeof(float) : sizeof(double);
    const bool separate = system.positions_y != nullptr;
    const std::array<const void *, 3> arrays{system.positions, system.positions_y,
                                             system.positions_z};
    for (int k = 0; k < dimensions_; ++k) {
        const auto *array = static_cast<const char *>(arrays[separate ? k : 0]);
        require(array != nullptr, k == 0 ? "system.positions" : "system.positions_z", " is NULL");
        components_[k] = separate ? array : array + k * bytes;
    }
    const int64_t packed = separate ? bytes : dimensions_ * bytes;
    stride_ = system.position_stride == 0 ? packed : system.position_stride;
    require(stride_ >= packed, "system.position_stride is ", stride_, "; it must be 0 or at least ",
            packed);
    if (system.memory == NBOR_DEVICE)
        copy_to_host(memory, bytes);
}

void Positions::copy_to_host(const Memory &memory, int64_t component_bytes) {
    const int64_t packed = dimensions_ * component_bytes;
    Buffer gathered;
    char *on_device = gathered.reserve(memory, NBOR_DEVICE, count_ * packed);
    char *on_host = copy_.reserve(memory, NBOR_HOST, count_ * packed);
    for (int k = 0; k < dimensions_; ++k) {
        memory.reorder(NBOR_DEVICE, NBOR_COPY, count_, component_bytes,
                       {on_device + k * component_bytes, packed}, {components_[k], stride_});
        components_[k] = on_host + k * component_bytes;
    }
    stride_ = packed;
    memory.copy(NBOR_HOST, on_host, NBOR_DEVICE, on_device, count_ * packed);
}

void Positions::fail_on_position(int32_t particle, double x, double y, double z) {
    const bool finite = std::isfinite(x) && std::isfinite(y) && std::isfinite(z);
    fail(finite ? NBOR_LIMIT_EXCEEDED : NBOR_INVALID_ARGUMENT, "particle ", particle,
         " (from 0) is at (", x, ", ", y, ", ", z, "); positions must be finite and below 1e150");
}

} // namespace nbor::mpi
