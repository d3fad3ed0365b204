// Shares of a node, and arrays in device memory.
#include "fault_injection.hpp"
#include "spy.hpp"
#include "tests/emulator/hooks.h"

// These exist only when the test is run on the emulated libnbor.
#pragma weak nbor_emulator_create_stream
#pragma weak nbor_emulator_destroy_stream
#pragma weak nbor_emulator_pending
#pragma weak nbor_emulator_count
#pragma weak nbor_emulator_fail_allocation

namespace {

nbor_mpi_share share_node(nbor_options &options) {
    auto share = sized<nbor_mpi_share>();
    SUCCEEDS(nbor_mpi_share_node(MPI_COMM_WORLD, &options, &share));
    CHECK(share.node_rank == rank && share.node_ranks == ranks);
    CHECK(over_ranks(share.host_bytes, MPI_MIN) == share.host_bytes);
    return share;
}

void test_gpu_shares() {
    auto options = sized<nbor_options>();
    const nbor_mpi_share share = share_node(options);
    const int first_half = (ranks + 1) / 2;
    CHECK(share.gpus == 2 && options.gpu == NBOR_GPU(rank < first_half ? 0 : 1));
    CHECK(share.gpu_ranks == (rank < first_half ? first_half : ranks - first_half));
    CHECK(share.device_bytes > 0);
    CHECK(options.max_bytes == std::min(share.host_bytes, share.device_bytes));

    options.gpu = NBOR_GPU(1);
    const nbor_mpi_share crowded = share_node(options);
    CHECK(options.gpu == NBOR_GPU(1) && crowded.gpu_ranks == ranks);
    CHECK(crowded.device_bytes < share.device_bytes);
}

void test_staged(Scene scene, int32_t backend, int32_t space = NBOR_DEVICE) {
    scene.options.backend = backend;
    scene.options.gpu = NBOR_GPU(rank % 2);
    Part part(scene, space);
    part.decompose();
    check_against_reference(part);
    CHECK(!part.stale());
    auto built = sized<nbor_statistics>();
    SUCCEEDS(nbor_get_statistics(part.context, &built));
    CHECK(built.backend == backend);
}

// The host cannot read emulated device memory, and the spy's copies would refuse host memory.
void test_gpu_aware(int32_t backend, int32_t transport) {
    Scene scene = triclinic();
    void *stream = nbor_emulator_create_stream();
    scene.options.backend = backend;
    scene.options.stream = stream;
    scene.options.gpu_transport = transport;
    {
        Part part(scene, NBOR_DEVICE);
        int exchanges = 0;
        const auto directly = [&](const std::function<void()> &work) {
            watch([&] {
                spy.device = part.context;
                spy.on_entry = [&] {
                    CHECK(nbor_emulator_pending(stream) == 0);
                    ++exchanges;
                };
                work();
            });
        };
        SUCCEEDS(part.plan_migration(NBOR_MPI_BY_COUNT));
        directly([&] { SUCCEEDS(part.carry_out_migration()); });
        SUCCEEDS(part.plan_ghosts());
        directly([&] {
            SUCCEEDS(part.forward());
            check_against_reference(part);
        });
        CHECK(exchanges >= 3);
    }
    nbor_emulator_destroy_stream(stream);
}

// A claim counts only for its own backend, and only from Open MPI 5 on. The real MPI would crash
// on emulated device memory, so test_staged shows that it got none.
void test_asking(int32_t claimed, int32_t other) {
    claimed_backend = claimed;
    test_staged(triclinic(), other);
#if OMPI_MAJOR_VERSION >= 5
    test_gpu_aware(claimed, NBOR_MPI_ASK);
    Scene scene = triclinic();
    scene.options.gpu_transport = NBOR_MPI_STAGED;
    test_staged(scene, claimed);
#else
    test_staged(triclinic(), claimed);
#endif
    claimed_backend = 0;
}

} // namespace

void test_node() {
    auto options = sized<nbor_options>();
    options.backend = NBOR_CPU;
    options.cutoff = 1;
    const nbor_mpi_share share = share_node(options);
    CHECK(share.gpus == 0 && share.gpu_ranks == 0 && options.gpu == 0);
    CHECK(options.max_bytes == share.host_bytes);

    nbor_context *context = nullptr;
    int64_t available = 0;
    SUCCEEDS(nbor_init(&options, &context));
    SUCCEEDS(nbor_available_bytes(context, NBOR_HOST, &available));
    nbor_free(context);
    // Loosely, since other processes take and release memory meanwhile.
    CHECK(ranks * share.host_bytes > available / 2 && ranks * share.host_bytes < available / 2 * 3);

    options.max_bytes = 12345;
    share_node(options);
    CHECK(options.max_bytes == 12345);
    CHECK(nbor_mpi_share_node(MPI_COMM_WORLD, rank == ranks - 1 ? nullptr : &options, nullptr) ==
          NBOR_INVALID_ARGUMENT);
}

void test_emulated_gpu() {
    CHECK(nbor_emulator_count != nullptr);
    test_gpu_shares();
    test_staged(liquid(), NBOR_CUDA);
    test_staged(triclinic(), NBOR_HIP);
    test_staged(slab_with_empty_ranks(), NBOR_CUDA);
    test_staged(smaller_than_cutoff(), NBOR_HIP);
    test_staged(lattice(cube(1), 2), NBOR_CUDA);
    // Ranks need not keep their arrays in the same memory space.
    test_staged(triclinic(), NBOR_CUDA, rank == 0 ? NBOR_HOST : NBOR_DEVICE);
    for (uint32_t seed = 0; seed < 8; ++seed)
        test_staged(random_scene(seed), NBOR_CUDA);
    test_gpu_aware(NBOR_CUDA, NBOR_MPI_DIRECT);
    test_asking(NBOR_CUDA, NBOR_HIP);
    test_asking(NBOR_HIP, NBOR_CUDA);

    Scene scene = triclinic();
    scene.options.backend = NBOR_CUDA;
    inject_failures(scene, NBOR_DEVICE, nbor_emulator_fail_allocation);
    CHECK(nbor_emulator_count().live_allocations == 0);
}
