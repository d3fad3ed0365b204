// The CUDA backend must give the CPU backend's half list of LAMMPS's solvated peptide.
#include "context.hpp"
#include "pairs.hpp"

#include <algorithm>
#include <cstdio>

namespace {

using namespace lammps_test;

// LAMMPS prints this as its "Total # of neighbors".
constexpr size_t expected_pairs = 707'859;

// With a long-range solver LAMMPS marks special pairs, and drops none.
Pairs half_list(const bench::Lammps &lammps, int32_t backend, int32_t method) {
    auto options = bench::sized<nbor_options>();
    options.backend = backend;
    options.method = method;
    options.cutoff = 10;
    options.skin = 2;
    options.pairs = NBOR_HALF;
    options.outputs = NBOR_SHIFTS;
    std::fill_n(options.exclusion_actions, 3, NBOR_MARK);
    bench::Context context(options);
    context.build(lammps.periodic_system());
    return unordered(pairs_of(context.list()), lammps.ghost_system());
}

} // namespace

int main() try {
    bench::Lammps lammps;
    lammps.read_peptide();
    lammps.set_up();
    const Pairs on_cpu = half_list(lammps, NBOR_CPU, 0);
    bool passed = true;
    for (const int32_t method : {NBOR_CELLS, NBOR_TREE}) {
        const Pairs on_gpu = half_list(lammps, NBOR_CUDA, method);
        const bool same = on_gpu == on_cpu;
        std::printf("%s: %zu pairs of %zu, %s the CPU backend's\n",
                    method == NBOR_TREE ? "tree" : "cells", on_gpu.size(), expected_pairs,
                    same ? "the same as" : "which differ from");
        passed = passed && same && on_gpu.size() == expected_pairs;
    }
    return passed ? 0 : 1;
} catch (const std::exception &error) {
    std::puts(error.what());
    return 1;
}
