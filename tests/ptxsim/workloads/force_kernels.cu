// Counts the Lennard-Jones forces of the liquid: by the pair loop, and by the kernel over rows of
// examples/cuda. Fails unless all agree and the pair loop keeps to its budget.
#include <ptxsim.h>

#include <cstdio>
#include <functional>
#include <nbor/gpu_pair_loop.hpp>

#include "device.hpp"
#include "examples/cpp/lennard_jones.hpp"
#include "examples/cuda/kernels.cuh"
#include "liquid.hpp"

namespace bench {
namespace {

// Prints one line, and returns the warp instructions for each atom.
double count(const char *name, double atoms, const std::function<void()> &launch) {
    ptxsim_begin();
    launch();
    const ptxsim_totals totals = ptxsim_end(0, 1e6 / atoms);
    std::printf("%7.0f %7.1f %8.1f %8.1f %8.1f %5d %8d %9.2f  %s\n",
                totals.sass_instructions / atoms, totals.fp64_instructions / atoms,
                totals.sectors_read / atoms, totals.sectors_written / atoms, totals.atomics / atoms,
                totals.busiest_registers, totals.launches, 1e3 * totals.scaled_model_seconds, name);
    return totals.sass_instructions / atoms;
}

nbor_options melt_options(int32_t pairs) {
    nbor_options options{};
    options.cutoff = cutoff;
    options.skin = melt_skin;
    options.pairs = pairs;
    return options;
}

std::vector<Atom> forces_over_rows(const Simulation &simulation, const nbor_system &system) {
    nbor_options options = melt_options(NBOR_FULL);
    options.layout = NBOR_TRANSPOSED;
    nbor::Context context(options);
    context.build(system);
    const nbor_list list = context.list(NBOR_DEVICE);
    count("the example's kernel, over full rows, in double", simulation.count,
          [&] { compute_forces<<<simulation.count / 128 + 1, 128>>>(simulation, list); });
    return download(simulation.atoms, simulation.count);
}

template <class Real>
void count_loop(const char *name, int32_t pairs, double budget, const nbor_system &system,
                const std::vector<Atom> &expected) {
    DeviceArena arena;
    double *forces = arena.upload(std::vector<double>(3 * system.count));
    nbor::GpuPairLoop<Real> loop(melt_options(pairs));
    loop.build(system);
    // The loop must neither take an error of its caller's for its own, nor clear it.
    const cudaError_t own_error = cudaSetDevice(-1);
    if (count(name, double(system.count),
              [&] { loop.add_forces(system, LennardJones{}, forces); }) > budget)
        throw std::runtime_error(std::string(name) + ": over the budget of instructions");
    if (own_error == cudaSuccess || cudaGetLastError() != own_error)
        throw std::runtime_error(std::string(name) + ": the caller's error was cleared");
    const std::vector<double> found = download(forces, 3 * system.count);
    for (size_t k = 0; k < found.size(); k++)
        if (!(std::abs(found[k] - expected[k / 3].force[k % 3]) < 1e-3))
            throw std::runtime_error(std::string(name) + ": a force differs");
}

void run() {
    const Particles liquid = sorted_by_bin(melted(simple_cubic(24)), (cutoff + melt_skin) / 2);
    std::vector<Atom> atoms;
    for (const Vector &x : liquid.positions)
        atoms.push_back({{x[0], x[1], x[2]}, {}, {}});
    DeviceArena arena;
    const Simulation simulation{arena.upload(atoms), static_cast<int>(atoms.size()),
                                liquid.cell[0][0], nullptr};
    nbor_system system = liquid.system();
    system.positions = simulation.atoms;
    system.position_stride = sizeof(Atom);
    system.memory = NBOR_DEVICE;

    std::printf(
        "For each atom, counted in a simulator. No figure is a measurement of a GPU.\n"
        "  ~SASS   ~FP64  sect.rd  sect.wr  atomics  regs launches  MODEL ms at 1M atoms\n");
    const std::vector<Atom> expected = forces_over_rows(simulation, system);
    count_loop<float>("the pair loop, half, mixed", NBOR_HALF, 370, system, expected);
    count_loop<float>("the pair loop, full, mixed", NBOR_FULL, 570, system, expected);
    count_loop<double>("the pair loop, half, in double", NBOR_HALF, 460, system, expected);
}

} // namespace
} // namespace bench

int main() try { bench::run(); } catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
