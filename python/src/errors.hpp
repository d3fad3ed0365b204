// The library's errors, with the names of the Python arguments that they are about.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "nbor.h"

namespace nbor::python {

// Says whose arrays a call has read.
enum class Set { positions, queries };

// Puts the arguments before the library's message, which has the names of the C API.
inline std::string with_arguments(std::string message, Set set) {
    struct Name {
        std::string_view in_c, of_positions, of_queries = of_positions;
    };
    static constexpr Name names[] = {
        {"positions: ", "positions", "queries"},
        {"positions and cell", "positions", "positions, queries"},
        {"nearest: ", "positions", "positions, queries"},
        {"radii: ", "radii", "query_radii"},
        {"system.radii", "radii", "query_radii"},
        {"source_types: ", "types"},
        {"types: ", "types", "query_types"},
        {"system.types", "types", "query_types"},
        {"system_offsets", "offsets", "query_offsets"},
        {"system_count", "offsets", "offsets, query_offsets"},
        {"options.pairs", "half"},
        {"nbor_search", "queries"},
        {"options.cutoff", "cutoff"},
        {"options.type_c", "cutoff"},
        {"options.radius_rule", "radius_rule"},
        {"options.nearest", "nearest"},
        {"options.skin", "skin"},
        {"options.threads", "threads"},
        {"analysis.edges", "edges"},
        {"analysis.bins", "edges"},
        {"target.index_bytes", "index_dtype"},
    };
    std::vector<std::string_view> found;
    for (const Name &name : names) {
        const size_t place = message.find(name.in_c);
        if (place == std::string::npos)
            continue;
        const std::string_view argument = set == Set::queries ? name.of_queries : name.of_positions;
        if (std::ranges::find(found, argument) == found.end())
            found.push_back(argument);
        // The library's own heading would name the wrong set, or repeat this one.
        if (name.in_c.ends_with(": "))
            message.erase(0, place + name.in_c.size());
    }
    std::string heading;
    for (const std::string_view argument : found)
        heading.append(heading.empty() ? "" : ", ").append(argument);
    return found.empty() ? message : heading + ": " + message;
}

struct Error : std::runtime_error {
    Error(nbor_status status, Set set)
        : std::runtime_error(with_arguments(nbor_last_error(), set)), status(status) {}

    bool is_bad_input() const {
        return status == NBOR_INVALID_ARGUMENT || status == NBOR_LIMIT_EXCEEDED;
    }

    nbor_status status;
};

inline void check(nbor_status status, Set set = Set::positions) {
    if (status != NBOR_OK)
        throw Error(status, set);
}

} // namespace nbor::python
