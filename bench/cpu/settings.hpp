// What the command line can change in every workload.
#pragma once

#include "context.hpp"
#include "systems.hpp"

#include <string>

namespace bench {

struct Settings {
    double seconds = 2;      // of timing, for each table
    std::string case_filter; // only cases whose name contains it
    double cell_size = 0;
    int32_t group_size = 0;
    int32_t instruction_set = 0;

    // A half list, on one thread.
    [[nodiscard]] nbor_options options(double cutoff = melt_cutoff, double skin = melt_skin) const {
        auto options = sized<nbor_options>();
        options.backend = NBOR_CPU;
        options.threads = 1;
        options.cutoff = cutoff;
        options.skin = skin;
        options.pairs = NBOR_HALF;
        options.cell_size = cell_size;
        options.group_size = group_size;
        options.instruction_set = instruction_set;
        return options;
    }

    [[nodiscard]] bool selects(const std::string &name) const {
        return name.find(case_filter) != std::string::npos;
    }
};

// A copy of the options with one field changed.
template <typename Field, typename Value>
nbor_options with(nbor_options options, Field nbor_options::*field, Value value) {
    options.*field = value;
    return options;
}

} // namespace bench
