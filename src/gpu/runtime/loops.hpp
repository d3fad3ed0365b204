// The kernels behind the executor's loops. Each is the body of one launch.
#pragma once

#include "lib/base/loops.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

template <class Function>
struct EachThread {
    int64_t begin;
    EachLoop<Function> loop;

    NBOR_KERNEL_CODE void operator()(ThreadId id) const {
        const int64_t index = begin + int64_t{id.block} * id.block_size + id.thread;
        if (index < loop.count && loop.is_open())
            loop.function(index);
    }
};

template <class Runtime, class Kernel>
struct EachWarp {
    using Scratch = typename Kernel::Scratch;
    static constexpr int resident_blocks = resident_blocks_of<Kernel>;

    int64_t begin;
    int64_t end;
    Kernel kernel;

    NBOR_KERNEL_CODE void operator()(ThreadId id) const {
        constexpr int width = Runtime::width;
        const int in_block = Runtime::uniform(static_cast<uint32_t>(id.thread) / width);
        const int per_block = static_cast<uint32_t>(id.block_size) / width;
        const int64_t index = begin + int64_t{id.block} * per_block + in_block;
        if (index >= end)
            return;
        Warp<Runtime> warp{id.thread & (width - 1)};
        kernel(index, warp, Runtime::template scratch<Scratch>(in_block));
    }
};

template <class Function>
struct EachRow {
    struct Scratch {};

    RowLoop<Function> loop;

    template <class Runtime>
    NBOR_KERNEL_CODE void operator()(int64_t row, Warp<Runtime> warp, Scratch &) const {
        Team<Runtime> team{warp};
        if (loop.is_open())
            loop.function(row, team);
    }
};

// Each block totals its share of the items, and one of its threads calls deliver(total, block).
template <class Runtime, class T, class Map, class Deliver>
struct Reduce {
    using Scratch = T;

    Loop loop;
    int blocks;
    Map map;
    Deliver deliver;

    NBOR_KERNEL_CODE void operator()(ThreadId id) const {
        if (!loop.is_open())
            return;
        T total{};
        const int64_t step = int64_t{blocks} * id.block_size;
        for (int64_t i = int64_t{id.block} * id.block_size + id.thread; i < loop.count; i += step)
            map(i, total);

        const Team<Runtime> warp{{id.thread & (Runtime::width - 1)}};
        total = warp.merged(total);
        if (warp.lane == 0)
            Runtime::template scratch<T>(id.thread / warp.size) = total;
        Runtime::sync_block({});

        if (id.thread != 0)
            return;
        for (int other = 1; other < id.block_size / warp.size; ++other)
            total.merge(Runtime::template scratch<T>(other));
        deliver(total, id.block);
    }
};

template <class T>
struct StorePartial {
    T *partials;

    NBOR_KERNEL_CODE void operator()(const T &total, int block) const { partials[block] = total; }
};

template <class T>
struct MergePartial {
    const T *partials;

    NBOR_KERNEL_CODE void operator()(int64_t block, T &total) const {
        total.merge(partials[block]);
    }
};

template <class Finish>
struct DeliverTotal {
    Finish finish;

    template <class T>
    NBOR_KERNEL_CODE void operator()(T &total, int) const {
        finish(total);
    }
};

} // namespace nbor::gpu
