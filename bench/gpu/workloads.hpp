// What the GPU benchmarks build: full lists of periodic cubes, from wrapped float positions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "systems.hpp"

namespace bench {

struct Workload {
    // Takes particles in a cube.
    Workload(const Particles &particles, double list_radius, bool padded_with_shifts = false);

    std::vector<float> positions;
    float edge;
    double radius;
    int32_t layout;

    [[nodiscard]] int count() const { return static_cast<int>(positions.size() / 3); }
    [[nodiscard]] bool with_shifts() const { return layout == NBOR_PADDED; }
    [[nodiscard]] nbor_options options(int32_t backend) const;
    [[nodiscard]] nbor_system host_system() const;
    [[nodiscard]] nbor_system device_system(const void *device_positions) const;
};

// For an H100. Zero is no target.
struct Targets {
    double build_microseconds = 0;
    double speedup = 0; // of the build, over the better baseline
    double replay_microseconds = 0;
};

struct Benchmark {
    std::string name;
    std::string description;
    Targets targets;
    std::function<Workload()> make;
};

std::vector<Benchmark> all_benchmarks();

} // namespace bench
