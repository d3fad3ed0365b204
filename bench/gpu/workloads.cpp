#include "workloads.hpp"

#include <cmath>
#include <numbers>

#include "clouds.hpp"
#include "context.hpp"
#include "liquid.hpp"

namespace bench {
namespace {

constexpr double liquid_radius = melt_cutoff + melt_skin;

double radius_holding(double neighbors, double density) {
    return std::cbrt(neighbors / density * 3 / (4 * std::numbers::pi));
}

// In the order that an MD engine keeps its atoms in.
Workload sorted_workload(Particles particles, double radius) {
    return {sorted_by_bin(std::move(particles), radius / 2), radius};
}

// 2,916 * copies^3 atoms.
Particles liquid(int copies) {
    return replicated(melted(fcc(9)), {copies, copies, copies});
}

} // namespace

Workload::Workload(const Particles &particles, double list_radius, bool padded_with_shifts)
    : edge(static_cast<float>(particles.cell[0][0])), radius(list_radius),
      layout(padded_with_shifts ? NBOR_PADDED : NBOR_ROWS) {
    for (const Vector &position : particles.positions)
        for (const double coordinate : position)
            positions.push_back(static_cast<float>(coordinate));
}

nbor_options Workload::options(int32_t backend) const {
    auto options = sized<nbor_options>();
    options.backend = backend;
    options.cutoff = radius;
    options.layout = layout;
    options.outputs = with_shifts() ? NBOR_SHIFTS : 0;
    return options;
}

nbor_system Workload::host_system() const {
    auto system = sized<nbor_system>();
    system.count = count();
    system.positions = positions.data();
    system.precision = NBOR_F32;
    for (int axis = 0; axis < 3; axis++) {
        system.cell[axis][axis] = edge;
        system.periodic[axis] = NBOR_PERIODIC;
    }
    return system;
}

nbor_system Workload::device_system(const void *device_positions) const {
    nbor_system system = host_system();
    system.positions = device_positions;
    system.memory = NBOR_DEVICE;
    return system;
}

std::vector<Benchmark> all_benchmarks() {
    return {
        {"liquid",
         "Lennard-Jones liquid, radius 2.8, indices only",
         {.build_microseconds = 400, .speedup = 2},
         [] { return sorted_workload(liquid(7), liquid_radius); }},
        {"cscl-6",
         "CsCl, 6 angstrom, padded, with shifts",
         {.build_microseconds = 120},
         [] { return Workload(cesium_chloride(41), 6, true); }},
        {"cscl-15",
         "CsCl, 15 angstrom, padded, with shifts",
         {.build_microseconds = 800},
         [] { return Workload(cesium_chloride(41), 15, true); }},
        {"small",
         "Lennard-Jones liquid, radius 2.8, indices only",
         {.replay_microseconds = 40},
         [] { return sorted_workload(melted(simple_cubic(10)), liquid_radius); }},
        {"sparse",
         "uniform gas, 5 neighbors, indices only",
         {},
         [] { return sorted_workload(gas(1'000'000), radius_holding(5, 1)); }},
        {"dense",
         "Lennard-Jones liquid, 2,000 neighbors, indices only",
         {},
         [] { return sorted_workload(liquid(3), radius_holding(2000, melt_density)); }},
    };
}

} // namespace bench
