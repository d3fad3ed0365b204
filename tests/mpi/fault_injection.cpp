#include "fault_injection.hpp"

#include <cstdlib>
#include <new>
#include <utility>

namespace {

int64_t allocations_until_failure = 0;

int64_t fail_allocation(int64_t nth) {
    return std::exchange(allocations_until_failure, nth);
}

} // namespace

// These replace the allocator of the libraries too.
void *operator new(size_t bytes) {
    const bool fails = allocations_until_failure > 0 && --allocations_until_failure == 0;
    void *pointer = fails ? nullptr : std::malloc(bytes);
    if (pointer == nullptr)
        throw std::bad_alloc();
    return pointer;
}

void operator delete(void *pointer) noexcept {
    std::free(pointer);
}
void operator delete(void *pointer, size_t) noexcept {
    std::free(pointer);
}

void inject_failures(const Scene &scene, int32_t space, int64_t (*fail_at)(int64_t)) {
    int64_t failures = 0;
    Part part(scene, space);
    part.guard = [&](const std::function<nbor_status()> &call) {
        for (int64_t nth = 1;; ++nth) {
            fail_at(rank == ranks - 1 ? nth : 0);
            const nbor_status status = call();
            const bool struck = over_ranks(fail_at(0), MPI_MAX) == 0;
            CHECK(over_ranks(status, MPI_MIN) == over_ranks(status, MPI_MAX));
            CHECK(struck == (status != NBOR_OK));
            if (!struck)
                return status;
            CHECK(status == NBOR_OUT_OF_MEMORY);
            ++failures;
        }
    };
    part.decompose();
    SUCCEEDS(part.reverse());
    part.guard = {};
    CHECK(failures >= 10);
    check_against_reference(part);
}

void test_allocation_failures() {
    Scene scene = triclinic();
    scene.positions.resize(24);
    inject_failures(scene, NBOR_HOST, fail_allocation);

    nbor_mpi_context *mpi = nullptr;
    for (int64_t nth = 1; mpi == nullptr; ++nth) {
        fail_allocation(rank == 0 ? nth : 0);
        const nbor_status status = nbor_mpi_init(MPI_COMM_WORLD, nullptr, &mpi);
        CHECK(status ==
              (over_ranks(fail_allocation(0), MPI_MAX) == 0 ? NBOR_OUT_OF_MEMORY : NBOR_OK));
    }
    nbor_mpi_free(mpi);
}
