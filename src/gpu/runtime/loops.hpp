// The kernels that run one loop, with a thread or a warp for each item.
#pragma once

#include "lib/base/loops.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

template <class Function>
struct EachThread {
    int64_t begin;
    EachLoop<Function> loop;

    NBOR_KERNEL_CODE void operator()(ThreadId id) const {
        if (!loop.is_open())
            return;
        const int64_t index = begin + int64_t{id.block} * id.block_size + id.thread;
        if (index < loop.count)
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
        static_assert(KernelCalls<Runtime>);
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

} // namespace nbor::gpu
