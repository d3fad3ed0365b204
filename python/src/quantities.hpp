// The arrays that a caller can ask for by letter, and where the C API has each.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "python/src/context.hpp"

namespace nbor::python {

struct Quantity {
    char letter;
    int32_t output;
    bool is_real;
    size_t columns;
    const void *(*in_list)(const nbor_list &); // null if only an export has it
    void *nbor_export_target::*in_target;
};

template <auto field>
const void *field_of(const nbor_list &list) {
    return list.*field;
}

inline constexpr std::array<Quantity, 6> all_quantities{{
    {'i', NBOR_ROW_INDICES, false, 1, field_of<&nbor_list::row_indices>,
     &nbor_export_target::row_indices},
    {'j', 0, false, 1, field_of<&nbor_list::neighbors>, &nbor_export_target::neighbors},
    {'S', NBOR_SHIFTS, false, 3, field_of<&nbor_list::shifts>, &nbor_export_target::shifts},
    {'d', NBOR_DISTANCES, true, 1, field_of<&nbor_list::distances>, &nbor_export_target::distances},
    {'D', NBOR_VECTORS, true, 3, field_of<&nbor_list::vectors>, &nbor_export_target::vectors},
    {'r', 0, false, 1, nullptr, &nbor_export_target::reverse},
}};

// What the caller asked for, in their order. No letter comes twice.
struct Quantities {
    std::vector<Quantity> each;
    bool wide_indices;
    // With either of these, the arrays have a fixed size, and a count follows them.
    std::optional<int64_t> capacity, width;

    static Quantities of(std::string_view letters, bool wide_indices,
                         std::optional<int64_t> capacity, std::optional<int64_t> width) {
        Quantities quantities{{}, wide_indices, capacity, width};
        for (const char letter : letters) {
            const auto found = std::ranges::find(all_quantities, letter, &Quantity::letter);
            if (found == all_quantities.end())
                throw std::invalid_argument("quantities has an unknown letter");
            quantities.each.push_back(*found);
        }
        return quantities;
    }

    bool is_fixed() const { return capacity || width; }
    int64_t fixed_slots(int64_t rows) const { return width ? rows * *width : capacity.value_or(0); }

    int32_t outputs() const {
        int32_t outputs = 0;
        for (const Quantity &quantity : each)
            outputs |= quantity.output;
        return is_fixed() ? outputs & ~NBOR_ROW_INDICES : outputs;
    }

    // The arrays are still to be set. Unused slots name the last of the particles.
    nbor_export_target target_for(const nbor_list &list, int64_t particles) const {
        nbor_export_target target{};
        target.struct_size = sizeof target;
        target.memory = list.memory;
        target.layout = width ? NBOR_PADDED : NBOR_CSR;
        target.index_bytes = wide_indices ? 8 : 4;
        target.pitch = width.value_or(0);
        target.capacity = is_fixed() ? fixed_slots(list.rows) : list.entries;
        target.fill = std::max<int64_t>(particles - 1, 0);
        return target;
    }
};

} // namespace nbor::python
