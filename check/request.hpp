// The command line of nbor-check.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace check {

extern const char *const usage;

struct Choice {
    int32_t backend;
    std::optional<int32_t> gpu; // without one, all of the backend's
    bool required;
};

struct Request {
    bool help = false;
    bool version = false;
    int64_t particles = 100'000;
    std::vector<Choice> choices;
};

// Throws std::invalid_argument with what is wrong.
Request read_request(const std::vector<std::string_view> &arguments);

} // namespace check
