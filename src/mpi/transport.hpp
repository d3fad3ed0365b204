// Takes records along a route, through the host where MPI cannot reach their memory.
#pragma once

#include "neighborhood.hpp"
#include "packer.hpp"

namespace nbor::mpi {

enum class Direction { forward, reverse };

// A delivery has three steps, since only the middle one is collective and only the others can fail.
class Transport {
  public:
    explicit Transport(const Memory &memory) : packer(memory), memory_(memory) {}

    // Room for records of the present cargo, in its memory space.
    char *send_buffer(int64_t records) { return reserve(send_buffer_, packer.space(), records); }
    char *receive_buffer(int64_t records) {
        return reserve(receive_buffer_, packer.space(), records);
    }

    void prepare(const CommPlan &comm_plan, Direction direction, const char *sent, char *received);
    // See Neighborhood::swap_items.
    void send(const std::vector<int64_t> *active = nullptr);
    void complete();

    Packer packer;

  private:
    char *reserve(Buffer &buffer, int32_t space, int64_t records) {
        return buffer.reserve(memory_, space, records * packer.record_bytes());
    }

    const Memory &memory_;
    Buffer send_buffer_;
    Buffer receive_buffer_;
    Buffer staged_send_buffer_;
    Buffer staged_receive_buffer_;

    // The delivery under way.
    Neighborhood *neighborhood_ = nullptr;
    const Offsets *sent_offsets_ = nullptr;
    const Offsets *received_offsets_ = nullptr;
    const char *mpi_source_ = nullptr;
    char *mpi_destination_ = nullptr;
    char *destination_ = nullptr;
};

} // namespace nbor::mpi
