#include "neighborhood.hpp"

#include <algorithm>
#include <numeric>

namespace nbor::mpi {

// The group must have no topology: Open MPI 5.0.11 treats a graph that was made from a Cartesian
// communicator as Cartesian, and fails in its collectives.
Neighborhood::Neighborhood(World &world, MPI_Comm group, std::vector<int> ranks)
    : world_(world), ranks_(std::move(ranks)),
      numbers_(ranks_.size()), outgoing_{std::vector<int>(ranks_.size()),
                                         std::vector<MPI_Aint>(ranks_.size())},
      incoming_(outgoing_), types_(ranks_.size(), MPI_BYTE), requests_(2 * ranks_.size()) {
    const int degree = static_cast<int>(ranks_.size());
    // Equal weights say the same as MPI_UNWEIGHTED, whose fake address upsets compilers.
    const std::vector<int> weights(degree, 1);
    world.agree();
    check_mpi(MPI_Dist_graph_create_adjacent(group, degree, ranks_.data(), weights.data(), degree,
                                             ranks_.data(), weights.data(), MPI_INFO_NULL, 0,
                                             graph_->result()));
    own_rank_ = graph_->rank();
}

void Neighborhood::count_message(size_t neighbor, int64_t bytes) {
    if (ranks_[neighbor] == own_rank_)
        return;
    ++world_.traffic.messages;
    world_.traffic.bytes += bytes;
}

void Neighborhood::alltoall(std::vector<int64_t> &numbers) {
    std::ranges::copy(numbers, numbers_.begin());
    check_mpi(MPI_Neighbor_alltoall(numbers_.data(), 1, MPI_INT64_T, numbers.data(), 1, MPI_INT64_T,
                                    graph_->get()));
    for (size_t n = 0; n < ranks_.size(); ++n)
        count_message(n, sizeof(int64_t));
}

void Neighborhood::alltoallw(const void *sent, const Offsets &sent_offsets, void *received,
                             const Offsets &received_offsets, int64_t item_bytes,
                             const std::vector<int64_t> *active) {
    // Selects the chunk of each message that follows its first `done` bytes. Returns whether there
    // is any.
    const auto select = [&](Chunks &chunks, const Offsets &offsets, int64_t done) {
        bool any = false;
        for (size_t n = 0; n < ranks_.size(); ++n) {
            const bool inactive = active != nullptr && (*active)[n] == 0;
            const int64_t bytes = inactive ? 0 : (offsets[n + 1] - offsets[n]) * item_bytes;
            chunks.bytes[n] =
                static_cast<int>(std::clamp<int64_t>(bytes - done, 0, world_.max_message_bytes));
            chunks.starts[n] = chunks.bytes[n] > 0 ? offsets[n] * item_bytes + done : 0;
            any |= chunks.bytes[n] > 0;
        }
        return any;
    };
    const auto select_both = [&](int64_t done) {
        const bool sending = select(outgoing_, sent_offsets, done);
        return select(incoming_, received_offsets, done) || sending;
    };

    // This is the only neighborhood collective whose displacements may exceed an int.
    select_both(0);
    check_mpi(MPI_Neighbor_alltoallw(sent, outgoing_.bytes.data(), outgoing_.starts.data(),
                                     types_.data(), received, incoming_.bytes.data(),
                                     incoming_.starts.data(), types_.data(), graph_->get()));
    for (size_t n = 0; n < ranks_.size(); ++n)
        count_message(n, outgoing_.bytes[n]);

    for (int64_t done = world_.max_message_bytes; select_both(done);
         done += world_.max_message_bytes)
        send_later_chunks(static_cast<const char *>(sent), static_cast<char *>(received));
}

// Later chunks go point to point, because only a message's two ends know how long it is.
void Neighborhood::send_later_chunks(const char *sent, char *received) {
    int posted = 0;
    for (size_t n = 0; n < ranks_.size(); ++n) {
        if (incoming_.bytes[n] > 0)
            check_mpi(MPI_Irecv(received + incoming_.starts[n], incoming_.bytes[n], MPI_BYTE,
                                ranks_[n], 0, graph_->get(), &requests_[posted++]));
        if (outgoing_.bytes[n] > 0) {
            check_mpi(MPI_Isend(sent + outgoing_.starts[n], outgoing_.bytes[n], MPI_BYTE, ranks_[n],
                                0, graph_->get(), &requests_[posted++]));
            count_message(n, outgoing_.bytes[n]);
        }
    }
    check_mpi(MPI_Waitall(posted, requests_.data(), MPI_STATUSES_IGNORE));
}

CommPlan CommPlan::from_send_counts(World &world, std::shared_ptr<Neighborhood> neighborhood,
                                    std::vector<int64_t> counts) {
    CommPlan comm_plan{std::move(neighborhood), Offsets(counts.size() + 1),
                       Offsets(counts.size() + 1)};
    std::partial_sum(counts.begin(), counts.end(), comm_plan.sent.begin() + 1);
    world.agree();
    comm_plan.neighborhood->alltoall(counts);
    std::partial_sum(counts.begin(), counts.end(), comm_plan.received.begin() + 1);
    return comm_plan;
}

void limit_particles(double count, const char *what) {
    constexpr int32_t most = INT32_MAX - 1;
    if (!(count <= most))
        fail(NBOR_LIMIT_EXCEEDED, what, " come to ", count, " on one rank, over the limit of ",
             most, "; use more ranks, or check the units of the cell and the range");
}

} // namespace nbor::mpi
