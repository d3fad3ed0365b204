// The halo is a rank's ghosts. Each ghost comes straight from its owner, in one round of messages,
// however many domains or periodic images lie between.
#pragma once

#include "domains.hpp"
#include "positions.hpp"
#include "transport.hpp"

namespace nbor::mpi {

struct Halo {
    Cell cell; // This is the cell at the time of planning.
    int64_t owned = 0;
    CommPlan comm_plan;
    Indices sent_particles;
    Shifts shifts;

    // For reverse communication, the sent records are grouped into passes. A pass holds each
    // particle at most once, so its sums can run in parallel.
    Offsets passes;
    Indices summed_records;
    Indices summed_particles;

    // With deferred errors, this receives each neighbor's call hash.
    std::vector<int64_t> neighbor_hashes;

    int64_t ghosts() const { return comm_plan.received.back(); }
};

// This call is collective. It keeps `neighbors` if their reach still suits, and else replaces them.
// The caller resets them when the cuts change.
Halo plan_halo(World &world, const Memory &memory, const Domains &domains,
               const CoordinateFrame &frame, const Positions &positions, double range,
               std::shared_ptr<NeighborDomains> &neighbors);

// This does forward and reverse communication for a planned halo. Both calls are collective.
struct HaloExchange {
    World &world;
    const Memory &memory;
    Transport &transport;
    Halo &halo;
    bool defers_errors;

    void forward(const nbor_system *system, const nbor_mpi_array *arrays, int32_t array_count);
    void reverse(const nbor_mpi_array *arrays, int32_t array_count);

  private:
    template <class Pack, class Unpack>
    void run(Pack pack, Unpack unpack);
};

} // namespace nbor::mpi
