// Collects what launches and runtime calls cost, and prints it.
#pragma once

#include <cstdio>
#include <map>
#include <string>

#pragma GCC visibility push(default)
#include "ptxsim.h"
#pragma GCC visibility pop
#include "run/launch.hpp"

namespace ptxsim {

struct LaunchRecord {
    Kernel *kernel;
    uint64_t blocks;
    int threads;
    int shared_bytes;
    double ptx = 0, active_lanes = 0, sass = 0, sass_by_line = 0, fp64 = 0, local = 0;
    Traffic traffic;
};

struct LineCost {
    double ptx = 0, active_lanes = 0, sass = 0;
};

struct Profile {
    bool is_on = false;
    std::vector<LaunchRecord> launches;
    std::map<Kernel *, std::map<int, LineCost>> places;
    int synchronizations = 0, allocations = 0, copies = 0, fills = 0;
    double transferred_bytes = 0;
    double host_seconds = 0; // spent interpreting

    void run(const Launch &launch);
    ptxsim_totals totals(double scale) const;
    void print(std::FILE *file, int detail) const;
};

Profile &profile();

} // namespace ptxsim
