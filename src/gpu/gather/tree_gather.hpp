// Forms a warp's groups from the tree's order, and walks the tree for the ranges that hold their
// candidates.
#pragma once

#include "lib/index/tree_walk.hpp"
#include "lib/search/view.hpp"
#include "src/gpu/gather/curve_batches.hpp"
#include "src/gpu/gather/group_box.hpp"
#include "src/gpu/gather/ranges.hpp"

namespace nbor::gpu {

// Bounds a group's members, as offsets from the first member.
struct MemberBounds {
    Offset low, high;

    NBOR_KERNEL_CODE void merge(const MemberBounds &other) {
        low = {fminf(low.x, other.low.x), fminf(low.y, other.low.y), fminf(low.z, other.low.z)};
        high = {fmaxf(high.x, other.high.x), fmaxf(high.y, other.high.y),
                fmaxf(high.z, other.high.z)};
    }
};

template <class Runtime>
class TreeGather {
  public:
    static constexpr int width = Runtime::width;
    static constexpr bool has_extents = true;

    using Centre = SplitPoint;
    static constexpr int table_capacity = 18 * width / 32;
    using Table = RangeTable<Centre, table_capacity>;
    using Index = TreeIndex;

    struct Scratch {
        Table table;
        TreeGroup group;
        WalkStack stack;
        WalkProgress progress; // As a local, this would take up registers throughout the sweep.
    };

    using Batches = CurveBatches;

    NBOR_KERNEL_CODE TreeGather(const SearchView &view, const Index &tree, Scratch &scratch,
                                const Warp<Runtime> &warp)
        : view_(view), tree_(tree), scratch_(scratch), team_{warp} {}

    // Forms the first group of these places.
    NBOR_KERNEL_CODE WarpGroup form_group(ParticleRange places) {
        const CurveParticles &rows = tree_.rows;
        const int32_t first = places.begin;
        const Tiling &tiling = tiling_at(first);
        const int32_t end = smaller(CurveBatches(view_, rows).group_end(first, team_), places.end);
        int32_t place = team_.lane < end - first ? first + team_.lane : first;
        const CurveRecord head = rows.records[first];
        const Particle member = particle_at(rows, head.point, place);
        const Offset offset = member.at;
        const MemberBounds bounds = team_.merged(MemberBounds{offset, offset});
        TreeGroup group{first, end, {}, {}, {}};
        group.set_box(head.point.whole(), bounds.low, bounds.high, team_.largest(member.extent),
                      view_.rule, tiling);
        if (group.is_blurred(tiling)) {
            place = first;
            group.end = first + 1;
            group.set_box(head.point.whole(), {}, {}, head.extent, view_.rule, tiling);
        }
        if (rows.bodies && !team_.any(rows.bodies[place] != rows.bodies[first]))
            group.body = rows.bodies[first];

        team_.sync();
        if (team_.lane == 0)
            scratch_.group = group;
        team_.sync();
        return {group.end - first,
                view_.system_of(head.particle),
                particle_at(rows, SplitPoint::of(group.centre), place),
                {SplitPoint::narrowed(group.half), group.reach, static_cast<float>(tiling.slack)}};
    }

    // Fills the table with the last group's ranges and calls read(their number), once or more.
    template <class Read>
    NBOR_KERNEL_CODE void each_table(const Read &read) {
        const TreeGroup &group = scratch_.group;
        const Tiling &tiling = tiling_at(group.begin);
        const int32_t pairs = view_.rule.pairs;
        const Roots roots =
            Roots::of(tree_.rows.order[group.begin], view_.systems, view_.input, pairs, tiling);
        bool more = false;
        for (int32_t root = roots.first; root < roots.end; root += more ? 0 : 1) {
            Walk walk(tree_.nodes, root, tiling, group, {group.body}, pairs == NBOR_HALF,
                      scratch_.stack, team_);
            if (more)
                walk.resume(scratch_.progress);
            const int ranges = fill_table(walk, tiling, more);
            if (team_.lane == 0)
                scratch_.progress = walk.progress();
            team_.sync();
            read(ranges);
        }
    }

    NBOR_KERNEL_CODE Particle candidate(const Centre &centre, int32_t place) const {
        return particle_at(tree_.sources, centre, place);
    }

  private:
    using Walk = TreeWalk<Team<Runtime>>;

    NBOR_KERNEL_CODE static Particle particle_at(const CurveParticles &sorted, const Centre &centre,
                                                 int32_t place) {
        const CurveRecord record = sorted.records[place];
        return {record.point.from(centre), record.extent, record.particle};
    }

    NBOR_KERNEL_CODE const Tiling &tiling_at(int32_t place) const {
        return view_.frames[view_.system_of(tree_.rows.order[place])].tiling;
    }

    // Each lane keeps one of the walk's next ranges. Sets `more` unless the walk has ended.
    NBOR_KERNEL_CODE int fill_table(Walk &walk, const Tiling &tiling, bool &more) {
        Vec3 centre{};
        Vec3 image{};
        int32_t own_begin = 0;
        int32_t own_end = 0;
        more = true;
        for (int count = 0; more && count < table_capacity;) {
            if (team_.lane >= count) {
                centre = walk.centre();
                image = walk.image();
            }
            for (int32_t begin, end; count < table_capacity && walk.next_range(begin, end);
                 count++) {
                own_begin = team_.lane == count ? begin : own_begin;
                own_end = team_.lane == count ? end : own_end;
            }
            more = count == table_capacity || walk.next_image();
        }
        const Shift periods = to_shift(image);
        return scratch_.table
            .fill({SplitPoint::of(centre), own_end, own_end - own_begin, tiling.shift_of(periods)},
                  is_zero(periods) && !view_.rule.two_sets,
                  {scratch_.group.begin, scratch_.group.end}, team_)
            .ranges;
    }

    const SearchView &view_;
    const Index &tree_;
    Scratch &scratch_;
    Team<Runtime> team_;
};

} // namespace nbor::gpu
