// The searches of a tree on a GPU. A warp walks it for one group, prunes the leaves it reaches into
// shared memory, and sweeps them as the search of cells does.
#pragma once

#include "lib/tree/nearest.hpp"
#include "src/gpu/search_sweep.hpp"

namespace nbor::gpu {

// Of a group's members, as offsets from the first.
struct MemberBounds {
    Offset low, high;
    float extent;

    NBOR_KERNEL_CODE void merge(const MemberBounds &other) {
        low = {fminf(low.x, other.low.x), fminf(low.y, other.low.y), fminf(low.z, other.low.z)};
        high = {fmaxf(high.x, other.high.x), fmaxf(high.y, other.high.y),
                fmaxf(high.z, other.high.z)};
        extent = fmaxf(extent, other.extent);
    }
};

struct Largest {
    float value;

    NBOR_KERNEL_CODE void merge(const Largest &other) { value = fmaxf(value, other.value); }
};

template <class Runtime>
struct TreeKernel {
    using Scratch = TreeScratch<Runtime::width>;
    static constexpr int width = Runtime::width;
    // A walk's state on top of a sweep's does not fit 128 registers.
    static constexpr int resident_blocks = 1;

    SearchJob job;
    TreeIndex tree;
    int64_t warps; // launched; the host may not know the plan's group size

    NBOR_KERNEL_CODE void operator()(int64_t number, const Warp<Runtime> &warp,
                                     Scratch &scratch) const {
        const Team<Runtime> team{warp};
        const Seams &seams = tree.rows.seams;
        const int32_t size = job.scene.state->plan.group_size;
        each_batch(job, number, warps, size, warp, [&](int64_t begin) NBOR_INLINE_LAMBDA {
            const int32_t end = seams.group_near(begin + size, size, job.list.rows);
            for (int32_t slot = seams.group_near(begin, size, job.list.rows); slot < end;)
                slot = search_group(slot, seams.group_end(slot, size), team, scratch);
        });
    }

    // Returns the slot after the group.
    NBOR_KERNEL_CODE int32_t search_group(int32_t begin, int32_t end, const Team<Runtime> &team,
                                          Scratch &scratch) const {
        const Scene &scene = job.scene;
        const int32_t first = tree.rows.order[begin];
        Frame &frame = scene.frame_of(first);
        const int32_t own = team.lane < end - begin ? begin + team.lane : begin;
        const Offset offset = tree.rows.point(own).from(tree.rows.point(begin));
        const MemberBounds bounds =
            team.merged(MemberBounds{offset, offset, tree.rows.extent(own)});
        TreeGroup group{begin, end, {}, {}, {}};
        group.set_box(tree.rows.point(begin).whole(), bounds.low, bounds.high, bounds.extent,
                      scene.rule, frame.grid);
        if (group.is_blurred(frame.grid)) {
            group.end = end = begin + 1;
            group.set_box(tree.rows.point(begin).whole(), {}, {}, tree.rows.extent(begin),
                          scene.rule, frame.grid);
        }

        team.sync();
        if (team.lane == 0) {
            scratch.group = group;
            scratch.half_box = point_at(SplitPoint::narrowed(group.half), 0);
            scratch.r2 = static_cast<float>(squared(frame.grid.radius));
            scratch.has_ghost_rows = first >= scene.input.owned;
        }
        Sweep<Runtime, true> sweep{job, tree.rows, tree.sources, frame, team, scratch, end - begin};
        if (team.lane < sweep.members)
            sweep.add_member(point_at(tree.rows.point(own).from(SplitPoint::of(group.centre)),
                                      tree.rows.order[own]));
        team.sync();
        const Roots roots =
            Roots::of(first, scene.systems, scene.input, scene.rule.pairs, frame.grid);
        for (int32_t root = roots.first; root < roots.end; root++)
            sweep_root(root, sweep, team, scratch);
        sweep.record_counts();
        return end;
    }

    NBOR_KERNEL_CODE static Point point_at(Offset offset, int32_t particle) {
        return {offset.x, offset.y, offset.z, particle};
    }

    // Staged candidates name their image by its place in a table, which is emptied with them.
    NBOR_KERNEL_CODE void sweep_root(int32_t root, Sweep<Runtime, true> &sweep,
                                     const Team<Runtime> &team, Scratch &scratch) const {
        const Grid &grid = sweep.frame.grid;
        const TreeGroup &group = scratch.group;
        TreeWalk<Team<Runtime>> walk(tree.nodes, root, grid, group,
                                     job.scene.rule.pairs == NBOR_HALF, scratch.stack, team);
        Largest extent{0};
        int32_t next = 0;
        int32_t end = 0;
        int images = 0;
        bool in_table = false;
        bool more = true;
        for (int staged = 0; more || staged > 0;) {
            while (more && staged < Scratch::full) {
                if (next >= end && !walk.next_range(next, end)) {
                    more = walk.next_image();
                    in_table = false;
                    continue;
                }
                if (!in_table && images == width)
                    break;
                if (!in_table) {
                    team.sync();
                    if (team.lane == 0) {
                        scratch.images[images] = grid.shift_of(walk.image());
                        scratch.centre = SplitPoint::of(walk.centre());
                    }
                    team.sync();
                    images++;
                    in_table = true;
                }
                const int32_t left = end - next;
                const int32_t slot = next + smaller(team.lane, left - 1);
                next += smaller(left, width);
                const Point point = point_at(tree.sources.point(slot).from(scratch.centre),
                                             tree.sources.order[slot]);
                const float own_extent = tree.sources.extent(slot);
                const bool near = team.lane < left &&
                                  sweep.beyond_box(point, squared(group.reach.to(own_extent))) < 0;
                extent.value = near ? fmaxf(extent.value, own_extent) : extent.value;
                const bool is_member = !job.scene.sources.apart && walk.is_home() &&
                                       slot >= group.begin && slot < group.end;
                staged +=
                    sweep.stage(near, point,
                                {static_cast<uint8_t>(images - 1),
                                 static_cast<uint8_t>(is_member ? slot - group.begin : no_member)},
                                staged);
            }
            const float band = group.rounding_band(grid, team.merged(extent).value);
            if (team.lane == 0)
                scratch.band = band;
            staged = sweep.drain(staged);
            images = staged > 0 ? images : 0;
            in_table = in_table && staged > 0;
        }
    }
};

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
        const Team<Runtime> team{warp};
        const NearestScratch own = NearestScratch::of_team(scratch, number, job.scene.rule.nearest);
        each_batch(job, number, warps, batch, warp, [&](int64_t begin) NBOR_INLINE_LAMBDA {
            NearestSearch<Team<Runtime>>(job, tree, own, team)
                .search_slots(static_cast<int32_t>(begin),
                              static_cast<int32_t>(smaller(begin + batch, job.list.rows)));
        });
    }
};

} // namespace nbor::gpu
