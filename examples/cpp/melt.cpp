// LAMMPS's Lennard-Jones melt on the pair loop. Usage: melt_loop [fcc cells per edge] [steps]
#include <cstdio>
#include <numeric>

#include <nbor/pair_loop.hpp>

#include "lennard_jones.hpp"

int main(int argc, char **argv) try {
    HotCrystal atoms(argc > 1 ? std::stoi(argv[1]) : 20);
    const int steps = argc > 2 ? std::stoi(argv[2]) : 1000;
    auto &[count, x, v, system] = atoms;
    system.positions = x.data();

    nbor_options options{};
    options.cutoff = 2.5;
    options.skin = 0.3;
    options.pairs = NBOR_HALF;
    nbor::PairLoop<float> loop(options);

    const double dt = 0.005;
    std::vector<double> f(x.size());
    for (int step = 0; step <= steps; step++) {
        for (size_t k = 0; k < x.size() && step > 0; k++) {
            v[k] += dt / 2 * std::exchange(f[k], 0);
            x[k] += dt * v[k];
        }
        loop.update(system);
        nbor::Sums sums;
        if (step % 100 == 0)
            sums = loop.add_forces_and_sums(system, LennardJones{}, f.data());
        else
            loop.add_forces(system, LennardJones{}, f.data());
        for (size_t k = 0; k < x.size() && step > 0; k++)
            v[k] += dt / 2 * f[k];
        if (step % 100 == 0)
            std::printf("step %d potential %.6f total %.6f\n", step, sums.energy / count,
                        (sums.energy + std::inner_product(v.begin(), v.end(), v.begin(), 0.0) / 2) /
                            count);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "melt_loop: %s\n", error.what());
    return 1;
}
