// Runs a pair function over tiles in CUDA or HIP kernels. See nbor/pairs.hpp for the function.
//
//     nbor::GpuPairLoop<float> loop(options);
//     loop.update(system);
//     const nbor::Sums sums = loop.add_forces_and_sums(system, LennardJones{}, forces);
//
// All arrays are on the device, which must be the current one. Work is queued on options.stream.
#ifndef NBOR_GPU_PAIR_LOOP_HPP
#define NBOR_GPU_PAIR_LOOP_HPP

#include <nbor/packed.hpp>

namespace nbor {
inline namespace api {
namespace device {

#define NBOR_LANE_MATH NBOR_PAIR_FUNCTION
#define NBOR_LANE_CODE __device__ inline __attribute__((always_inline))
#define NBOR_LANE_UNROLL _Pragma("unroll")
#include <nbor/thread_lanes-inl.hpp>

#include <nbor/number-inl.hpp>

#include <nbor/cluster_loop-inl.hpp>
#undef NBOR_LANE_MATH
#undef NBOR_LANE_CODE
#undef NBOR_LANE_UNROLL

inline constexpr int block_size = 128;

__device__ inline int64_t thread_number() {
    return int64_t{blockIdx.x} * block_size + threadIdx.x;
}

template <class Packed>
__global__ void pack_pairs(const Packed in, double *forces, Sums *sums) {
    const int64_t item = thread_number();
    if (item == 0)
        *sums = Sums{};
    if (item < in.table_rows())
        in.pack_table_row(static_cast<int32_t>(item));
    if (item >= in.tiles.places)
        return;
    in.pack_place(item);
    for (int axis = 0; axis < 3; axis++)
        forces[axis * in.tiles.places + item] = 0;
}

template <class Real, bool with_sums, bool by_type, class Packed, class Function>
__global__ __launch_bounds__(block_size) void loop_over_tiles(const Packed in,
                                                              const Function function,
                                                              double *forces, Sums *total) {
    using Lanes = ThreadLanes<Real>;
    const Lanes lanes{static_cast<int>(threadIdx.x % Lanes::columns)};
    const int64_t cluster = thread_number() / Lanes::columns;
    if (cluster >= in.tiles.clusters)
        return;
    Sums sums;
    ClusterLoop<Lanes, Packed, Function, with_sums, by_type>(lanes, in, function, forces, sums,
                                                             cluster)
        .run(in.tiles.offsets[cluster], in.tiles.counts[cluster]);
    if constexpr (with_sums) {
        lanes.add_across(&total->energy, sums.energy);
        lanes.add_across(&total->second_energy, sums.second_energy);
        for (int k = 0; k < 6; k++)
            lanes.add_across(total->virial + k, sums.virial[k]);
    }
}

template <class Packed>
__global__ void add_forces(const Packed in, const double *forces) {
    if (thread_number() < in.receivers)
        in.add_force(thread_number(), forces);
}

} // namespace device

// Real is float for mixed precision, or double. Sums, and the forces of a half list, are added with
// atomics, so their last bits vary from run to run.
template <class Real = float>
class GpuPairLoop : public TiledPairs {
  public:
    explicit GpuPairLoop(const nbor_options &options)
        : TiledPairs(options, detail::tile_rows, device::ThreadLanes<Real>::columns,
                     std::is_same_v<Real, float>) {
        if (has_one_cutoff())
            return;
        const auto bytes = static_cast<int64_t>(8 * type_cutoffs().size());
        cutoffs_ = allocate(bytes);
        check(nbor_copy(context().get(), NBOR_DEVICE, cutoffs_.get(), NBOR_HOST,
                        type_cutoffs().data(), bytes));
    }
    GpuPairLoop(GpuPairLoop &&) noexcept = default;
    // The old memory would have to be freed before the old context.
    GpuPairLoop &operator=(GpuPairLoop &&) = delete;

    // Takes the place of update() as nbor_enqueue does, after a build. context().wait() reports its
    // faults. Until then they leave no pairs.
    void enqueue(const nbor_system &system, bool force = false) {
        own_context().enqueue(system, force);
    }

    // This only queues kernels, so a graph can capture it. But the first call after a build, or
    // with more parameters, may allocate, and then earlier graphs no longer serve.
    template <class Function, int particle_count = 0, int table_count = 0>
    void add_forces(const nbor_system &system, const Function &function, Forces forces,
                    const Parameters<particle_count, table_count> &parameters = {}) {
        queue<false>(system, function, forces, parameters);
    }

    // This one waits for its sums, and throws the faults of queued updates.
    template <class Function, int particle_count = 0, int table_count = 0>
    Sums add_forces_and_sums(const nbor_system &system, const Function &function, Forces forces,
                             const Parameters<particle_count, table_count> &parameters = {}) {
        const auto in = queue<true>(system, function, forces, parameters);
        context().wait();
        Sums sums;
        check(
            nbor_copy(context().get(), NBOR_HOST, &sums, NBOR_DEVICE, storage_.get(), sizeof sums));
        return in.without_ticks(sums);
    }

  private:
    // These calls return their own status. The thread's last error may be an old one of the
    // caller's.
#if defined(__HIPCC__)
    void launch_blocks(const void *kernel, unsigned blocks, void **arguments) const {
        const hipError_t error = hipLaunchKernel(kernel, blocks, device::block_size, arguments, 0,
                                                 static_cast<hipStream_t>(options().stream));
        if (error != hipSuccess)
            throw Error(NBOR_DEVICE_ERROR, hipGetErrorString(error));
    }
#else
    void launch_blocks(const void *kernel, unsigned blocks, void **arguments) const {
        const cudaError_t error = cudaLaunchKernel(kernel, blocks, device::block_size, arguments, 0,
                                                   static_cast<cudaStream_t>(options().stream));
        if (error != cudaSuccess)
            throw Error(NBOR_DEVICE_ERROR, cudaGetErrorString(error));
    }
#endif

    struct Free {
        nbor_context *context;

        void operator()(char *block) const { nbor_deallocate(context, NBOR_DEVICE, block); }
    };
    using Block = std::unique_ptr<char, Free>;

    Block allocate(int64_t bytes) const {
        void *block = nullptr;
        check(nbor_allocate(context().get(), NBOR_DEVICE, bytes, &block));
        return {static_cast<char *>(block), Free{context().get()}};
    }

    template <class... Arguments>
    void launch(void (*kernel)(Arguments...), int64_t threads, Arguments... arguments) const {
        void *addresses[] = {&arguments...};
        launch_blocks(reinterpret_cast<const void *>(kernel),
                      static_cast<unsigned>(threads / device::block_size + 1), addresses);
    }

    template <bool with_sums, class Function, int particle_count, int table_count>
    auto queue(const nbor_system &system, const Function &function, Forces forces,
               const Parameters<particle_count, table_count> &parameters) {
        using Packed = detail::Packed<Real, particle_count, table_count>;
        Packed in(*this, system, NBOR_DEVICE, forces, parameters,
                  reinterpret_cast<const double *>(cutoffs_.get()));
        // Room for the sums is always kept, so that asking for them moves nothing.
        const int64_t front = sizeof(Sums) + 24 * in.tiles.places;
        if (const int64_t bytes = front + in.lay_out(nullptr, true); bytes > storage_bytes_) {
            storage_bytes_ = 0;
            storage_.reset();
            storage_ = allocate(bytes + bytes / 16);
            storage_bytes_ = bytes + bytes / 16;
        }
        in.lay_out(storage_.get() + front, with_sums);
        auto *const sums = reinterpret_cast<Sums *>(storage_.get());
        auto *const packed_forces = reinterpret_cast<double *>(sums + 1);
        launch(device::pack_pairs<Packed>, std::max<int64_t>(in.tiles.places, in.table_rows()), in,
               packed_forces, sums);
        launch(in.given_cutoffs ? device::loop_over_tiles<Real, with_sums, true, Packed, Function>
                                : device::loop_over_tiles<Real, with_sums, false, Packed, Function>,
               in.tiles.clusters * device::ThreadLanes<Real>::columns, in, function, packed_forces,
               sums);
        launch(device::add_forces<Packed>, in.receivers, in,
               static_cast<const double *>(packed_forces));
        return in;
    }

    Block cutoffs_{nullptr, Free{nullptr}}, storage_{nullptr, Free{nullptr}};
    int64_t storage_bytes_ = 0;
};

} // namespace api
} // namespace nbor

#endif
