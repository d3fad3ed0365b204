// An owning context over the C API, for C++17. A failed call throws nbor::Error.
// Structs are as in nbor.h, but a struct_size of 0 is filled in here.
#ifndef NBOR_CONTEXT_HPP
#define NBOR_CONTEXT_HPP

#include <memory>
#include <stdexcept>
#include <string>

#include <nbor.h>

namespace nbor {
// This keeps the names apart from those inside a static libnbor.
inline namespace api {

class Error : public std::runtime_error {
  public:
    Error(nbor_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    nbor_status status() const { return status_; }

  private:
    nbor_status status_;
};

inline void check(nbor_status status) {
    if (status != NBOR_OK)
        throw Error(status, nbor_last_error());
}

// Returns the struct with its struct_size set.
template <class Struct>
Struct sized(Struct value = {}) {
    value.struct_size = value.struct_size ? value.struct_size : sizeof value;
    return value;
}

class Context {
  public:
    explicit Context(nbor_options options) {
        options = sized(options);
        nbor_context *context = nullptr;
        check(nbor_init(&options, &context));
        context_.reset(context);
    }

    // This serves the calls that have no member here.
    nbor_context *get() const { return context_.get(); }

    void set_options(nbor_options options) {
        options = sized(options);
        check(nbor_set_options(get(), &options));
    }

    void build(nbor_system system) {
        system = sized(system);
        check(nbor_build(get(), &system));
    }

    // Returns whether the list was built anew.
    bool update(nbor_system system) {
        system = sized(system);
        int32_t rebuilt = 0;
        check(nbor_update(get(), &system, &rebuilt));
        return rebuilt != 0;
    }

    bool is_stale(nbor_system system) const {
        system = sized(system);
        int32_t stale = 0;
        check(nbor_check(get(), &system, &stale));
        return stale != 0;
    }

    void enqueue(nbor_system system, bool force = false) {
        system = sized(system);
        check(nbor_enqueue(get(), &system, force ? 1 : 0));
    }

    void wait() const { check(nbor_wait(get())); }

    nbor_list list(int32_t memory = NBOR_HOST) const {
        auto list = sized<nbor_list>();
        check(nbor_get(get(), memory, &list));
        return list;
    }

    nbor_tiles tiles(int32_t memory = NBOR_HOST) const {
        auto tiles = sized<nbor_tiles>();
        check(nbor_get_tiles(get(), memory, &tiles));
        return tiles;
    }

    nbor_statistics statistics() const {
        auto statistics = sized<nbor_statistics>();
        check(nbor_get_statistics(get(), &statistics));
        return statistics;
    }

  private:
    struct Free {
        void operator()(nbor_context *context) const { nbor_free(context); }
    };

    std::unique_ptr<nbor_context, Free> context_;
};

} // namespace api
} // namespace nbor

#endif
