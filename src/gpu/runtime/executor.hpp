// The executor of lib/base/executor.hpp on a GPU. Its loops only queue launches, so a graph can
// capture them.
#pragma once

#include "src/gpu/runtime/device_space.hpp"
#include "src/gpu/runtime/loops.hpp"

namespace nbor::gpu {

template <class Runtime>
class Executor : public DeviceSpace<Runtime> {
  public:
    explicit Executor(const nbor_options &options)
        : DeviceSpace<Runtime>(options, int64_t{max_partials} * max_reduced_bytes) {}

    template <class... Loops>
    void run(const Loops &...loops) {
        ((loops.count != Loop::left_out ? launch_loop(loops) : void()), ...);
    }

    template <class Stage>
    static Stage own_form(const Stage &stage) {
        return stage;
    }

    // Calls kernel(index, warp, scratch) on all lanes of one Warp per index below count. scratch is
    // the warp's own Kernel::Scratch in shared memory, uninitialised. block_size is 64, 128 or 256.
    template <class Kernel>
    void launch_warps(int64_t count, int block_size, const Kernel &kernel) {
        in_launches(count, block_size / Runtime::width, [&](int64_t begin, int blocks) {
            launch_blocks(blocks, block_size, EachWarp<Runtime, Kernel>{begin, count, kernel});
        });
    }

    template <class Sum>
    void scan(const int32_t *counts, Sum *sums, int64_t count, ScratchSpan scratch) {
        if (count == 0)
            return;
        auto bytes = static_cast<size_t>(scratch.bytes);
        check<Runtime>(Runtime::scan(this->stream(), scratch.data, bytes, counts, sums, count),
                       "scan");
    }

    int64_t scan_bytes(int64_t count) const {
        return static_cast<int64_t>(
            larger(scan_bytes_for<int32_t>(count), scan_bytes_for<int64_t>(count)));
    }

    void sort_pairs(uint64_t *keys, int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                    int64_t count, int bits, ScratchSpan scratch) {
        if (count == 0)
            return;
        bits = larger(bits, 1);
        auto bytes = static_cast<size_t>(scratch.bytes);
        check<Runtime>(Runtime::sort_pairs(this->stream(), scratch.data, bytes, keys, values,
                                           sorted_keys, sorted_values, count, bits),
                       "sort");
    }

    int64_t sort_bytes(int64_t count) const {
        size_t bytes = 0;
        check<Runtime>(Runtime::sort_pairs(this->stream(), nullptr, bytes, nullptr, nullptr,
                                           nullptr, nullptr, larger<int64_t>(count, 1), 64),
                       "size a sort");
        return static_cast<int64_t>(bytes);
    }

  private:
    // This many blocks of 256 threads about fill the largest GPUs.
    static constexpr int max_partials = 1024;
    // Up to here, a few more loads in a row should cost less than a second launch.
    static constexpr int max_items_for_one_block = 4 * max_block_size;

    // Merging a warp's totals costs more than a few light items do.
    template <class Map>
    static constexpr int items_per_block = (requires { Map::weight; } ? 1 : 4) * max_block_size;

    template <class Function>
    void launch_loop(const EachLoop<Function> &loop) {
        in_launches(loop.count, max_block_size, [&](int64_t begin, int blocks) {
            launch_threads(blocks, loop.count == 1 ? 1 : max_block_size,
                           EachThread<Function>{begin, loop});
        });
    }

    template <class Function>
    void launch_loop(const RowLoop<Function> &loop) {
        launch_warps(loop.count, max_block_size, EachRow<Function>{loop});
    }

    template <class T, class Map, class Finish>
    void launch_loop(const Reduction<T, Map, Finish> &loop) {
        const DeliverTotal<Finish> deliver{loop.finish};
        if (loop.count <= max_items_for_one_block) {
            reduce_blocks<T>(1, loop.count, loop.gate, loop.map, deliver);
            return;
        }
        auto *partials = static_cast<T *>(this->workspace());
        const auto blocks = static_cast<int>(
            smaller<int64_t>(divide_up(loop.count, items_per_block<Map>), max_partials));
        reduce_blocks<T>(blocks, loop.count, loop.gate, loop.map, StorePartial<T>{partials});
        reduce_blocks<T>(1, blocks, loop.gate, MergePartial<T>{partials}, deliver);
    }

    // Splitting on the host spares the kernels a loop and its registers.
    template <class Launch>
    static void in_launches(int64_t count, int per_block, Launch launch) {
        const int64_t per_launch = int64_t{Runtime::max_blocks} * per_block;
        for (int64_t begin = 0; begin < count; begin += per_launch)
            launch(begin,
                   static_cast<int>(divide_up(smaller(count - begin, per_launch), per_block)));
    }

    template <class Body>
    static constexpr bool is_argument = std::is_trivially_copyable_v<Body> &&
                                        sizeof(Body) <= max_argument_bytes;

    template <class Body>
    void launch_threads(int blocks, int block_size, const Body &body) {
        static_assert(is_argument<Body>);
        check<Runtime>(Runtime::launch_threads(this->stream(), blocks, block_size, body),
                       "launch a kernel");
    }

    template <class Body>
    void launch_blocks(int blocks, int block_size, const Body &body) {
        using Scratch = typename Body::Scratch;
        static_assert(is_argument<Body>);
        static_assert(alignof(Scratch) <= max_scratch_alignment);
        static_assert(sizeof(Scratch) * (max_block_size / Runtime::width) <= max_shared_bytes);
        check<Runtime>(Runtime::launch_blocks(this->stream(), blocks, block_size, body),
                       "launch a kernel");
    }

    template <class T, class Map, class Deliver>
    void reduce_blocks(int blocks, int64_t count, Gate gate, const Map &map,
                       const Deliver &deliver) {
        // Most reductions over systems have one item.
        launch_blocks(blocks, count <= 64 ? 64 : max_block_size,
                      Reduce<Runtime, T, Map, Deliver>{{count, gate}, blocks, map, deliver});
    }

    template <class Sum>
    size_t scan_bytes_for(int64_t count) const {
        size_t bytes = 0;
        check<Runtime>(Runtime::scan(this->stream(), nullptr, bytes, nullptr,
                                     static_cast<Sum *>(nullptr), larger<int64_t>(count, 1)),
                       "size a scan");
        return bytes;
    }
};

} // namespace nbor::gpu
