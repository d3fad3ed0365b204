// Ghosts. Each comes straight from its owner, in one round of messages, however many domains or
// periodic images lie between.
#pragma once

#include "courier.hpp"
#include "domains.hpp"
#include "positions.hpp"

namespace nbor::mpi {

struct Halo {
    Cell cell; // as when it was planned
    int64_t owned = 0;
    Route route;
    Indices sent_particles;
    Shifts shifts;

    // The sent records again, in rounds that each hold a particle at most once.
    Offsets rounds;
    Indices summed_slots;
    Indices summed_particles;

    std::vector<int64_t> signatures; // one per neighbor, for deferred errors

    int64_t ghosts() const { return route.received.back(); }
};

// Collective. `neighbors` is kept from call to call while the cuts stay and its reach suits.
Halo plan_halo(Team &team, const Memory &memory, const Domains &domains, const Frame &frame,
               const Positions &positions, double range, std::shared_ptr<Neighbors> &neighbors);

// Traffic on a plan. All members are collective.
struct Exchange {
    Team &team;
    const Memory &memory;
    Courier &courier;
    Halo &halo;
    bool defers_errors;

    void forward(const nbor_system *system, const nbor_mpi_array *arrays, int32_t array_count);
    void reverse(const nbor_mpi_array *arrays, int32_t array_count);

  private:
    template <class Pack, class Unpack>
    void run(Pack pack, Unpack unpack);
};

} // namespace nbor::mpi
