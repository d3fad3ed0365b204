// What the MPI standard asks of a library: any communicator, no leaks, and no calls once MPI fails.
#include "part.hpp"
#include "spy.hpp"

namespace {

bool says(const std::string &words) {
    return std::string(nbor_mpi_last_error()).find(words) != std::string::npos;
}

// Each rank of the group brings one particle, which belongs to the next.
void pass_around(MPI_Comm group) {
    int place = 0;
    int size = 0;
    MPI_Comm_rank(group, &place);
    MPI_Comm_size(group, &size);
    double x = place + 1.5;
    auto system = sized<nbor_system>();
    system.count = system.dimensions = 1;
    system.positions = &x;
    system.cell[0][0] = size;
    system.periodic[0] = NBOR_THROUGH_GHOSTS;
    auto array = sized<nbor_mpi_array>();
    array.data = &x;
    array.kind = NBOR_MPI_POSITION;

    // The caller's own receive must not catch the library's messages.
    int stray = 0;
    MPI_Request waiting = MPI_REQUEST_NULL;
    MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, group, &waiting);
    auto options = sized<nbor_mpi_options>();
    options.max_message_bytes = 4;
    nbor_mpi_context *mpi = nullptr;
    SUCCEEDS(nbor_mpi_init(group, &options, &mpi));
    SUCCEEDS(nbor_mpi_plan_migration(mpi, &system, NBOR_MPI_BY_LENGTH, &system.count));
    SUCCEEDS(nbor_mpi_migrate(mpi, &array, 1));
    CHECK(system.count == 1 && x == place + 0.5);
    int64_t ghosts = 0;
    SUCCEEDS(nbor_mpi_plan_ghosts(mpi, &system, 0.75, &ghosts));
    CHECK(ghosts == 2);
    nbor_mpi_free(mpi);
    MPI_Send(&size, 1, MPI_INT, place, 0, group);
    MPI_Wait(&waiting, MPI_STATUS_IGNORE);
    CHECK(stray == size);

    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(group, &handler);
    CHECK(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
}

void test_other_communicators() {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    pass_around(half);

    MPI_Comm ring = MPI_COMM_NULL;
    const int periodic = 1;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &ring);
    pass_around(ring);

    MPI_Comm bridge = MPI_COMM_NULL;
    const int other_leader = (ranks - 1) % 2 == rank % 2 ? ranks - 2 : ranks - 1;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, other_leader, 0, &bridge);
    nbor_mpi_context *mpi = nullptr;
    CHECK(nbor_mpi_init(bridge, nullptr, &mpi) == NBOR_INVALID_ARGUMENT && says("intercomm"));
    for (MPI_Comm *made : {&bridge, &ring, &half})
        MPI_Comm_free(made);
}

// An MPI may have room for only a few thousand communicators.
void test_graphs_are_freed() {
    const Spy seen = watch([] {
        Part part(liquid());
        part.decompose();
        const nbor_system view = part.system();
        int64_t ghosts = 0;
        const int64_t alive = spy.graphs_made - spy.graphs_freed;
        for (const double range : {0.1, 0.5, 1e10, 0.1}) {
            const int64_t made = spy.graphs_made;
            CHECK(nbor_mpi_plan_ghosts(part.mpi, &view, range, &ghosts) ==
                  (range < 1 ? NBOR_OK : NBOR_LIMIT_EXCEEDED));
            CHECK(spy.graphs_made > made && spy.graphs_made - spy.graphs_freed == alive);
        }
    });
    CHECK(seen.graphs_made == seen.graphs_freed);
}

// The other ranks may be anywhere, so a further collective call could keep this one from aborting.
void test_failure_of_mpi() {
    const auto check_stopped = [](nbor_status status) {
        CHECK(status == NBOR_MPI_ERROR && spy.reductions == spy.failing_reduction);
        CHECK(spy.frees == 0);
    };
    for (const int64_t nth : {1, 2, 3}) {
        auto options = sized<nbor_options>();
        options.backend = NBOR_CPU;
        spy = {};
        spy.failing_reduction = nth;
        check_stopped(nbor_mpi_share_node(MPI_COMM_WORLD, &options, nullptr));
    }

    spy = {};
    {
        Part part(liquid());
        // As a status of the caller's own, the number means nothing.
        CHECK(nbor_mpi_agree(part.mpi, NBOR_MPI_ERROR, "mine") == NBOR_MPI_ERROR);
        part.decompose();
        spy = {};
        spy.failing_reduction = 1;
        check_stopped(part.forward());
        check_stopped(nbor_mpi_agree(part.mpi, NBOR_OK, nullptr));
        CHECK(says("MPI has failed"));
    }
    CHECK(spy.frees == 0);
    spy = {};
}

} // namespace

void test_standard() {
    CHECK(ranks > 1);
    test_other_communicators();
    test_graphs_are_freed();
    test_failure_of_mpi();
}
