// A finished list as Python arrays: views of its context's own, or new ones that it is written to.
#pragma once

#include <cstring>
#include <optional>
#include <utility>

#include <nanobind/ndarray.h>

#include "python/src/loans.hpp"
#include "python/src/quantities.hpp"
#include "python/src/signals.hpp"

namespace nbor::python {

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

class Results {
  public:
    // j counts through this many particles.
    Results(const Quantities &quantities, const Context &context, int64_t particles)
        : quantities_(quantities), context_(context), list_(context.list()),
          target_(quantities.target_for(list_, particles)) {}

    int64_t bytes() const {
        int64_t sum = 0;
        for (const Quantity &quantity : quantities_.each)
            sum += bytes_of(quantity);
        return sum;
    }

    // What view() needs beside the list.
    int64_t room_bytes() const {
        int64_t sum = 0;
        for (const Quantity &quantity : quantities_.each)
            sum += room_for(quantity);
        return sum;
    }

    // NumPy views of a CSR list on the host, and of `room` for what the list lacks. They keep
    // `owner` alive.
    nb::list view(char *room, nb::handle owner) const {
        nb::list arrays;
        for (const Quantity &quantity : quantities_.each) {
            if (!is_in_list(quantity))
                copy_to(quantity, room);
            arrays.append(
                as_numpy(quantity, is_in_list(quantity) ? quantity.in_list(list_) : room, owner));
            room += room_for(quantity);
        }
        return arrays;
    }

    // NumPy copies of a CSR list on the host.
    nb::list copy() const {
        nb::list arrays;
        for (const Quantity &quantity : quantities_.each) {
            auto *data = new char[bytes_of(quantity)];
            const nb::capsule owner = Loan::of_copy(data);
            copy_to(quantity, data);
            arrays.append(as_numpy(quantity, data, owner));
        }
        return arrays;
    }

    // Any list, in arrays of the framework, whose allocator orders their reuse on its streams.
    // Arrays of a fixed size are written without a wait.
    nb::list write(nb::handle framework) const {
        nb::list arrays;
        const auto add = [&](const nb::list &shape, const char *dtype) {
            const nb::object array = framework.attr("empty")(nb::tuple(shape), dtype);
            arrays.append(array);
            return nb::cast<nb::ndarray<>>(framework.attr("export")(array)).data();
        };
        nbor_export_target target = target_;
        for (const Quantity &quantity : quantities_.each)
            target.*quantity.in_target = add(shape_of(quantity), dtype_of(quantity));
        if (quantities_.width) {
            nb::list rows;
            rows.append(list_.rows);
            target.counts = add(rows, quantities_.wide_indices ? "int64" : "int32");
        } else if (quantities_.capacity) {
            target.entries = static_cast<int64_t *>(add(nb::list(), "int64"));
        }
        const LongCall call;
        if (quantities_.is_fixed())
            check(nbor_enqueue_export(context_.get(), &target));
        else if (list_.entries > 0)
            check(nbor_export(context_.get(), &target));
        return arrays;
    }

  private:
    bool has_8_bytes(const Quantity &quantity) const {
        return quantity.is_real ? list_.precision == NBOR_F64 : quantities_.wide_indices;
    }
    bool is_widened(const Quantity &quantity) const {
        return !quantity.is_real && quantities_.wide_indices;
    }
    bool is_in_list(const Quantity &quantity) const {
        return quantity.in_list && !is_widened(quantity);
    }
    int64_t items_of(const Quantity &quantity) const {
        return list_.entries * static_cast<int64_t>(quantity.columns);
    }
    int64_t bytes_of(const Quantity &quantity) const {
        return items_of(quantity) * (has_8_bytes(quantity) ? 8 : 4);
    }
    // Code that PyTorch compiles takes the results of an operator to be aligned.
    int64_t room_for(const Quantity &quantity) const {
        return is_in_list(quantity) ? 0 : (bytes_of(quantity) + 63) / 64 * 64;
    }

    const char *dtype_of(const Quantity &quantity) const {
        return quantity.is_real ? (has_8_bytes(quantity) ? "float64" : "float32")
                                : (has_8_bytes(quantity) ? "int64" : "int32");
    }

    nb::list shape_of(const Quantity &quantity) const {
        nb::list shape;
        shape.append(quantities_.width ? list_.rows : target_.capacity);
        if (quantities_.width)
            shape.append(target_.pitch);
        if (quantity.columns > 1)
            shape.append(quantity.columns);
        return shape;
    }

    nb::object as_numpy(const Quantity &quantity, const void *data, nb::handle owner) const {
        const size_t shape[] = {static_cast<size_t>(list_.entries), quantity.columns};
        nb::dlpack::dtype dtype = quantity.is_real ? nb::dtype<float>() : nb::dtype<int32_t>();
        dtype.bits = has_8_bytes(quantity) ? 64 : 32;
        return nb::cast(nb::ndarray<nb::numpy>(
            const_cast<void *>(data), quantity.columns > 1 ? 2 : 1, shape, owner, nullptr, dtype));
    }

    // From a CSR list on the host.
    void copy_to(const Quantity &quantity, char *destination) const {
        // Getting the GIL back can take longer than a short copy.
        std::optional<LongCall> call;
        if (!quantity.in_list || bytes_of(quantity) > 1 << 20)
            call.emplace();
        if (!quantity.in_list) {
            nbor_export_target target = target_;
            target.*quantity.in_target = destination;
            check(nbor_export(context_.get(), &target));
            return;
        }
        constexpr int64_t between_stops = 1 << 22;
        const int64_t items = items_of(quantity);
        const int64_t item_bytes = has_8_bytes(quantity) ? 8 : 4;
        const auto *source = static_cast<const char *>(quantity.in_list(list_));
        for (int64_t done = 0; done < items; done += between_stops) {
            if (done > 0 && LongCall::should_stop(nullptr))
                throw Error(NBOR_INTERRUPTED, Set::positions);
            const int64_t count = std::min(between_stops, items - done);
            if (is_widened(quantity))
                widen(reinterpret_cast<const int32_t *>(source) + done, count,
                      reinterpret_cast<int64_t *>(destination) + done);
            else
                std::memcpy(destination + done * item_bytes, source + done * item_bytes,
                            count * item_bytes);
        }
    }

    const Quantities &quantities_;
    const Context &context_;
    nbor_list list_;
    nbor_export_target target_;
};

} // namespace nbor::python
