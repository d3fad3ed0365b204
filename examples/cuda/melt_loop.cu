// The melt of ../cpp on a GPU, with the same pair function.
// Usage: melt_loop_cuda [fcc cells per edge] [steps]
#include <cstdio>
#include <numeric>

#include <nbor/gpu_pair_loop.hpp>

#include "../cpp/lennard_jones.hpp"

constexpr double dt = 0.005;

__global__ void kick(int size, double *x, double *v, double *f, bool drifts) {
    const int k = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (k >= size)
        return;
    v[k] += dt / 2 * f[k];
    if (drifts)
        x[k] += dt * v[k], f[k] = 0;
}

int main(int argc, char **argv) try {
    HotCrystal atoms(argc > 1 ? std::stoi(argv[1]) : 20);
    const int steps = argc > 2 ? std::stoi(argv[2]) : 1000, size = 3 * atoms.count;

    nbor_options options{};
    options.backend = NBOR_CUDA;
    options.cutoff = 2.5;
    options.skin = 0.3;
    options.pairs = NBOR_HALF;
    nbor::GpuPairLoop<float> loop(options);

    nbor_context *context = loop.context().get();
    std::vector<double> state = atoms.x;
    state.insert(state.end(), atoms.v.begin(), atoms.v.end());
    state.resize(3 * size);
    void *block = nullptr;
    nbor::check(nbor_allocate(context, NBOR_DEVICE, 24L * size, &block));
    nbor::check(nbor_copy(context, NBOR_DEVICE, block, NBOR_HOST, state.data(), 24L * size));
    double *x = static_cast<double *>(block), *v = x + size, *f = v + size;
    nbor_system system = atoms.system;
    system.positions = x;
    system.memory = NBOR_DEVICE;

    for (int step = 0; step <= steps; step++) {
        if (step > 0)
            kick<<<size / 128 + 1, 128>>>(size, x, v, f, true);
        loop.update(system);
        nbor::Sums sums;
        if (step % 100 == 0)
            sums = loop.add_forces_and_sums(system, LennardJones{}, f);
        else
            loop.add_forces(system, LennardJones{}, f);
        if (step > 0)
            kick<<<size / 128 + 1, 128>>>(size, x, v, f, false);
        if (step % 100 != 0)
            continue;
        nbor::check(nbor_copy(context, NBOR_HOST, atoms.v.data(), NBOR_DEVICE, v, 8L * size));
        const double kinetic =
            std::inner_product(atoms.v.begin(), atoms.v.end(), atoms.v.begin(), 0.0) / 2;
        std::printf("step %d potential %.6f total %.6f\n", step, sums.energy / atoms.count,
                    (sums.energy + kinetic) / atoms.count);
    }
    nbor::check(nbor_deallocate(context, NBOR_DEVICE, block));
} catch (const nbor::Error &error) {
    std::fprintf(stderr, "melt_loop_cuda: %s\n", error.what());
    return error.status() == NBOR_NO_DEVICE ? 77 : 1;
}
