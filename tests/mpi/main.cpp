#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <sched.h>

#include "checks.hpp"

// Open MPI calls this while a rank waits. On a busy machine a real yield gives a whole time slice
// to another program, for each of many thousand messages; a sleeper gets its core back at once.
int sched_yield() noexcept {
    const timespec moment{.tv_sec = 0, .tv_nsec = 1000};
    return nanosleep(&moment, nullptr);
}

void check_failed(const char *condition, const char *file, int line) {
    std::fprintf(stderr, "%s:%d: rank %d of %d, %s: %s\n  last errors: \"%s\", \"%s\"\n", file,
                 line, rank, ranks, current_case.c_str(), condition, nbor_mpi_last_error(),
                 nbor_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::abort();
}

int64_t over_ranks(int64_t value, MPI_Op operation) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, MPI_COMM_WORLD);
    return value;
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> groups{
        {"pairs", test_pairs},
        {"balance", test_balance},
        {"reuse", test_reuse},
        {"traffic", test_traffic},
        {"errors", test_errors},
        {"standard", test_standard},
        {"allocation_failures", test_allocation_failures},
        {"node", test_node},
        {"emulated_gpu", test_emulated_gpu},
        {"huge_message", test_huge_message}};

    nbor_mpi_context *too_early = nullptr;
    const nbor_status before_init = nbor_mpi_init(MPI_COMM_WORLD, nullptr, &too_early);
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(before_init == NBOR_INVALID_ARGUMENT && too_early == nullptr);

    CHECK(argc > 1);
    for (const std::string &name : std::vector<std::string>(argv + 1, argv + argc)) {
        current_case = name;
        CHECK(groups.contains(name));
        const double start = MPI_Wtime();
        groups.at(name)();
        if (rank == 0)
            std::printf("%s: passed on %d ranks in %.1f s\n", name.c_str(), ranks,
                        MPI_Wtime() - start);
    }

    nbor_mpi_context *too_late = nullptr;
    SUCCEEDS(nbor_mpi_init(MPI_COMM_WORLD, nullptr, &too_late));
    MPI_Finalize();
    const nbor_status after_finalize = nbor_mpi_agree(too_late, NBOR_OK, nullptr);
    nbor_mpi_free(too_late);
    if (after_finalize != NBOR_INVALID_ARGUMENT) {
        std::fprintf(stderr, "a call after MPI_Finalize returned %d\n", after_finalize);
        return EXIT_FAILURE;
    }
}
