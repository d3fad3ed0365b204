// Holds the checked options, and what follows from them.
#pragma once

#include <vector>

#include "lib/base/storage.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

struct Settings {
    // Throws if the options are invalid.
    explicit Settings(const nbor_options &given);

    bool uses_action(int32_t action) const;

    // Returns the rule, with its tables copied into a buffer in the given space.
    Rule rule_in(Space &space, Buffer<char> &tables) const;

    nbor_options options; // The defaults are filled in, and type_cutoffs is null.
    Rule rule;            // The pointers to its tables are null; rule_in() sets them.
    std::vector<double> type_cutoffs, type_radii;
    std::vector<float> type_fractions;

  private:
    void take_table(const nbor_options &given);
};

// A system supplies the rows (points), the particles that the entries name (sources), or both.
enum class Role { both, sources, points };

// These throw if the system is invalid, or lacks what the settings need. They read no array.
Input make_input(const nbor_system &given, const Settings &settings, Role role = Role::both);
Input make_input(const nbor_system &system, const Settings &settings,
                 const nbor_tree_request &request);

// Returns the request with its defaults filled in, or throws if it is invalid.
nbor_tree_request checked(nbor_tree_request request);

void require_memory(int32_t memory, const char *name);

} // namespace nbor
