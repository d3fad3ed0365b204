#include "samples.hpp"

#include <cmath>
#include <random>

namespace check {
namespace {

constexpr int64_t small_count = 1000;

Sample scattered(const char *name, int64_t particles, double tilt) {
    Sample sample{.name = name, .options = {}, .system = {}, .positions = {}};
    sample.options.struct_size = sizeof sample.options;
    sample.options.cutoff = 2.8;

    nbor_system &system = sample.system;
    system.struct_size = sizeof system;
    system.count = particles;
    system.precision = NBOR_F32;
    const double edge = std::cbrt(static_cast<double>(particles) / 0.8442);
    for (int axis = 0; axis < 3; ++axis) {
        system.cell[axis][axis] = edge;
        system.periodic[axis] = NBOR_PERIODIC;
    }
    system.cell[1][0] = system.cell[2][1] = tilt * edge;

    // The standard fixes this engine's numbers, but not those of its distributions.
    std::mt19937 random(1);
    sample.positions.resize(3 * particles);
    for (float &coordinate : sample.positions)
        coordinate = static_cast<float>(edge * 0x1p-32 * static_cast<double>(random()));
    return sample;
}

} // namespace

Sample uniform_cube(int64_t particles) {
    return scattered("full list of a cube", particles, 0);
}

std::vector<Sample> small_samples() {
    Sample cube = uniform_cube(small_count);
    cube.options.method = NBOR_CELLS;

    Sample tilted = scattered("half list of a tilted cell", small_count, 0.3);
    tilted.options.method = NBOR_CELLS;
    tilted.options.pairs = NBOR_HALF_BY_INDEX;
    tilted.options.layout = NBOR_CSR;
    tilted.options.outputs = NBOR_SHIFTS;

    Sample slab = scattered("slab in the tree", small_count, 0);
    slab.system.periodic[2] = NBOR_OPEN;
    slab.options.method = NBOR_TREE;
    slab.options.layout = NBOR_TRANSPOSED;

    Sample nearest = scattered("nearest neighbors", small_count, 0);
    nearest.options.nearest = 12;
    nearest.options.layout = NBOR_PADDED;

    return {cube, tilted, slab, nearest};
}

} // namespace check
