// Forms a warp's groups from the cells, and finds the ranges that hold their candidates.
#pragma once

#include "lib/search/view.hpp"
#include "src/gpu/gather/cell_stencil.hpp"
#include "src/gpu/gather/group_box.hpp"
#include "src/gpu/gather/pencil_batches.hpp"

namespace nbor::gpu {

template <class Runtime>
class CellGather {
  public:
    static constexpr int width = Runtime::width;
    static constexpr bool has_extents = false;

    using Centre = Ticks;
    // The table holds nine pencils in two images each, at 32 lanes. A larger one would leave the
    // sink too little shared memory for a liquid.
    using Table = RangeTable<Centre, 18 * width / 32>;

    struct Index {
        CellIndex rows, sources;
    };

    struct Scratch {
        Table table;
        StencilOrigin origin;
    };

    using Batches = PencilBatches;

    NBOR_KERNEL_CODE CellGather(const SearchView &view, const Index &index, Scratch &scratch,
                                const Warp<Runtime> &warp)
        : view_(view), index_(index), scratch_(scratch), warp_(warp) {}

    // Forms the first group of these places.
    NBOR_KERNEL_CODE WarpGroup form_group(ParticleRange places) {
        const Grid &grid = view_.cell_grid();
        const CellIndex &rows = index_.rows;
        const int32_t first = places.begin;
        const int32_t set = Group::set_at(first, view_.rule, view_.input);
        const CellRecord head = rows.records[first];
        Group group = Group::starting_at(first, places.end, set, view_.positions[head.particle],
                                         *view_.plan, grid, rows);
        const int32_t members = group.end - first;
        const CellRecord member = rows.records[warp_.lane < members ? first + warp_.lane : first];
        const Shift own = ticks_to(head.ticks, member.ticks);
        const Shift low{warp_.smallest(own.a), warp_.smallest(own.b), warp_.smallest(own.c)};
        const Shift high{warp_.largest(own.a), warp_.largest(own.b), warp_.largest(own.c)};
        const Shift middle{(low.a + high.a) >> 1, (low.b + high.b) >> 1, (low.c + high.c) >> 1};
        const Offset half = to_offset(high - middle);

        warp_.sync();
        if (warp_.lane == 0)
            scratch_.origin = {group.centre + to_vector(middle),
                               group.cell.y,
                               group.cell.z,
                               half,
                               first,
                               group.end,
                               set};
        warp_.sync();
        const auto slack = static_cast<float>(grid.slack);
        const Reach reach{static_cast<float>(grid.radius), 0, 0,
                          2 * slack + 0x1p-20F * (half.x + half.y + half.z)};
        return {members, 0, {to_offset(own - middle), 0, member.particle}, {half, reach, slack}};
    }

    // Fills the table with the last group's ranges and calls read(their number), once or more.
    template <class Read>
    NBOR_KERNEL_CODE void each_table(const Read &read) {
        const Grid &grid = view_.cell_grid();
        const StencilOrigin &group = scratch_.origin;
        const bool half = view_.rule.pairs == NBOR_HALF;
        int32_t set = Group::first_candidate_set(group.set, view_.rule.pairs);
        for (int64_t item = 0; set < grid.sets;) {
            const CellStencil stencil(grid, group, set, half);
            const auto [range, is_home] = stencil.at(item + warp_.lane, index_.sources);
            const auto filled =
                scratch_.table.fill(range, is_home, {group.begin, group.end}, warp_);
            item = item + filled.lanes < stencil.size() ? item + filled.lanes : 0;
            set += item == 0 ? 1 : 0;
            read(filled.ranges);
        }
    }

    NBOR_KERNEL_CODE Particle candidate(const Centre &centre, int32_t place) const {
        const CellRecord record = index_.sources.records[place];
        return {to_offset(ticks_to(centre, record.ticks)), 0, record.particle};
    }

  private:
    NBOR_KERNEL_CODE static Shift ticks_to(Ticks from, Ticks to) {
        return {ticks_between(from.x, to.x), ticks_between(from.y, to.y),
                ticks_between(from.z, to.z)};
    }

    NBOR_KERNEL_CODE static Offset to_offset(Shift ticks) {
        return {static_cast<float>(ticks.a), static_cast<float>(ticks.b),
                static_cast<float>(ticks.c)};
    }

    const SearchView &view_;
    const Index &index_;
    Scratch &scratch_;
    const Warp<Runtime> &warp_;
};

} // namespace nbor::gpu
