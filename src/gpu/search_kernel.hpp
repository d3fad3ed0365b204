// The search on a GPU, for cells and the tree. A warp takes one group at a time, a member in each
// lane:
//
//   1. A gather finds the ranges of the index that lie around the group.
//   2. The lanes load those places, prune them against the group's box, and stage the rest.
//   3. Every lane tests its member against each packed candidate, and keeps one bit of the result.
//   4. The exact rule settles the few pairs in doubt, and the masks go to a sink.
#pragma once

#include "src/gpu/sweep/group_sweep.hpp"

namespace nbor::gpu {

// Three blocks leave 80 registers a thread, which the plain search of cells fits from sm_90 on. Two
// leave 128, which no search of the tree fits.
#if __CUDA_ARCH__ >= 900
inline constexpr int plain_blocks = 3;
#else
inline constexpr int plain_blocks = 2;
#endif

// A warp's sink may have this much shared memory, in a block of the largest size.
template <class Runtime, class Gather, bool general>
inline constexpr int
    sink_scratch_bytes = max_shared_bytes / (max_block_size / Runtime::width) -
                         sizeof(typename Gather::Scratch) -
                         sizeof(SweepScratch<Runtime::width, general, Gather::has_extents>);

template <class Runtime, class Gather, bool general, HitSink<typename Runtime::Mask> Sink>
struct SearchKernel {
    static constexpr int resident_blocks = Gather::has_extents             ? 1
                                           : general || Sink::wants_shifts ? 2
                                                                           : plain_blocks;

    struct Scratch {
        typename Gather::Scratch gather;
        SweepScratch<Runtime::width, general, Gather::has_extents> sweep;
        typename Sink::Scratch sink;
    };

    SearchView view;
    SearchReport report;
    typename Gather::Index index;
    typename Sink::Target target;
    int64_t warps; // This many were launched. The host may not know the plan's group size.

    NBOR_KERNEL_CODE void operator()(int64_t number, const Warp<Runtime> &warp,
                                     Scratch &scratch) const {
        if (!*view.gate)
            return;
        for (Progress at{static_cast<uint32_t>(number), {}}; at.batch < view.plan->batches;
             at.batch += warps) {
            at.places = typename Gather::Batches(view, index.rows).at(at.batch, warp);
            Sink sink(target, scratch.sink, warp);
            if (at.places.count() <= 0 || !sink.open_batch(at.places.begin))
                continue;
            while (at.places.count() > 0)
                at = search_group(at, sink, warp, scratch);
            sink.close_batch();
        }
    }

    // Searches for the first group of these places, and returns what is left.
    NBOR_KERNEL_CODE Progress search_group(Progress at, Sink &sink, const Warp<Runtime> &warp,
                                           Scratch &scratch) const {
        Gather gather(view, index, scratch.gather, warp);
        const WarpGroup group = gather.form_group(at.places);
        at.places.begin += group.members;
        if constexpr (general) {
            warp.sync();
            if (warp.lane == 0)
                scratch.sweep.progress = at;
            warp.sync();
        }
        GroupSweep<Runtime, Gather, general, Sink> sweep(view, report, index, group,
                                                         scratch.gather.table, scratch.sweep, warp);
        sink.open_group(warp.lane < group.members ? group.own.index : no_row);
        gather.each_table([&](int ranges)
                              NBOR_INLINE_LAMBDA { sweep.read_table(ranges, gather, sink); });
        sink.close_group();
        if constexpr (general)
            return scratch.sweep.progress;
        return at;
    }
};

} // namespace nbor::gpu
