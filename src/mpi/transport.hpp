// The transport sends packed records between neighbors. Where MPI cannot access device memory, it
// stages them through the host.
#pragma once

#include "neighborhood.hpp"
#include "packer.hpp"

namespace nbor::mpi {

enum class Direction { forward, reverse };

// A transfer has three steps: prepare, send and complete. They are separate because only send is
// collective, and only the other two can fail on one rank alone.
class Transport {
  public:
    explicit Transport(const Memory &memory) : packer(memory), memory_(memory) {}

    // These return room for that many of the packer's records, in the memory space of its arrays.
    char *send_buffer(int64_t records) { return reserve(send_buffer_, packer.space(), records); }
    char *receive_buffer(int64_t records) {
        return reserve(receive_buffer_, packer.space(), records);
    }

    void prepare(const CommPlan &comm_plan, Direction direction, const char *sent, char *received);
    // Neighborhood::alltoallw explains `active`.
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

    // These describe the transfer that is under way.
    Neighborhood *neighborhood_ = nullptr;
    const Offsets *sent_offsets_ = nullptr;
    const Offsets *received_offsets_ = nullptr;
    const char *mpi_source_ = nullptr;
    char *mpi_destination_ = nullptr;
    char *destination_ = nullptr;
};

} // namespace nbor::mpi
