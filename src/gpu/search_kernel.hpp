// The search on a GPU. A warp takes one group at a time:
//
//   1. Each lane works out one range of the stencil, and a prefix sum joins them end to end, so
//      that short ranges still fill the warp.
//   2. Lanes load candidates, prune them against the group's box, and pack them into shared memory.
//   3. When a few tiles are full, each lane holds one candidate of each tile in registers, and the
//      members go by. A ballot and a prefix popcount give each pair its slot.
#pragma once

#include "src/gpu/search_sweep.hpp"

namespace nbor::gpu {

// `general` adds filters, several cutoffs and shifts, as run-time flags.
template <class Runtime, bool general>
struct SearchKernel {
    using Scratch = SearchScratch<Runtime::width, general>;
    static constexpr int width = Runtime::width;

    SearchJob job;
    CellIndex index;
    int64_t warps; // launched; the host may not know the plan's group size

    NBOR_KERNEL_CODE void operator()(int64_t first_batch, const Warp<Runtime> &warp,
                                     Scratch &scratch) const {
        State &state = *job.scene.state;
        if (!state.gates.building)
            return;
        const int64_t size = state.plan.group_size;
        for (int64_t begin = first_batch * size; begin < job.list.rows; begin += warps * size) {
            if (warp.ballot(atomic_read(&state.counters.entries) > job.entry_limit) != 0)
                return;
            const auto end = static_cast<int32_t>(smaller(begin + size, job.list.rows));
            for (auto slot = static_cast<int32_t>(begin); slot < end;)
                slot = search_group(slot, end, warp, scratch);
        }
    }

    // Returns the slot after the group.
    NBOR_KERNEL_CODE int32_t search_group(int32_t slot, int32_t limit, const Warp<Runtime> &warp,
                                          Scratch &scratch) const {
        const Grid &grid = job.scene.state->plan.grid;
        const int32_t pairs = job.scene.rule.pairs;
        Sweep<Runtime, general> sweep = form_group(slot, limit, warp, scratch);
        const Group &group = scratch.group;
        for (int32_t set = group.first_candidate_set(pairs); set < grid.sets; set++) {
            const Stencil stencil(grid, group, set, pairs == NBOR_HALF);
            const int64_t ranges = stencil.range_count();
            for (int64_t first = 0; first < ranges; first += width) {
                const int64_t item = first + warp.lane;
                const Range range = item < ranges ? stencil.range_at(item, index) : Range{};
                sweep_ranges(share_ranges(range, warp, scratch), sweep, warp, scratch);
            }
        }
        sweep.record_counts();
        return slot + sweep.members;
    }

    NBOR_KERNEL_CODE Sweep<Runtime, general>
    form_group(int32_t slot, int32_t limit, const Warp<Runtime> &warp, Scratch &scratch) const {
        const Scene &scene = job.scene;
        const Plan &plan = scene.state->plan;
        const Location first = plan.grid.locate(scene.snapshot.positions[index.order[slot]]);
        Group group =
            Group::starting_at(slot, limit, slot < scene.input.owned ? 0 : 1, first, plan, index);
        const int32_t members = group.end - group.begin;
        const int32_t own = warp.lane < members ? slot + warp.lane : slot;
        Shift low = ticks_to(index.x[slot], index.y[slot], index.z[slot], own);
        Shift high = low;
        for (int bits = 1; bits < max_group_size; bits *= 2) {
            const Shift lower = warp.shuffle_xor(low, bits);
            const Shift higher = warp.shuffle_xor(high, bits);
            low = {smaller(low.a, lower.a), smaller(low.b, lower.b), smaller(low.c, lower.c)};
            high = {larger(high.a, higher.a), larger(high.b, higher.b), larger(high.c, higher.c)};
        }
        group.set_box(low, high); // right in the lanes that can hold a member

        warp.sync();
        if (warp.lane == 0) {
            scratch.group = group;
            scratch.half_box = Point::at(to_shift(group.half), 0);
            scratch.band = group.rounding_band(plan.grid);
            scratch.r2 = static_cast<float>(squared(plan.grid.radius));
        }
        Sweep<Runtime, general> sweep{job, index, warp, scratch, members};
        if (warp.lane < members) {
            const Vec3 centre = group.centre;
            sweep.add_member(index.order[own], ticks_to(low_word(centre.x), low_word(centre.y),
                                                        low_word(centre.z), own));
        }
        warp.sync();
        return sweep;
    }

