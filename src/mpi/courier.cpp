#include "courier.hpp"

namespace nbor::mpi {

void Courier::prepare(const Route &route, Direction direction, const char *sent, char *received) {
    neighborhood_ = route.neighborhood.get();
    sent_offsets_ = direction == Direction::forward ? &route.sent : &route.received;
    received_offsets_ = direction == Direction::forward ? &route.received : &route.sent;
    mpi_source_ = sent;
    mpi_destination_ = destination_ = received;
    if (!memory_.reaches_mpi(cargo.space())) {
        char *staged = room(staged_outbox_, NBOR_HOST, sent_offsets_->back());
        memory_.copy(NBOR_HOST, staged, NBOR_DEVICE, sent,
                     sent_offsets_->back() * cargo.record_bytes());
        mpi_source_ = staged;
        mpi_destination_ = room(staged_inbox_, NBOR_HOST, received_offsets_->back());
    } else if (cargo.space() == NBOR_DEVICE) {
        // MPI knows nothing of the stream: this packing and the last unpacking must have ended.
        check_core(nbor_wait(memory_.context()));
    }
}

void Courier::send(const std::vector<int64_t> *open) {
    neighborhood_->swap_items(mpi_source_, *sent_offsets_, mpi_destination_, *received_offsets_,
                              cargo.record_bytes(), open);
}

void Courier::complete() {
    if (mpi_destination_ != destination_)
        memory_.copy(NBOR_DEVICE, destination_, NBOR_HOST, mpi_destination_,
                     received_offsets_->back() * cargo.record_bytes());
}

} // namespace nbor::mpi
