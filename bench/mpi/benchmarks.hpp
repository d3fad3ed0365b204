#pragma once

#include <nbor_mpi.h>

extern "C" {
#include "engine.h"
}

namespace bench {

// Both are collective over MPI_COMM_WORLD, and rank 0 prints.
void compare_with_one_rank(int rank, int ranks);
void count_traffic(int rank, int ranks);

inline void require_on_all(nbor_status status) {
    if (status != NBOR_OK)
        die(nbor_mpi_last_error());
}

// What the example engine asks of the library in a step that keeps its list.
void exchange_and_check(Engine *engine);

} // namespace bench
