// An owned nbor_context whose failures throw.
#pragma once

#include <nbor.h>

#include <memory>
#include <stdexcept>

namespace bench {

inline void require(nbor_status status) {
    if (status != NBOR_OK)
        throw std::runtime_error(nbor_last_error());
}

// One of the API's structs, with its size set and every field at its default.
template <typename Struct>
Struct sized() {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

// A copy of the struct with one field changed.
template <typename Struct, typename Field, typename Value>
Struct with(Struct original, Field Struct::*field, Value value) {
    original.*field = value;
    return original;
}

class Context {
  public:
    explicit Context(const nbor_options &options) {
        nbor_context *context = nullptr;
        require(nbor_init(&options, &context));
        context_.reset(context);
    }

    [[nodiscard]] nbor_context *get() const { return context_.get(); }

    void build(const nbor_system &system) { require(nbor_build(get(), &system)); }

    void build_index(const nbor_system &system) { require(nbor_build_index(get(), &system)); }
    void search(const nbor_system &points) { require(nbor_search(get(), &points)); }

    [[nodiscard]] nbor_list list(int32_t memory = NBOR_HOST) {
        auto list = sized<nbor_list>();
        require(nbor_get(get(), memory, &list));
        return list;
    }

    [[nodiscard]] nbor_tiles tiles() {
        auto tiles = sized<nbor_tiles>();
        require(nbor_get_tiles(get(), NBOR_HOST, &tiles));
        return tiles;
    }

    [[nodiscard]] nbor_statistics statistics() const {
        auto statistics = sized<nbor_statistics>();
        require(nbor_get_statistics(get(), &statistics));
        return statistics;
    }

  private:
    std::unique_ptr<nbor_context, decltype(&nbor_free)> context_{nullptr, nbor_free};
};

} // namespace bench
