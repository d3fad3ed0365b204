// An nbor_context that frees itself, with the options that Python can ask for.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "python/src/errors.hpp"

namespace nbor::python {

struct Options {
    int32_t outputs = 0;
    double cutoff = 0;
    int32_t type_count = 0;
    std::vector<double> type_cutoffs;
    int32_t radius_rule = 0;
    double skin = 0;
    bool trim = false, half = false, sorted = false, self_pairs = false;
    int32_t nearest = 0;
    int32_t threads = 0;
    int64_t max_bytes = 0;
    nbor_stop_check should_stop = nullptr;

    bool operator==(const Options &) const = default;
};

// Where the arrays are, and where the work is done.
struct Place {
    int32_t gpu; // negative: the host
    uintptr_t stream;

    bool on_host() const { return gpu < 0; }
    int32_t memory() const { return on_host() ? NBOR_HOST : NBOR_DEVICE; }
    void *stream_handle() const {
        return reinterpret_cast<void *>(stream); // NOLINT(performance-no-int-to-ptr)
    }
    bool operator==(const Place &) const = default;
};

class Context {
  public:
    Context(const Options &options, Place place, int32_t layout, int64_t reserved_entries = 0)
        : options_(options), place_(place) {
        nbor_options c{};
        c.struct_size = sizeof c;
        c.threads = options.threads;
        c.gpu = place.on_host() ? 0 : NBOR_GPU(place.gpu);
        c.stream = place.stream_handle();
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
        c.max_bytes = options.max_bytes;
        c.reserved_entries = reserved_entries;
        c.should_stop = options.should_stop;
        nbor_context *context = nullptr;
        check(nbor_init(&c, &context));
        context_.reset(context);
    }

    virtual ~Context() = default;

    nbor_context *get() const { return context_.get(); }
    const Options &options() const { return options_; }
    Place place() const { return place_; }

    void set_stream(uintptr_t stream) {
        place_.stream = stream;
        check(nbor_set_stream(get(), place_.stream_handle()));
    }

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
