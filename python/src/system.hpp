// DLPack arrays as an nbor_system. nbor/_system.py has checked their lengths and put them on one
// device.
#pragma once

#include <algorithm>
#include <array>

#include <nanobind/ndarray.h>

#include "python/src/context.hpp"

namespace nbor::python {

namespace nb = nanobind;

struct System {
    using Positions = nb::ndarray<nb::ro, nb::ndim<2>>;
    using Reals = nb::ndarray<nb::ro, nb::c_contig>;
    template <class Number>
    using Packed = nb::ndarray<const Number, nb::c_contig>;

    Positions positions;
    Packed<double> cells;
    std::array<int32_t, 3> periodic;
    Packed<int32_t> periodic_array;
    Reals radii;
    Packed<int32_t> types;
    Packed<int64_t> offsets;

    int64_t count() const { return static_cast<int64_t>(positions.shape(0)); }

    nbor_system in(Place place) const {
        nbor_system system{};
        system.struct_size = sizeof system;
        system.memory = place.memory();
        describe_positions(system);
        system.cell_array = cells.data();
        std::copy(periodic.begin(), periodic.end(), system.periodic);
        system.periodic_array = periodic_array.data();
        system.radii = radii.data();
        system.radius_bytes = static_cast<int32_t>(radii.itemsize());
        system.types = types.data();
        system.system_offsets = offsets.data();
        system.system_count = offsets.is_valid() ? static_cast<int64_t>(offsets.size()) - 1 : 0;
        return system;
    }

  private:
    // Columns that do not lie side by side are read as separate arrays.
    void describe_positions(nbor_system &system) const {
        const auto bytes = static_cast<int64_t>(positions.itemsize());
        const auto *x = static_cast<const char *>(positions.data());
        system.count = count();
        system.dimensions = static_cast<int32_t>(positions.shape(1));
        system.precision = bytes == 4 ? NBOR_F32 : NBOR_F64;
        system.positions = x;
        if (count() == 0)
            return;
        system.position_stride = count() > 1 ? positions.stride(0) * bytes : 0;
        if (positions.stride(1) == 1 && positions.stride(0) >= system.dimensions)
            return;
        if (system.dimensions > 1)
            system.positions_y = x + positions.stride(1) * bytes;
        if (system.dimensions > 2)
            system.positions_z = x + 2 * positions.stride(1) * bytes;
    }
};

} // namespace nbor::python
