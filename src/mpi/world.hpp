// A World is the ranks of one handle, like `world` in LAMMPS. It also makes them fail together.
//
// A rank that fails unwinds to the API's boundary and calls share_failure(). The others meet it in
// their next agree(), and unwind too. So that none waits elsewhere, every other collective
// operation follows an agree() with nothing in between that can throw, and every call ends with
// one. Freeing a communicator is collective too, so it is done in end(), never during unwinding.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "failure.hpp"

namespace nbor::mpi {

bool mpi_is_running();

class Communicator {
  public:
    Communicator() = default;
    Communicator(Communicator &&other) noexcept { std::swap(handle_, other.handle_); }
    Communicator &operator=(Communicator &&other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Communicator();

    MPI_Comm get() const { return handle_; }
    // Pass this to the MPI call that makes the communicator.
    MPI_Comm *result() { return &handle_; }
    int rank() const;
    int size() const;
    void abandon() { handle_ = MPI_COMM_NULL; }

  private:
    MPI_Comm handle_ = MPI_COMM_NULL;
};

struct Traffic {
    int64_t messages = 0;
    int64_t bytes = 0;
    int64_t reductions = 0;
};

enum class Call {
    share_node,
    init,
    check,
    agree,
    plan_migration,
    migrate,
    plan_ghosts,
    forward,
    reverse
};

class World {
  public:
    // All agreements have this length, so that ranks in different calls still meet and can report
    // it.
    using Values = std::array<double, 6>;

    World() = default;
    explicit World(MPI_Comm comm);

    MPI_Comm comm() const { return comm_.get(); }
    int rank() const { return rank_; }
    int size() const { return size_; }

    // Returns an empty communicator for an MPI call to fill. This can throw, so call it before the
    // agree() that precedes that call.
    std::shared_ptr<Communicator> new_communicator();

    void begin(Call call);
    // Frees the communicators that only this object still holds.
    void end() noexcept;
    // Call this after MPI has failed. No later call, nor the destructor, then waits for another
    // rank.
    void abandon() noexcept;

    // The call hash covers which call this is, and those of its arguments that must be the same on
    // all ranks.
    void hash_argument(double value);
    int64_t call_hash() const; // It is always positive.

    // Returns the largest of each value over the ranks. Throws on all ranks if one has failed or
    // the call hashes differ.
    Values agree(const Values &values = {});
    // Tells the other ranks of this rank's failure, and returns the one that all ranks report.
    Failure share_failure(const Failure &own) noexcept;

    // Runs local work and keeps its failure for the next agree(). Returns whether it succeeded.
    template <class Work>
    bool defer_failure(Work work) {
        try {
            work();
            return true;
        } catch (...) {
            defer(Failure::from_current_exception());
            return false;
        }
    }

    // This is an MPI_Allreduce in place, within any group of these ranks.
    void reduce(MPI_Comm group, void *values, size_t count, MPI_Datatype type, MPI_Op operation);

    Traffic traffic;
    int64_t max_message_bytes = INT32_MAX;

  private:
    void defer(const Failure &failure);
    Failure failure_of(int rank);

    Communicator comm_;
    std::vector<std::shared_ptr<Communicator>> made_; // They are in the same order on all ranks.
    int rank_ = 0;
    int size_ = 0;
    uint64_t hash_ = 0;
    Failure deferred_;
};

inline constexpr const char *ranks_differ =
    "the ranks differ in the call that they made, or in arguments that must be the same on all: "
    "options, cuts, dimensions, axes, cell, or the arrays' types, components and kinds";

} // namespace nbor::mpi
