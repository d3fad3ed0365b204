// Migration moves particles to the ranks that own them, like LAMMPS's exchange.
//
// Particles that leave, are wrapped, or change their index are packed into a pool of records. The
// swap along each axis sends some of the pool and appends what arrives. Only then are the caller's
// arrays written.
#pragma once

#include "domains.hpp"
#include "positions.hpp"
#include "transport.hpp"

namespace nbor::mpi {

struct Migration {
    struct Swap {
        CommPlan comm_plan;
        Indices sent_records;
        int64_t first_arrival; // Arrivals go into the pool from this record on.
    };

    int64_t old_count = 0;
    int64_t new_count = 0;
    int64_t largest_count = 0;
    int64_t departures = 0;

    int64_t pool_records = 0;
    Indices packed_particles;
    Indices packed_records;
    Shifts wraps;
    std::vector<Swap> swaps;
    Indices unpacked_records;
    Indices unpacked_particles;
};

// This call is collective. `domains` has the frame for the present cell. Unless `cuts` is
// NBOR_MPI_KEEP_CUTS, its bounds are set anew, and its grid too if it has none or a poor one.
Migration plan_migration(World &world, const Positions &positions, int32_t cuts, const Shape &fixed,
                         Domains &domains);

// Moves the arrays by the plan. This call is collective.
void migrate(World &world, const Memory &memory, Transport &transport, Migration &plan,
             const Cell &cell, const nbor_mpi_array *arrays, int32_t array_count);

} // namespace nbor::mpi
