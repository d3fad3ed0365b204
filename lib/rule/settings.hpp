// Checked options, with what follows from them.
#pragma once

#include <vector>

#include "lib/base/storage.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

struct Settings {
    // Throws if the options are invalid.
    explicit Settings(const nbor_options &given);

    bool uses_action(int32_t action) const;

    // The rule, with its tables copied into a buffer of that space.
    Rule rule_in(Space &space, Buffer<char> &tables) const;

    nbor_options options; // with defaults filled in, and type_cutoffs null
    Rule rule;            // without its tables
    std::vector<double> type_cutoffs, type_radii;
    std::vector<float> type_fractions;
};

// A system has the rows and is named by the entries, or is one of two point sets.
enum class Role { both, sources, points };

// These throw if the system is invalid, or lacks what the settings need. They read no array.
Input make_input(const nbor_system &given, const Settings &settings, Role role = Role::both);
Input make_input(const nbor_system &system, const Settings &settings,
                 const nbor_tree_request &request);

// Throws if the request is invalid. Fills in its defaults.
nbor_tree_request checked(nbor_tree_request request);

void require_memory(int32_t memory, const char *name);

} // namespace nbor
