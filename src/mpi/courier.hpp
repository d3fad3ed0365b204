// Takes records along a route, through the host where MPI cannot reach their memory.
#pragma once

#include "cargo.hpp"
#include "neighborhood.hpp"

namespace nbor::mpi {

enum class Direction { forward, backward };

// A delivery has three steps, since only the middle one is collective and only the others can fail.
class Courier {
  public:
    explicit Courier(const Memory &memory) : cargo(memory), memory_(memory) {}

    // Room for records of the present cargo, in its memory space.
    char *outbox(int64_t records) { return room(outbox_, cargo.space(), records); }
    char *inbox(int64_t records) { return room(inbox_, cargo.space(), records); }

    void prepare(const Route &route, Direction direction, const char *sent, char *received);
    // See Neighborhood::swap_items.
    void send(const std::vector<int64_t> *open = nullptr);
    void complete();

    Cargo cargo;

  private:
    char *room(Buffer &buffer, int32_t space, int64_t records) {
        return buffer.reserve(memory_, space, records * cargo.record_bytes());
    }

    const Memory &memory_;
    Buffer outbox_;
    Buffer inbox_;
    Buffer staged_outbox_;
    Buffer staged_inbox_;

    // The delivery under way.
    Neighborhood *neighborhood_ = nullptr;
    const Offsets *sent_offsets_ = nullptr;
    const Offsets *received_offsets_ = nullptr;
    const char *mpi_source_ = nullptr;
    char *mpi_destination_ = nullptr;
    char *destination_ = nullptr;
};

} // namespace nbor::mpi
