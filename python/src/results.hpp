// A finished list as Python arrays: views of its context's own, or new ones that it is written to.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "python/src/context.hpp"

namespace nbor::python {

namespace nb = nanobind;

struct Quantity {
    char letter;
    int32_t output;
    bool is_real;
    size_t columns;
    const void *(*in_list)(const nbor_list &);
    void *nbor_export_target::*in_target;
};

template <auto field>
const void *field_of(const nbor_list &list) {
    return list.*field;
}

constexpr std::array<Quantity, 5> all_quantities{{
    {'i', NBOR_ROW_INDICES, false, 1, field_of<&nbor_list::row_indices>,
     &nbor_export_target::row_indices},
    {'j', 0, false, 1, field_of<&nbor_list::neighbors>, &nbor_export_target::neighbors},
    {'S', NBOR_SHIFTS, false, 3, field_of<&nbor_list::shifts>, &nbor_export_target::shifts},
    {'d', NBOR_DISTANCES, true, 1, field_of<&nbor_list::distances>, &nbor_export_target::distances},
    {'D', NBOR_VECTORS, true, 3, field_of<&nbor_list::vectors>, &nbor_export_target::vectors},
}};

// Stores alone would fetch their cache lines one after another, at half the speed.
inline void widen(const int32_t *from, int64_t count, int64_t *to) {
    constexpr int64_t step = 16;
    constexpr int64_t ahead = 512;
    int64_t done = 0;
    for (; done + ahead + step <= count; done += step) {
        __builtin_prefetch(from + done + ahead);
        __builtin_prefetch(to + done + ahead, 1);
        __builtin_prefetch(to + done + ahead + step / 2, 1);
        std::copy_n(from + done, step, to + done);
    }
    std::copy(from + done, from + count, to + done);
}

// One quantity of one list, as the caller gets it.
struct Result {
    const Quantity &quantity;
    const nbor_list &list;
    bool widened; // from the list's 32-bit integers

    bool has_8_bytes() const { return quantity.is_real ? list.precision == NBOR_F64 : widened; }
    int64_t items() const { return list.entries * static_cast<int64_t>(quantity.columns); }
    int64_t bytes() const { return items() * (has_8_bytes() ? 8 : 4); }

    nb::object as_numpy(const void *data, nb::handle owner) const {
        const size_t shape[] = {static_cast<size_t>(list.entries), quantity.columns};
        nb::dlpack::dtype dtype = quantity.is_real ? nb::dtype<float>() : nb::dtype<int32_t>();
        dtype.bits = has_8_bytes() ? 64 : 32;
        return nb::cast(nb::ndarray<nb::numpy>(
            const_cast<void *>(data), quantity.columns > 1 ? 2 : 1, shape, owner, nullptr, dtype));
    }

    nb::object empty_in(nb::handle framework) const {
        const nb::tuple shape = quantity.columns > 1
                                    ? nb::make_tuple(list.entries, quantity.columns)
                                    : nb::make_tuple(list.entries);
        return framework.attr("empty")(shape, quantity.is_real
                                                  ? (has_8_bytes() ? "float64" : "float32")
                                                  : (has_8_bytes() ? "int64" : "int32"));
    }

    // From a CSR list on the host.
    void copy_to(void *destination) const {
        // Getting the GIL back can take longer than a short copy.
        std::optional<nb::gil_scoped_release> released;
        if (bytes() > 1 << 20)
            released.emplace();
        if (widened)
            widen(static_cast<const int32_t *>(quantity.in_list(list)), items(),
                  static_cast<int64_t *>(destination));
        else if (items() > 0)
            std::memcpy(destination, quantity.in_list(list), bytes());
    }
};

// What the caller asked for, in their order.
class Quantities {
  public:
    Quantities(std::string_view letters, bool wide_indices)
        : letters_(letters), wide_indices_(wide_indices) {
        if (letters.empty() || letters.find_first_not_of("ijSdD") != std::string_view::npos)
            throw std::invalid_argument("quantities is '" + letters_ +
                                        "'; it must be one or more of the letters in 'ijSdD'");
    }

    int32_t outputs() const {
        int32_t outputs = 0;
        for (const Quantity &quantity : all_quantities)
            outputs |= has(quantity) ? quantity.output : 0;
        return outputs;
    }

    int64_t bytes(const nbor_list &list, bool only_widened) const {
        int64_t sum = 0;
        for (const Quantity &quantity : all_quantities)
            if (const Result result = result_of(quantity, list);
                has(quantity) && (result.widened || !only_widened))
                sum += result.bytes();
        return sum;
    }

    // NumPy views of a CSR list on the host, and of `room` for what is widened. They keep `owner`
    // alive.
    nb::list view(const nbor_list &list, char *room, nb::handle owner) const {
        return make_each(list, [&](const Result &result) {
            if (!result.widened)
                return result.as_numpy(result.quantity.in_list(list), owner);
            result.copy_to(room);
            return result.as_numpy(std::exchange(room, room + result.bytes()), owner);
        });
    }

    // NumPy copies of a CSR list on the host.
    nb::list copy(const nbor_list &list) const {
        return make_each(list, [](const Result &result) {
            auto *data = new char[result.bytes()];
            const nb::capsule owner(data,
                                    [](void *own) noexcept { delete[] static_cast<char *>(own); });
            result.copy_to(data);
            return result.as_numpy(data, owner);
        });
    }

    // Any list, in arrays of the framework, whose allocator orders their reuse on its streams.
    nb::list write(const Context &context, const nbor_list &list, nb::handle framework) const {
        nbor_export_target target{};
        target.struct_size = sizeof target;
        target.memory = list.memory;
        target.layout = NBOR_CSR;
        target.index_bytes = wide_indices_ ? 8 : 4;
        target.capacity = list.entries;
        nb::list arrays = make_each(list, [&](const Result &result) {
            nb::object array = result.empty_in(framework);
            target.*result.quantity.in_target =
                nb::cast<nb::ndarray<>>(framework.attr("export")(array)).data();
            return array;
        });
        if (list.entries > 0) {
            const nb::gil_scoped_release released;
            check(nbor_export(context.get(), &target));
        }
        return arrays;
    }

  private:
    bool has(const Quantity &quantity) const {
        return letters_.find(quantity.letter) != std::string::npos;
    }

    Result result_of(const Quantity &quantity, const nbor_list &list) const {
        return {quantity, list, wide_indices_ && !quantity.is_real};
    }

    // A repeated letter gives the same array again.
    template <class Make>
    nb::list make_each(const nbor_list &list, const Make &make) const {
        nb::list arrays;
        for (const char letter : letters_) {
            const size_t first = letters_.find(letter);
            if (first < arrays.size())
                arrays.append(arrays[first]);
            else
                arrays.append(make(result_of(
                    *std::ranges::find(all_quantities, letter, &Quantity::letter), list)));
        }
        return arrays;
    }

    std::string letters_;
    bool wide_indices_;
};

} // namespace nbor::python
