// Ghosts. Each comes straight from its owner, in one round of messages, however many domains or
// periodic images lie between.
#pragma once

#include "domains.hpp"
#include "positions.hpp"
#include "transport.hpp"

namespace nbor::mpi {

struct Halo {
    Cell cell; // as when it was planned
    int64_t owned = 0;
    CommPlan comm_plan;
    Indices sent_particles;
    Shifts shifts;

    // The sent records again, in rounds that each hold a particle at most once.
    Offsets passes;
    Indices summed_records;
    Indices summed_particles;

    std::vector<int64_t> neighbor_hashes; // one per neighbor, for deferred errors

    int64_t ghosts() const { return comm_plan.received.back(); }
};

// Collective. `neighbors` is kept from call to call while the cuts stay and its reach suits.
Halo plan_halo(World &world, const Memory &memory, const Domains &domains,
               const CoordinateFrame &frame, const Positions &positions, double range,
               std::shared_ptr<NeighborDomains> &neighbors);

// Traffic on a plan. All members are collective.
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
