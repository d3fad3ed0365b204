// Searches for nearest neighbors on a GPU. The results narrow the search's own radius, so it hands
// out no hits: a warp takes one row at a time, and writes it.
#pragma once

#include "lib/lists/row_target.hpp"
#include "lib/search/nearest.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

template <class Runtime>
struct NearestKernel {
    struct Scratch {};
    static constexpr int resident_blocks = 1;
    // A warp takes this many consecutive rows, since each gives the next a good first guess.
    static constexpr int64_t batch = 8;

    SearchView view;
    SearchReport report;
    TreeIndex tree;
    RowTarget target;
    char *scratch; // Each warp has a part of this memory.
    int64_t warps;

    NBOR_KERNEL_CODE void operator()(int64_t number, const Warp<Runtime> &warp, Scratch &) const {
        if (!*view.gate)
            return;
        const Team<Runtime> team{warp};
        const NearestScratch own = NearestScratch::of_team(scratch, number, view.rule.nearest);
        for (int64_t begin = number * batch; begin < view.rows; begin += warps * batch) {
            if (warp.any(target.is_past_limit()))
                return;
            NearestSearch<Team<Runtime>, RowTarget>(view, report, tree, own, team)
                .search_places(static_cast<int32_t>(begin),
                               static_cast<int32_t>(smaller<int64_t>(begin + batch, view.rows)),
                               target);
        }
    }
};

} // namespace nbor::gpu
