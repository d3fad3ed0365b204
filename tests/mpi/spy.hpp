// What libnbor_mpi asks of MPI, seen through MPI's profiling interface.
#pragma once

#include <functional>
#include <set>
#include <utility>

#include "checks.hpp"

struct Spy {
    int64_t reductions = 0;
    int64_t graphs_made = 0;
    int64_t graphs_freed = 0;
    int64_t frees = 0;             // of any communicator
    int64_t failing_reduction = 0; // from 1; it returns an error and does nothing

    bool watching = false; // the rest is kept only then, since it allocates
    int64_t messages = 0;  // to other ranks
    int64_t bytes = 0;
    int64_t longest_message = 0;
    std::set<int> destinations; // in MPI_COMM_WORLD

    // If set, buffers of MPI_Neighbor_alltoallw are in this context's device memory, and the spy
    // stands in for a GPU-aware MPI. It calls `on_entry` first.
    nbor_context *device = nullptr;
    std::function<void()> on_entry;
};

inline Spy spy;

// The backend whose memory Open MPI's queries claim to support; 0: none.
inline int32_t claimed_backend = 0;

// What `work` did.
inline Spy watch(const std::function<void()> &work) {
    spy = {};
    spy.watching = true;
    work();
    return std::exchange(spy, {});
}
