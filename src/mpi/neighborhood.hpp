// Neighboring ranks exchange messages through an MPI graph topology.
#pragma once

#include <memory>
#include <vector>

#include "world.hpp"

namespace nbor::mpi {

// Offsets split a buffer of items by neighbor: neighbor n has those from offsets[n] to offsets[n +
// 1].
using Offsets = std::vector<int64_t>;

// The graph is symmetric, and every rank is also its own neighbor.
class Neighborhood {
  public:
    // This is collective over the World. `ranks` are ranks of `group`, each at most once.
    Neighborhood(World &world, MPI_Comm group, std::vector<int> ranks);

    const std::vector<int> &ranks() const { return ranks_; }

    // This call and the next are collective over the graph, and allocate nothing. Call World::agree
    // first. Here one number goes to each neighbor, and is replaced by the number from it.
    void alltoall(std::vector<int64_t> &numbers);
    // With `active`, only the neighbors n for which (*active)[n] is nonzero take part.
    void alltoallw(const void *sent, const Offsets &sent_offsets, void *received,
                   const Offsets &received_offsets, int64_t item_bytes,
                   const std::vector<int64_t> *active = nullptr);

  private:
    // Long messages are split. These are the chunks now in transit, one for each neighbor.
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

// A communication plan says how many items go to, and come from, each neighbor.
struct CommPlan {
    std::shared_ptr<Neighborhood> neighborhood;
    Offsets sent;
    Offsets received;

    // Tells each neighbor how many items it will get. This is collective over the World.
    static CommPlan from_send_counts(World &world, std::shared_ptr<Neighborhood> neighborhood,
                                     std::vector<int64_t> counts);

    // Sends the items and appends what arrives to `arrivals`. This is collective over the World.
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

// Fails if `count` does not fit a particle index, which has 32 bits here as in the list.
void limit_particles(double count, const char *what);

} // namespace nbor::mpi
