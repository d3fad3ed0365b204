// The executor of lib/base/executor.hpp on a GPU. Its loops only queue launches, so a graph can
// capture them.
#pragma once

#include "src/gpu/runtime/device_space.hpp"
#include "src/gpu/runtime/loops.hpp"
#include "src/gpu/runtime/sequence.hpp"
#include "src/gpu/runtime/spread.hpp"

namespace nbor::gpu {

template <GpuRuntime Runtime>
class Executor : public DeviceSpace<Runtime> {
  public:
    explicit Executor(const nbor_options &options)
        : DeviceSpace<Runtime>(options, sizeof(Rendezvous)) {}

    // A loop of few items joins the launch of the loop before it. Any other starts a launch.
    template <class... Loops>
    void run(const Loops &...loops) {
        static_assert(sizeof...(Loops) <= 32);
        Sequence<Runtime, Loops...> sequence{LoopList<Loops...>(loops...), 0, 0, rendezvous()};
        int64_t threads = 0;
        const auto launch_chosen = [&] {
            if (sequence.chosen != 0)
                launch_sequence(threads <= 64 ? 64 : max_block_size, sequence);
            sequence.chosen = 0;
            threads = 0;
        };
        const auto add = [&]<class AnyLoop>(const AnyLoop &loop, uint32_t bit) {
            using Spread = LoopSpread<Runtime, AnyLoop>;
            if (loop.is_left_out())
                return;
            if (loop.count > Spread::few)
                launch_chosen();
            if constexpr (sizeof...(Loops) > 1 && Spread::many < unlimited)
                if (loop.count > Spread::many)
                    return run(loop);
            if (sequence.chosen == 0)
                sequence.blocks = Spread::blocks_for(loop.count);
            sequence.chosen |= bit;
            threads = larger(threads, loop.count * Spread::lanes);
        };
        int number = 0;
        (add(loops, 1U << number++), ...);
        launch_chosen();
    }

    // A loop on its own has a thread for each item, which takes fewer registers.
    template <class Function>
    void run(const EachLoop<Function> &loop) {
        in_launches(loop.count, max_block_size, [&](int64_t begin, int blocks) {
            launch_threads(blocks, loop.count == 1 ? 1 : max_block_size,
                           EachThread<Function>{begin, loop});
        });
    }

    template <class Function>
    void run(const RowLoop<Function> &loop) {
        launch_warps(loop.count, max_block_size, EachRow<Function>{loop});
    }

    // A stage that visits rows comes with their order in memory, which here is that of the indices.
    template <class Stage>
    static Stage own_form(const Stage &stage, const int32_t * = nullptr) {
        return stage;
    }

    // A kernel cannot be ended once it is queued.
    static bool allow_stops(const nbor_options &) { return false; }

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
    Rendezvous *rendezvous() const { return static_cast<Rendezvous *>(this->workspace()); }

    // The first sequence belongs to a call that waits, so no graph captures the clearing.
    template <class Body>
    void launch_sequence(int block_size, const Body &sequence) {
        if (!has_cleared_arrivals_)
            run(once(ClearArrivals{rendezvous()}));
        has_cleared_arrivals_ = true;
        launch_blocks(sequence.blocks, block_size, sequence);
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

    template <class Sum>
    size_t scan_bytes_for(int64_t count) const {
        size_t bytes = 0;
        check<Runtime>(Runtime::scan(this->stream(), nullptr, bytes, nullptr,
                                     static_cast<Sum *>(nullptr), larger<int64_t>(count, 1)),
                       "size a scan");
        return bytes;
    }

    bool has_cleared_arrivals_ = false;
};

} // namespace nbor::gpu
