// The GPU workloads that have no baseline: the tree, batches, two sets, nearest neighbors and
// gravity. They need only nbor's API, so they run on the emulator too.
#pragma once

#include <functional>
#include <string>

#include "problems.hpp"
#include "table.hpp"

namespace bench {

struct Job {
    std::string name;
    std::string description;
    std::function<Problem(double scale)> make; // scale multiplies the number of particles
    double target_microseconds = 0;            // for an H100
    bool suits_cells = false;                  // so that they are timed too
    bool is_gravity = false;
};

std::vector<Job> all_jobs();

struct JobSettings {
    enum Extent { profile, compare, sweep };

    Extent extent = compare;
    int32_t backend = NBOR_CUDA;
    double scale = 1;
    // The seconds that a call takes. It makes at least one.
    std::function<double(const std::function<void()> &)> time{};
};

// Prints the job's times, and adds a line to the summary. Throws unless each result is NBOR_CPU's.
void run_job(const Job &job, const JobSettings &settings, Table &summary);

} // namespace bench
