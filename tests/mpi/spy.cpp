#include "spy.hpp"

#include <algorithm>

namespace {

void note(MPI_Comm comm, int destination, int64_t bytes) {
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    int in_world = 0;
    MPI_Comm_group(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(group, 1, &destination, world, &in_world);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    spy.longest_message = std::max(spy.longest_message, bytes);
    if (in_world == rank)
        return;
    ++spy.messages;
    spy.bytes += bytes;
    spy.destinations.insert(in_world);
}

// Else a failure of MPI would end the program inside the library.
void check_returns_errors(MPI_Comm comm) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(comm, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
}

std::vector<int> neighbors_in(MPI_Comm graph) {
    check_returns_errors(graph);
    int degree = 0;
    int weighted = 0;
    MPI_Dist_graph_neighbors_count(graph, &degree, &degree, &weighted);
    std::vector<int> neighbors(degree);
    std::vector<int> unused(degree);
    MPI_Dist_graph_neighbors(graph, degree, unused.data(), unused.data(), degree, neighbors.data(),
                             unused.data());
    return neighbors;
}

int64_t extent(size_t degree, const int *counts, const MPI_Aint *starts) {
    int64_t end = 0;
    for (size_t n = 0; n < degree; ++n)
        end = std::max<int64_t>(end, starts[n] + counts[n]);
    return end;
}

} // namespace

extern "C" int MPIX_Query_cuda_support() {
    return claimed_backend == NBOR_CUDA ? 1 : 0;
}

extern "C" int MPIX_Query_rocm_support() {
    return claimed_backend == NBOR_HIP ? 1 : 0;
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
    if (comm != MPI_COMM_WORLD)
        check_returns_errors(comm);
    if (++spy.reductions == spy.failing_reduction)
        return MPI_ERR_OTHER;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

// The standard lets this call wait for all ranks. Since it does here, a free out of turn hangs.
int MPI_Comm_free(MPI_Comm *comm) {
    int topology = MPI_UNDEFINED;
    MPI_Topo_test(*comm, &topology);
    spy.graphs_freed += topology == MPI_DIST_GRAPH ? 1 : 0;
    ++spy.frees;
    MPI_Barrier(*comm);
    return PMPI_Comm_free(comm);
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                   const int sourceweights[], int outdegree,
                                   const int destinations[], const int destweights[], MPI_Info info,
                                   int reorder, MPI_Comm *comm_dist_graph) {
    // Open MPI 5 would confuse the old topology with the new one.
    int topology = MPI_UNDEFINED;
    MPI_Topo_test(comm_old, &topology);
    CHECK(topology == MPI_UNDEFINED);
    ++spy.graphs_made;
    return PMPI_Dist_graph_create_adjacent(comm_old, indegree, sources, sourceweights, outdegree,
                                           destinations, destweights, info, reorder,
                                           comm_dist_graph);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (spy.watching)
        note(comm, dest, count);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Neighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                          int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    if (spy.watching)
        for (const int neighbor : neighbors_in(comm))
            note(comm, neighbor, sendcount * int64_t{sizeof(int64_t)});
    return PMPI_Neighbor_alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Neighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                           const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                           const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                           MPI_Comm comm) {
    const auto exchange = [&](const void *sent, void *received) {
        return PMPI_Neighbor_alltoallw(sent, sendcounts, sdispls, sendtypes, received, recvcounts,
                                       rdispls, recvtypes, comm);
    };
    if (!spy.watching)
        return exchange(sendbuf, recvbuf);
    const std::vector<int> neighbors = neighbors_in(comm);
    for (size_t n = 0; n < neighbors.size(); ++n)
        note(comm, neighbors[n], sendcounts[n]);
    if (spy.device == nullptr)
        return exchange(sendbuf, recvbuf);

    spy.on_entry();
    std::vector<char> sent(extent(neighbors.size(), sendcounts, sdispls));
    std::vector<char> received(extent(neighbors.size(), recvcounts, rdispls));
    SUCCEEDS(nbor_copy(spy.device, NBOR_HOST, sent.data(), NBOR_DEVICE, sendbuf, std::ssize(sent)));
    const int code = exchange(sent.data(), received.data());
    SUCCEEDS(nbor_copy(spy.device, NBOR_DEVICE, recvbuf, NBOR_HOST, received.data(),
                       std::ssize(received)));
    return code;
}
