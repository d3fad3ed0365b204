// What a rank sends, beside what the surface of its domain predicts.
#include <cmath>
#include <iostream>
#include <random>

#include "benchmarks.hpp"
#include "context.hpp"
#include "systems.hpp"
#include "table.hpp"

namespace bench {
namespace {

// Evenly random positions have a liquid's halo, and need no melting.
Atoms gas(int64_t total, std::mt19937 &random) {
    int64_t first = 0;
    Atoms atoms = share_of(MPI_COMM_WORLD, total, &first);
    const double edge = std::cbrt(static_cast<double>(total) / melt_density);
    for (int k = 0; k < 3; ++k)
        atoms.system.cell[k][k] = edge;
    for (int64_t i = 0; i < atoms.system.count; ++i) {
        atoms.tags[i] = first + i;
        for (int k = 0; k < 3; ++k) {
            atoms.x[i][k] = std::uniform_real_distribution(0.0, edge)(random);
            atoms.v[i][k] = 0;
        }
    }
    return atoms;
}

nbor_mpi_statistics statistics_of(const Engine &engine) {
    auto statistics = sized<nbor_mpi_statistics>();
    require_on_all(nbor_mpi_get_statistics(engine.mpi, &statistics));
    return statistics;
}

double most(int64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return static_cast<double>(value);
}

} // namespace

void count_traffic(int rank, int ranks) {
    Table table({"atoms a rank", "neighbors", "ghosts", "step: kB", "model kB", "messages",
                 "reductions", "build: kB", "messages", "reductions"});
    std::mt19937 random(rank);
    for (const int64_t owned : {1000, 8000, 64000}) {
        Engine engine = start_engine(MPI_COMM_WORLD, gas(owned * ranks, random));
        const nbor_mpi_statistics start = statistics_of(engine);
        exchange_and_check(&engine);
        const nbor_mpi_statistics stepped = statistics_of(engine);
        for (int64_t i = 0; i < engine.atoms.system.count; ++i)
            for (double &component : engine.atoms.x[i])
                component += std::uniform_real_distribution(-melt_skin / 4, melt_skin / 4)(random);
        rebuild(&engine);
        const nbor_mpi_statistics rebuilt = statistics_of(engine);

        // Each ghost's position comes in, and its force goes out.
        const double edge = std::cbrt(static_cast<double>(owned) / melt_density);
        const double shell = std::pow(edge + 2 * (melt_cutoff + melt_skin), 3) - std::pow(edge, 3);
        table.add({std::to_string(owned), fixed(most(start.neighbors), 0),
                   fixed(most(start.ghost_count), 0),
                   fixed(most(stepped.bytes - start.bytes) / 1e3, 0),
                   fixed(2 * 24 * melt_density * shell / 1e3, 0),
                   fixed(most(stepped.messages - start.messages), 0),
                   fixed(most(stepped.reductions - start.reductions), 0),
                   fixed(most(rebuilt.bytes - stepped.bytes) / 1e3, 0),
                   fixed(most(rebuilt.messages - stepped.messages), 0),
                   fixed(most(rebuilt.reductions - stepped.reductions), 0)});
        stop_engine(&engine);
    }
    if (rank == 0) {
        std::cout << "Sent by the busiest of " << ranks << " ranks\n\n";
        table.print();
    }
}

} // namespace bench
