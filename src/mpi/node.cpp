#include "node.hpp"

#include <cstddef>

#include "memory.hpp"
#include "sized_structs.hpp"

namespace nbor::mpi {
namespace {

// The ranks measure the free memory at different moments, so they divide the least that any of them
// saw.
int64_t part_of(World &world, const Communicator &sharers, int64_t available) {
    world.reduce(sharers.get(), &available, 1, MPI_INT64_T, MPI_MIN);
    return available / 5 * 4 / sharers.size();
}

} // namespace

void share_node(World &world, nbor_options *options, nbor_mpi_share *share) {
    const std::shared_ptr<Communicator> node = world.new_communicator();
    const std::shared_ptr<Communicator> gpu = world.new_communicator();
    world.agree(); // A rank that skipped this call is in nbor_mpi_init, and this detects it.
    check_mpi(MPI_Comm_split_type(world.comm(), MPI_COMM_TYPE_SHARED, world.rank(), MPI_INFO_NULL,
                                  node->result()));
    const nbor_options given = read_struct(options, "options");
    require(options->struct_size >= offsetof(nbor_options, max_bytes) + sizeof given.max_bytes,
            "options: struct_size is ", options->struct_size, ", which ends before max_bytes");
    if (share != nullptr)
        check_struct(share, "share");

    auto result = default_struct<nbor_mpi_share>();
    result.node_rank = node->rank();
    result.node_ranks = node->size();
    usable_gpu_backend(given.backend, result.gpus);
    auto own_options = default_struct<nbor_mpi_options>();
    own_options.backend = given.backend;
    own_options.gpu = given.gpu;
    own_options.gpu_transport = NBOR_MPI_STAGED;
    // Consecutive ranks get the same GPU, since they tend to share a socket and to be neighbors.
    if (own_options.gpu == 0 && result.gpus > 0)
        own_options.gpu = NBOR_GPU(result.node_rank * result.gpus / result.node_ranks);
    const Memory memory(own_options);
    const int64_t on_device = result.gpus > 0 ? memory.available(NBOR_DEVICE) : 0;
    const int64_t on_host = memory.available(NBOR_HOST);
    world.agree();

    result.host_bytes = part_of(world, *node, on_host);
    check_mpi(MPI_Comm_split(node->get(), result.gpus > 0 ? own_options.gpu : MPI_UNDEFINED, 0,
                             gpu->result()));
    int64_t bytes = result.host_bytes;
    if (result.gpus > 0) {
        result.gpu_ranks = gpu->size();
        result.device_bytes = part_of(world, *gpu, on_device);
        bytes = std::min(bytes, result.device_bytes);
    }

    options->gpu = own_options.gpu;
    if (given.max_bytes == 0)
        options->max_bytes = std::max<int64_t>(bytes, 1); // A max_bytes of 0 would lift the limit.
    if (share != nullptr)
        write_struct(share, result, "share");
}

} // namespace nbor::mpi
