// The search of cells on a GPU. A warp takes one group at a time:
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
    using Scratch = CellScratch<Runtime::width, general>;
    static constexpr int width = Runtime::width;

    SearchJob job;
    CellIndex rows, index;
    int64_t warps; // launched; the host may not know the plan's group size

    NBOR_KERNEL_CODE void operator()(int64_t number, const Warp<Runtime> &warp,
                                     Scratch &scratch) const {
        const int64_t size = job.scene.state->plan.group_size;
        each_batch(job, number, warps, size, warp, [&](int64_t begin) NBOR_INLINE_LAMBDA {
            const auto end = static_cast<int32_t>(smaller(begin + size, job.list.rows));
            for (auto slot = static_cast<int32_t>(begin); slot < end;)
                slot = search_group(slot, end, warp, scratch);
        });
    }

    // Returns the slot after the group.
    NBOR_KERNEL_CODE int32_t search_group(int32_t slot, int32_t limit, const Warp<Runtime> &warp,
                                          Scratch &scratch) const {
        const Grid &grid = job.scene.frames->grid;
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
        const Grid &grid = scene.frames->grid;
        const int32_t set = scene.sources.apart ? Group::apart : slot < scene.input.owned ? 0 : 1;
        Group group =
            Group::starting_at(slot, limit, set, scene.snapshot.positions[rows.order[slot]],
                               scene.state->plan, grid, rows);
        const int32_t members = group.end - group.begin;
        const int32_t own = warp.lane < members ? slot + warp.lane : slot;
        Shift low = ticks_to(rows.x[slot], rows.y[slot], rows.z[slot], rows, own);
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
            scratch.band = group.rounding_band(grid);
            scratch.r2 = static_cast<float>(squared(grid.radius));
            scratch.has_ghost_rows = set == 1;
        }
        Sweep<Runtime, general> sweep{job, rows, index, *scene.frames, warp, scratch, members};
        if (warp.lane < members) {
            const Vec3 centre = group.centre;
            sweep.add_member(Point::at(
                ticks_to(low_word(centre.x), low_word(centre.y), low_word(centre.z), rows, own),
                rows.order[own]));
        }
        warp.sync();
        return sweep;
    }

    NBOR_KERNEL_CODE static Shift ticks_to(uint32_t x, uint32_t y, uint32_t z,
                                           const CellIndex &cells, int32_t slot) {
        return {ticks_between(x, cells.x[slot]), ticks_between(y, cells.y[slot]),
                ticks_between(z, cells.z[slot])};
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
        scratch.images[warp.lane] = job.scene.frames->grid.shift_of(range.image);
        scratch.is_home[warp.lane] = range.home;
        warp.sync();
        return warp.shuffle(end, width - 1);
    }

    NBOR_KERNEL_CODE void sweep_ranges(int64_t slots, Sweep<Runtime, general> &sweep,
                                       const Warp<Runtime> &warp, Scratch &scratch) const {
        int staged = 0;
        for (int64_t next = 0; next < slots || staged > 0; staged = sweep.drain(staged))
            for (; next < slots && staged < Scratch::full; next += width)
                staged += stage(next + warp.lane, slots, staged, sweep, scratch);
    }

    // Returns how many of the warp's candidates are within reach of the group's box.
    NBOR_KERNEL_CODE int stage(int64_t item, int64_t slots, int staged,
                               const Sweep<Runtime, general> &sweep, const Scratch &scratch) const {
        const bool real = item < slots;
        item = smaller(item, slots - 1);
        int number = 0;
        for (int step = width / 2; step > 0; step /= 2)
            number += scratch.range_ends[number + step - 1] <= item ? step : 0;
        const SharedRange range = scratch.ranges[number];
        const auto slot = static_cast<int32_t>(range.end - (scratch.range_ends[number] - item));
        const Point point =
            Point::at(ticks_to(range.x, range.y, range.z, index, slot), index.order[slot]);
        const Group &group = scratch.group;
        const bool is_member = scratch.is_home[number] && slot >= group.begin && slot < group.end;
        return sweep.stage(real && sweep.beyond_box(point, scratch.r2) < 2 * scratch.band, point,
                           {static_cast<uint8_t>(number),
                            static_cast<uint8_t>(is_member ? slot - group.begin : no_member)},
                           staged);
    }
};

} // namespace nbor::gpu
