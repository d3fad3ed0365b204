#include "world.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace nbor::mpi {
namespace {

void require_running() {
    require(mpi_is_running(), "MPI is not running; call this between MPI_Init and MPI_Finalize");
}

} // namespace

bool mpi_is_running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

Communicator::~Communicator() {
    if (handle_ != MPI_COMM_NULL && mpi_is_running())
        MPI_Comm_free(&handle_);
}

int Communicator::rank() const {
    int rank = 0;
    check_mpi(MPI_Comm_rank(handle_, &rank));
    return rank;
}

int Communicator::size() const {
    int size = 0;
    check_mpi(MPI_Comm_size(handle_, &size));
    return size;
}

World::World(MPI_Comm comm) {
    require_running();
    require(comm != MPI_COMM_NULL, "comm is MPI_COMM_NULL");
    int joins_two_groups = 0;
    check_mpi(MPI_Comm_test_inter(comm, &joins_two_groups));
    require(joins_two_groups == 0, "comm is an intercommunicator; pass an intracommunicator");
    // Unlike MPI_Comm_dup, a split drops the caller's topology, which Neighborhood cannot work
    // with.
    check_mpi(MPI_Comm_split(comm, 0, 0, comm_.result()));
    // Communicators made from this one inherit the handler.
    check_mpi(MPI_Comm_set_errhandler(comm_.get(), MPI_ERRORS_RETURN));
    rank_ = comm_.rank();
    size_ = comm_.size();
}

std::shared_ptr<Communicator> World::new_communicator() {
    return made_.emplace_back(std::make_shared<Communicator>());
}

void World::begin(Call call) {
    require_running();
    if (comm() == MPI_COMM_NULL)
        throw Failure(NBOR_MPI_ERROR, "MPI has failed in an earlier call on this handle; abort");
    hash_ = 1;
    hash_argument(static_cast<double>(call));
}

void World::end() noexcept {
    for (std::shared_ptr<Communicator> &made : made_)
        if (made.use_count() == 1)
            made.reset();
    std::erase(made_, nullptr);
}

void World::abandon() noexcept {
    comm_.abandon();
    for (const std::shared_ptr<Communicator> &made : made_)
        made->abandon();
}

void World::hash_argument(double value) {
    constexpr uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
    // Adding 0.0 makes -0 hash as 0.
    hash_ = (hash_ ^ std::bit_cast<uint64_t>(value + 0.0)) * odd_multiplier;
    hash_ ^= hash_ >> 29;
    hash_ *= odd_multiplier;
}

int64_t World::call_hash() const {
    return static_cast<int64_t>(hash_ >> 12) + 1; // It is short enough to be exact in a double.
}

World::Values World::agree(const Values &values) {
    struct {
        double failed; // This is 0 without a failure, and else larger for a lower rank.
        double call_hash;
        double negated_call_hash;
        Values values;
    } vote{deferred_.status == NBOR_OK ? 0.0 : size_ - rank_, static_cast<double>(call_hash()),
           -static_cast<double>(call_hash()), values};
    reduce(comm(), &vote, sizeof vote / sizeof(double), MPI_DOUBLE, MPI_MAX);
    if (vote.failed == 0 && vote.call_hash == -vote.negated_call_hash)
        return vote.values;

    Failure failure = vote.failed > 0 ? failure_of(size_ - static_cast<int>(vote.failed))
                                      : Failure(NBOR_INVALID_ARGUMENT, ranks_differ);
    failure.known_to_all = true;
    throw Failure(failure);
}

Failure World::share_failure(const Failure &own) noexcept {
    if (own.known_to_all)
        return own;
    defer(own);
    try {
        agree();
    } catch (const Failure &common) {
        return common;
    }
    return own;
}

void World::reduce(MPI_Comm group, void *values, size_t count, MPI_Datatype type,
                   MPI_Op operation) {
    ++traffic.reductions;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, group));
}

void World::defer(const Failure &failure) {
    if (deferred_.status == NBOR_OK)
        deferred_ = failure;
}

Failure World::failure_of(int rank) {
    Failure theirs = std::exchange(deferred_, {});
    check_mpi(MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, rank, comm()));
    Failure named(theirs.status, "");
    std::snprintf(named.message.data(), named.message.size(), "rank %d: %.480s", rank,
                  theirs.message.data());
    return named;
}

} // namespace nbor::mpi
