// Messages between neighbors in an MPI graph topology.
#pragma once

#include <memory>
#include <vector>

#include "world.hpp"

namespace nbor::mpi {

// A buffer of items, split by neighbor: neighbor n has those from offsets[n] to offsets[n + 1].
using Offsets = std::vector<int64_t>;

// A symmetric graph in which every rank is also its own neighbor.
class Neighborhood {
  public:
    // Collective over the team. ranks are those of `group`, each at most once.
    Neighborhood(World &world, MPI_Comm group, std::vector<int> ranks);

    const std::vector<int> &ranks() const { return ranks_; }

    // These two are collective over the graph and allocate nothing. The caller agrees first.
    // One number goes to each neighbor, and is replaced by the number from it.
    void alltoall(std::vector<int64_t> &numbers);
    // With `open`, only neighbors n for which (*open)[n] is nonzero take part.
    void alltoallw(const void *sent, const Offsets &sent_offsets, void *received,
                   const Offsets &received_offsets, int64_t item_bytes,
                   const std::vector<int64_t> *active = nullptr);

  private:
    // The part of each neighbor's message that is on its way.
    struct Chunks {
        std::vector<int> bytes;
        std::vector<MPI_Aint> starts;
    };

    void count_message(size_t neighbor, int64_t bytes);
    void send_later_chunks(const char *sent, char *received);

    World &world_;
    std::vector<int> ranks_;
    std::vector<int64_t> numbers_;
    Chunks outgoing_;
    Chunks incoming_;
    std::vector<MPI_Datatype> types_;
    std::vector<MPI_Request> requests_;
    std::shared_ptr<Communicator> graph_ = world_.new_communicator();
    int own_rank_ = 0;
};

// How many items go to, and come from, each neighbor.
struct CommPlan {
    std::shared_ptr<Neighborhood> neighborhood;
    Offsets sent;
    Offsets received;

    // Collective over the team.
    static CommPlan from_send_counts(World &world, std::shared_ptr<Neighborhood> neighborhood,
                                     std::vector<int64_t> counts);

    // Collective over the team. Appends what arrives to `arrivals`.
    template <class Item>
    void communicate(World &world, const std::vector<Item> &items,
                     std::vector<Item> &arrivals) const {
        const size_t before = arrivals.size();
        arrivals.resize(before + received.back());
        world.agree();
        neighborhood->alltoallw(items.data(), sent, arrivals.data() + before, received,
                                sizeof(Item));
    }
};

// Per-particle indices are 32-bit, here as in the list.
void limit_particles(double count, const char *what);

} // namespace nbor::mpi
