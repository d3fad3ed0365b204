// Checked options, with what follows from them.
#pragma once

#include <vector>

#include "lib/pair_rule.hpp"
#include "lib/storage.hpp"

namespace nbor {

struct Settings {
    // Throws if the options are invalid.
    explicit Settings(const nbor_options &given);

    bool uses_action(int32_t action) const;

    // The rule, with its tables copied into a buffer of that space.
    Rule rule_in(Space &space, Buffer<char> &tables) const;

    nbor_options options; // with defaults filled in, and type_cutoffs null
    Rule rule;            // without its tables
    std::vector<double> type_cutoffs;
    std::vector<float> type_fractions;
};

// Throws if the system is invalid, or lacks what the settings need. Reads none of its arrays.
Input make_input(const nbor_system &system, const Settings &settings);

void require_memory(int32_t memory, const char *name);

} // namespace nbor
