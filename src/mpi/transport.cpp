#include "transport.hpp"

namespace nbor::mpi {

void Transport::prepare(const CommPlan &comm_plan, Direction direction, const char *sent,
                        char *received) {
    neighborhood_ = comm_plan.neighborhood.get();
    sent_offsets_ = direction == Direction::forward ? &comm_plan.sent : &comm_plan.received;
    received_offsets_ = direction == Direction::forward ? &comm_plan.received : &comm_plan.sent;
    mpi_source_ = sent;
    mpi_destination_ = destination_ = received;
    if (!memory_.mpi_can_access(packer.space())) {
        char *staged = reserve(staged_send_buffer_, NBOR_HOST, sent_offsets_->back());
        memory_.copy(NBOR_HOST, staged, NBOR_DEVICE, sent,
                     sent_offsets_->back() * packer.record_bytes());
        mpi_source_ = staged;
        mpi_destination_ = reserve(staged_receive_buffer_, NBOR_HOST, received_offsets_->back());
    } else if (packer.space() == NBOR_DEVICE) {
        // MPI knows nothing of the GPU's stream, so this call's packing and the last call's
        // unpacking must end first.
        check_nbor(nbor_wait(memory_.context()));
    }
}

void Transport::send(const std::vector<int64_t> *active) {
    neighborhood_->alltoallw(mpi_source_, *sent_offsets_, mpi_destination_, *received_offsets_,
                             packer.record_bytes(), active);
}

void Transport::complete() {
    if (mpi_destination_ != destination_)
        memory_.copy(NBOR_DEVICE, destination_, NBOR_HOST, mpi_destination_,
                     received_offsets_->back() * packer.record_bytes());
}

} // namespace nbor::mpi
