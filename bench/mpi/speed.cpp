// The example engine on all ranks against itself on one, on the same liquid, in alternating rounds.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <thread>

#include "benchmarks.hpp"
#include "table.hpp"
#include "timing.hpp"

namespace bench {
namespace {

constexpr int copies = 5; // of 4,000 atoms along each edge: 500,000 in all
constexpr int rounds = 7;
constexpr int steps_per_round = 10; // about one build

// Every rank melts the same small crystal.
Engine small_liquid() {
    Engine engine = start_engine(MPI_COMM_SELF, hot_crystal(MPI_COMM_SELF, 10));
    for (int step = 0; step < 500; ++step)
        advance(&engine);
    rebuild(&engine);
    return engine;
}

Atoms replicated(const Atoms &block, MPI_Comm comm) {
    int64_t first = 0;
    Atoms atoms = share_of(comm, block.system.count * copies * copies * copies, &first);
    for (int64_t i = 0; i < atoms.system.count; ++i) {
        const int64_t original = (first + i) % block.system.count;
        int64_t copy = (first + i) / block.system.count;
        atoms.tags[i] = first + i;
        for (int k = 2; k >= 0; --k, copy /= copies) {
            atoms.x[i][k] =
                block.x[original][k] + static_cast<double>(copy % copies) * block.system.cell[k][k];
            atoms.v[i][k] = block.v[original][k];
        }
    }
    for (int k = 0; k < 3; ++k)
        atoms.system.cell[k][k] = copies * block.system.cell[k][k];
    return atoms;
}

// Waiting ranks sleep, so that they take nothing from the one that is timed.
void sleepy_barrier() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    MPI_Barrier(MPI_COMM_WORLD);
}

// To and fro, by about as much as atoms move between builds.
void drift(Engine *engine) {
    Atoms &atoms = engine->atoms;
    for (int64_t i = 0; i < atoms.system.count; ++i)
        for (int k = 0; k < 3; ++k) {
            atoms.x[i][k] += 0.05 * atoms.v[i][k];
            atoms.v[i][k] = -atoms.v[i][k];
        }
}

struct Work {
    const char *name;
    void (*run)(Engine *);
    int repeats;
    void (*prepare)(Engine *) = nullptr; // not timed
    std::vector<double> alone{};
    std::vector<double> together{};

    double seconds(Engine &engine, MPI_Comm comm) const {
        double total = 0;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            if (prepare != nullptr)
                prepare(&engine);
            MPI_Barrier(comm);
            total += seconds_of([&] {
                run(&engine);
                MPI_Barrier(comm);
            });
        }
        return total / repeats;
    }
};

std::string milliseconds(const Summary &time) {
    return fixed(1e3 * time.median, 1) + " +- " + percent(time.spread);
}

double total_energy(const Engine &engine) {
    double energy = engine.potential_energy;
    MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return energy;
}

} // namespace

void compare_with_one_rank(int rank, int ranks) {
    Engine block = small_liquid();
    Engine all = start_engine(MPI_COMM_WORLD, replicated(block.atoms, MPI_COMM_WORLD));
    Engine one{};
    if (rank == 0)
        one = start_engine(MPI_COMM_SELF, replicated(block.atoms, MPI_COMM_SELF));
    stop_engine(&block);

    const auto race = [&](Work work) {
        for (int round = 0; round < rounds; ++round) {
            if (rank == 0)
                work.alone.push_back(work.seconds(one, MPI_COMM_SELF));
            sleepy_barrier();
            work.together.push_back(work.seconds(all, MPI_COMM_WORLD));
        }
        return work;
    };
    std::vector<Work> works{
        race({"MD step, with forces and its share of builds", advance, steps_per_round})};
    if (!(std::abs(total_energy(all) / total_energy(one) - 1) < 1e-9))
        die("the two runs ended with different energies");
    // These two spoil the trajectory.
    works.push_back(race({"migration, ghosts and build", rebuild, 4, drift}));
    works.push_back(race({"forward, check and reverse", exchange_and_check, steps_per_round}));

    if (rank == 0) {
        std::cout << "500,000 atoms of Lennard-Jones liquid, one thread a rank, halo included\n\n";
        Table table({"ms, median +- interquartile range", "1 rank",
                     std::to_string(ranks) + " ranks", "speed-up", "target"});
        for (const Work &work : works) {
            const Summary alone = summarize(work.alone);
            const Summary together = summarize(work.together);
            const double gain = alone.median / together.median;
            const bool has_target = ranks == 2 && work.run != exchange_and_check;
            table.add({work.name, milliseconds(alone), milliseconds(together), fixed(gain, 2) + "x",
                       has_target ? at_least(work.run == rebuild ? 1.75 : 1.7, gain, "x") : ""});
        }
        table.print();
        stop_engine(&one);
    }
    stop_engine(&all);
}

} // namespace bench
