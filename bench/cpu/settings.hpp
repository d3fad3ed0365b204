// What the command line can change in every workload.
#pragma once

#include "context.hpp"
#include "systems.hpp"
#include "timing.hpp"

#include <algorithm>
#include <string>

namespace bench {

struct Settings {
    double seconds = 2; // of timing, for each table
    int rounds = 5;     // at least
    Clock clock = Clock::wall;
    std::string case_filter; // only cases whose name contains it
    double scale = 1;
    uint32_t seed = 1;
    bool peers = true;
    nbor_options tuning = sized<nbor_options>();

    // The rule's list, on one thread.
    [[nodiscard]] nbor_options options(nbor_options rule) const {
        rule.backend = NBOR_CPU;
        rule.threads = 1;
        rule.method = tuning.method;
        rule.cell_size = tuning.cell_size;
        rule.leaf_size = tuning.leaf_size;
        rule.group_size = tuning.group_size;
        rule.instruction_set = tuning.instruction_set;
        return rule;
    }

    // A half list.
    [[nodiscard]] nbor_options options(double cutoff = melt_cutoff, double skin = melt_skin) const {
        auto rule = sized<nbor_options>();
        rule.cutoff = cutoff;
        rule.skin = skin;
        rule.pairs = NBOR_HALF;
        return options(rule);
    }

    [[nodiscard]] bool selects(const std::string &name) const {
        return name.find(case_filter) != std::string::npos;
    }

    [[nodiscard]] int scaled(int count) const {
        constexpr int fewest = 100;
        return static_cast<int>(std::clamp<double>(count * scale, fewest, INT32_MAX / 2));
    }

    [[nodiscard]] std::vector<Summary> time(const std::vector<Task> &tasks) const {
        return time_interleaved(tasks, seconds, rounds, clock);
    }
};

} // namespace bench
