// An nbor_context that frees itself, with the options that Python can ask for.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "nbor.h"

namespace nbor::python {

struct Error : std::runtime_error {
    explicit Error(nbor_status status) : std::runtime_error(nbor_last_error()), status(status) {}
    nbor_status status;
};

inline void check(nbor_status status) {
    if (status != NBOR_OK)
        throw Error(status);
}

struct Options {
    int32_t outputs;
    double cutoff;
    int32_t type_count;
    std::vector<double> type_cutoffs;
    int32_t radius_rule;
    double skin;
    bool trim, half, sorted, self_pairs;
    int32_t nearest;
    int32_t threads;

    bool operator==(const Options &) const = default;
};

// Where the arrays are, and where the work is done.
struct Place {
    int32_t gpu; // negative: the host
    uintptr_t stream;

    bool on_host() const { return gpu < 0; }
    int32_t memory() const { return on_host() ? NBOR_HOST : NBOR_DEVICE; }
    bool operator==(const Place &) const = default;
};

class Context {
  public:
    Context(const Options &options, Place place, int32_t layout)
        : options_(options), place_(place) {
        nbor_options c{};
        c.struct_size = sizeof c;
        c.threads = options.threads;
        c.gpu = place.on_host() ? 0 : NBOR_GPU(place.gpu);
        c.stream = reinterpret_cast<void *>(place.stream); // NOLINT(performance-no-int-to-ptr)
        c.cutoff = options.cutoff;
        c.skin = options.skin;
        c.pairs = options.half ? NBOR_HALF_BY_INDEX : NBOR_FULL;
        c.layout = layout;
        // From other layouts nbor_export derives the row indices.
        c.outputs = layout == NBOR_CSR ? options.outputs : options.outputs & ~NBOR_ROW_INDICES;
        c.sorted = options.sorted;
        c.self_pairs = options.self_pairs;
        c.radius_rule = options.radius_rule;
        c.type_count = options.type_count;
        c.type_cutoffs = options.type_count > 0 ? options.type_cutoffs.data() : nullptr;
        c.trim = options.trim;
        c.nearest = options.nearest;
        nbor_context *context = nullptr;
        check(nbor_init(&c, &context));
        context_.reset(context);
    }

    nbor_context *get() const { return context_.get(); }
    const Options &options() const { return options_; }
    Place place() const { return place_; }

    nbor_list list() const {
        nbor_list list{};
        list.struct_size = sizeof list;
        check(nbor_get(get(), place_.memory(), &list));
        return list;
    }

    int64_t bytes() const {
        nbor_statistics statistics{};
        statistics.struct_size = sizeof statistics;
        check(nbor_get_statistics(get(), &statistics));
        return statistics.host_bytes + statistics.device_bytes;
    }

  private:
    Options options_;
    Place place_;
    std::unique_ptr<nbor_context, decltype(&nbor_free)> context_{nullptr, nbor_free};
};

} // namespace nbor::python