    NBOR_KERNEL_CODE Shift ticks_to(uint32_t x, uint32_t y, uint32_t z, int32_t slot) const {
        return {ticks_between(x, index.x[slot]), ticks_between(y, index.y[slot]),
                ticks_between(z, index.z[slot])};
    }

    // Returns the slots in all of the warp's ranges.
    NBOR_KERNEL_CODE int64_t share_ranges(const Range &range, const Warp<Runtime> &warp,
                                          Scratch &scratch) const {
        int64_t end = larger(range.end - range.begin, 0);
        for (int distance = 1; distance < width; distance *= 2) {
            const int64_t below = warp.shuffle_up(end, distance);
            end += warp.lane >= distance ? below : 0;
        }
        warp.sync();
        scratch.range_ends[warp.lane] = end;
        scratch.ranges[warp.lane] = {range.end, range.x, range.y, range.z};
        scratch.images[warp.lane] = job.scene.state->plan.grid.shift_of(range.image);
        scratch.is_home[warp.lane] = range.home;
        warp.sync();
        return warp.shuffle(end, width - 1);
    }

    NBOR_KERNEL_CODE void sweep_ranges(int64_t slots, Sweep<Runtime, general> &sweep,
                                       const Warp<Runtime> &warp, Scratch &scratch) const {
        constexpr int full = Scratch::tiles * width;
        int staged = 0;
        for (int64_t next = 0; next < slots || staged > 0;) {
            for (; next < slots && staged < full; next += width)
                staged += stage(next + warp.lane, slots, staged, warp, scratch);
            warp.sync();
            if (staged > 0)
                sweep.run(smaller(staged, full));
            staged = larger(staged - full, 0);
            warp.sync();
            if (warp.lane < staged) {
                scratch.points[warp.lane] = scratch.points[full + warp.lane];
                scratch.origins[warp.lane] = scratch.origins[full + warp.lane];
            }
            warp.sync();
        }
    }

    // Returns how many of the warp's candidates are within reach of the group's box.
    NBOR_KERNEL_CODE int stage(int64_t item, int64_t slots, int staged, const Warp<Runtime> &warp,
                               Scratch &scratch) const {
        const bool real = item < slots;
        item = smaller(item, slots - 1);
        int number = 0;
        for (int step = width / 2; step > 0; step /= 2)
            number += scratch.range_ends[number + step - 1] <= item ? step : 0;
        const SharedRange range = scratch.ranges[number];
        const auto slot = static_cast<int32_t>(range.end - (scratch.range_ends[number] - item));
        const Point point = Point::at(ticks_to(range.x, range.y, range.z, slot), index.order[slot]);

        const Group &group = scratch.group;
        const Point half = scratch.half_box;
        const float gap_x = fmaxf(fabsf(point.x) - half.x, 0);
        const float gap_y = fmaxf(fabsf(point.y) - half.y, 0);
        const float gap_z = fmaxf(fabsf(point.z) - half.z, 0);
        const bool near = real && excess(gap_x, gap_y, gap_z, scratch.r2) < 2 * scratch.band;
        const auto kept = warp.ballot(near);
        if (near) {
            const int place = staged + warp.popcount(kept & warp.lanes_below());
            const bool is_member =
                scratch.is_home[number] && slot >= group.begin && slot < group.end;
            scratch.points[place] = point;
            scratch.origins[place] = {
                static_cast<uint8_t>(number),
                static_cast<uint8_t>(is_member ? slot - group.begin : no_member)};
        }
        return warp.popcount(kept);
    }
};

} // namespace nbor::gpu
