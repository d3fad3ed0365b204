// The search for nearest neighbors on a GPU. Its results narrow its own radius, so it hands out no
// hits: a warp takes one row at a time, and writes it.
#pragma once

#include "lib/search/nearest.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

template <class Runtime>
struct NearestKernel {
    struct Scratch {};
    static constexpr int resident_blocks = 1;
    // Rows that follow each other along the curve start from a good guess.
    static constexpr int64_t batch = 8;

    SearchJob job;
    TreeIndex tree;
    char *scratch; // for all warps
    int64_t warps;

    NBOR_KERNEL_CODE void operator()(int64_t number, const Warp<Runtime> &warp, Scratch &) const {
        const State &state = *job.scene.state;
        if (!state.gates.building)
            return;
        const Team<Runtime> team{warp};
        const NearestScratch own = NearestScratch::of_team(scratch, number, job.scene.rule.nearest);
        for (int64_t begin = number * batch; begin < job.list.rows; begin += warps * batch) {
            if (warp.any(atomic_read(&state.counters.entries) > job.entry_limit))
                return;
            NearestSearch<Team<Runtime>>(job, tree, own, team)
                .search_places(static_cast<int32_t>(begin),
                               static_cast<int32_t>(smaller(begin + batch, job.list.rows)));
        }
    }
};

} // namespace nbor::gpu
