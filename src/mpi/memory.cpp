#include "memory.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "sized_structs.hpp"

namespace nbor::mpi {
namespace {

// Before version 5, Open MPI may answer for how it was built, although its support is switched off.
bool mpi_supports([[maybe_unused]] int32_t backend) {
#if OMPI_HAVE_MPI_EXT_CUDA && OMPI_MAJOR_VERSION >= 5
    if (backend == NBOR_CUDA)
        return MPIX_Query_cuda_support() != 0;
#endif
#if OMPI_HAVE_MPI_EXT_ROCM && OMPI_MAJOR_VERSION >= 5
    if (backend == NBOR_HIP)
        return MPIX_Query_rocm_support() != 0;
#endif
    return false;
}

// Looking for a GPU starts its runtime, so it is done only if MPI claims to support one.
bool mpi_reads_gpu_memory(int32_t backend) {
    int32_t devices = 0;
    return (mpi_supports(NBOR_CUDA) || mpi_supports(NBOR_HIP)) &&
           mpi_supports(usable_gpu_backend(backend, devices));
}

} // namespace

int32_t usable_gpu_backend(int32_t backend, int32_t &devices) {
    for (const int32_t candidate : {NBOR_CUDA, NBOR_HIP})
        if ((backend == NBOR_AUTO || backend == candidate) &&
            nbor_query_backend(candidate, &devices) == NBOR_OK)
            return candidate;
    devices = 0;
    return NBOR_CPU;
}

Memory::Memory(const nbor_mpi_options &options) {
    require(options.gpu_transport >= NBOR_MPI_ASK && options.gpu_transport <= NBOR_MPI_DIRECT,
            "options.gpu_transport is ", options.gpu_transport,
            "; use NBOR_MPI_ASK, NBOR_MPI_STAGED or NBOR_MPI_DIRECT");
    auto core = default_struct<nbor_options>();
    core.backend = options.backend;
    core.threads = options.threads;
    core.gpu = options.gpu;
    core.stream = options.stream;
    core.cutoff = 1; // This context builds no list, so any cutoff will do.
    nbor_context *context = nullptr;
    check_nbor(nbor_init(&core, &context));
    context_.reset(context);
    gpu_aware_ = options.gpu_transport == NBOR_MPI_ASK ? mpi_reads_gpu_memory(options.backend)
                                                       : options.gpu_transport == NBOR_MPI_DIRECT;
}

int64_t Memory::available(int32_t space) const {
    int64_t bytes = 0;
    check_nbor(nbor_available_bytes(context(), space, &bytes));
    return bytes;
}

void Memory::copy(int32_t to_space, void *to, int32_t from_space, const void *from,
                  int64_t bytes) const {
    if (bytes > 0)
        check_nbor(nbor_copy(context(), to_space, to, from_space, from, bytes));
}

void Memory::reorder(int32_t space, int32_t operation, int64_t count, int64_t element_bytes,
                     Elements to, Elements from) const {
    if (count == 0)
        return;
    const nbor_reordering reordering{.struct_size = sizeof reordering,
                                     .count = count,
                                     .element_bytes = element_bytes,
                                     .memory = space,
                                     .operation = operation,
                                     .from = from.indices,
                                     .to = to.indices,
                                     .source = from.data,
                                     .source_stride = from.stride,
                                     .destination = const_cast<void *>(to.data),
                                     .destination_stride = to.stride};
    check_nbor(nbor_reorder(context(), &reordering));
}

char *Buffer::reserve(const Memory &memory, int32_t space, int64_t bytes) {
    if (!data_ || bytes > capacity_ || space != data_.get_deleter().space) {
        data_.reset();
        // Counts change a little from one plan to the next, so the buffer gets spare room.
        capacity_ = bytes + bytes / 8 + 64;
        void *pointer = nullptr;
        check_nbor(nbor_allocate(memory.context(), space, capacity_, &pointer));
        data_ = {pointer, Release{memory.context(), space}};
    }
    return static_cast<char *>(data_.get());
}

const int32_t *Indices::in(const Memory &memory, int32_t space) {
    if (space == NBOR_HOST)
        return values.data();
    if (on_device_ == nullptr)
        on_device_ = device_.mirror(memory, space, values);
    return on_device_;
}

} // namespace nbor::mpi
