// A workload on the GPU, and the ways to time it.
#pragma once

#include <functional>

#include "answer.hpp"
#include "device.hpp"
#include "table.hpp"

namespace bench {

struct Trial {
    // Prints the workload's heading.
    explicit Trial(const Benchmark &chosen);

    // Enough replays in a row to hide the wait at their end.
    [[nodiscard]] int replays_per_wait() const { return workload.count() < 10'000 ? 100 : 4; }

    const Benchmark &benchmark;
    Workload workload;
    Answer answer;
    DeviceArena arena;
    const float *positions;
    nbor_system system;
    nbor_options options;
};

// The median of a few calls after a warm-up: good enough to choose between many settings.
double rough_seconds(const std::function<void()> &work);

inline std::string microseconds(double seconds) {
    return fixed(seconds * 1e6, 1);
}

// Times nbor and the baselines, prints their figures, and adds those with a target to the table.
void compare(Trial &trial, Table &targets);

// Times nbor over its tuning settings, prints them all, and adds the best to the table.
void sweep(Trial &trial, Table &best);

} // namespace bench
