// Finds the k nearest entries of each row. A team looks within a guessed distance, widens that
// until it holds k entries, and narrows it whenever it holds many more. Floats only prune: entries
// are ranked by the defining formula, so the guess never changes the result.
#pragma once

#include "lib/index/tree_walk.hpp"
#include "lib/search/hits.hpp"
#include "lib/search/view.hpp"

namespace nbor {

// Writes the first `wanted` of `count` entries to `out`, in order. Both arrays may be overwritten.
template <class Team>
NBOR_HD void select_nearest(Found *found, int32_t count, int32_t wanted, Found *out,
                            const Team &team) {
    for (int32_t k = team.lane; k < count; k += Team::size) {
        const Found own = found[k];
        int32_t rank = 0;
        for (int32_t other = 0; other < count; other++)
            rank += found[other] < own ? 1 : 0;
        if (rank < wanted)
            out[rank] = own;
    }
}

// Each team has scratch memory of its own.
struct NearestScratch {
    WalkStack *stack;
    Found *found, *spare;

    NBOR_INLINE static int32_t prune_at(int32_t k) { return 2 * k + 32; }
    NBOR_INLINE static int64_t capacity(int32_t k) { return prune_at(k) + 64; }
    NBOR_INLINE static int64_t bytes(int32_t k) {
        return round_up(2 * capacity(k) * int64_t{sizeof(Found)} + int64_t{sizeof(WalkStack)}, 64);
    }
    NBOR_INLINE static NearestScratch of_team(char *all, int64_t team, int32_t k) {
        auto *found = reinterpret_cast<Found *>(all + team * bytes(k));
        return {reinterpret_cast<WalkStack *>(found + 2 * capacity(k)), found, found + capacity(k)};
    }
};

template <LaneTeam Team, NearestSink<Team> Sink>
class NearestSearch {
  public:
    NBOR_INLINE NearestSearch(const SearchView &view, const SearchReport &report,
                              const TreeIndex &tree, NearestScratch scratch, const Team &team)
        : view_(view), report_(report), tree_(tree), scratch_(scratch), team_(team),
          k_(view.rule.nearest) {
        assert(k_ > 0 && tree.sources.exact && "the tree was not made for nearest neighbors");
    }

    NBOR_INLINE void search_places(int32_t begin, int32_t end, const Sink &sink) {
        int64_t entries = 0;
        for (int32_t place = begin; place < end; place++) {
            const int32_t i = tree_.rows.order[place];
            const Frame &frame = view_.frame_of(i);
            if (has_failed())
                count_ = 0;
            else if (sink.only_counts() && view_.rule.is_unbounded())
                count_ = unbounded_count(frame);
            else
                search_row(place, i, frame);
            sink.take_row(i, scratch_.found, count_, team_);
            entries += count_;
        }
        if (team_.lane != 0)
            return;
        sink.add_entries(entries);
        report_.add_distance_tests(candidates_);
    }

  private:
    NBOR_INLINE bool has_failed() const {
        return team_.ballot(atomic_read(&report_.faults().taken) != 0) != 0;
    }

    NBOR_INLINE int32_t unbounded_count(const Frame &frame) const {
        const int32_t sources = frame.sources.count();
        if (sources > 0 && frame.domain.lattice.rank > 0)
            return k_;
        return smaller(k_, view_.rule.two_sets || view_.rule.self_pairs ? sources : sources - 1);
    }

    NBOR_INLINE void search_row(int32_t place, int32_t i, const Frame &frame) {
        const Grid &grid = frame.grid;
        const Roots roots = Roots::of(i, view_.systems, view_.input, NBOR_FULL, grid);
        TreeGroup row{place, place + 1, {}, {}, {}};
        row.set_box(tree_.rows.point(place).whole(), {}, {}, tree_.rows.extent(place), view_.rule,
                    grid);
        const TreeNodes &nodes = tree_.nodes;
        const double farthest =
            row.reach.to(larger(nodes.extents[roots.first], nodes.extents[roots.end - 1]));
        const int32_t root =
            nodes.ends[roots.first] > nodes.begins[roots.first] ? roots.first : roots.end - 1;
        count_ = 0;
        if (nodes.ends[root] == nodes.begins[root])
            return;
        // From far outside, only what lies beyond the gap to the particles is guessed and widened.
        const double gap2 = length_squared(rough_gap(nodes.box(root), row.centre, grid));
        blurred_ = images_ = 0;
        for (double beyond = guess(row.centre, gap2, root, frame);;) {
            const double ticks = smaller(sqrt(gap2 + squared(beyond)), farthest);
            team_.sync(); // The last try or row used the same scratch.
            count_ = 0;
            limit_ = ticks;
            // At the last try, the pair rule alone decides.
            limit2_ = ticks < farthest ? squared(ticks / grid.ticks_per_length) : INFINITY;
            for (int32_t each = roots.first; each < roots.end; each++)
                collect(i, row, each, frame);
            if (count_ >= k_ || ticks == farthest || is_too_blurred() || images_ > most_images)
                break;
            const double growth = count_ > 0 ? clamped(sqrt((k_ + 4.0) / count_), 1.2, 2.0) : 4;
            beyond = growth * larger(beyond, grid.slack);
        }
        select(grid);
        last_ = {&frame, row.centre, sqrt(larger(squared(limit_) - gap2, 0.0))};
    }

    // Returns the gap from the point to the box's nearest image, as if the cell were not skewed.
    NBOR_INLINE static Vec3 rough_gap(const Box &box, Vec3 point, const Grid &grid) {
        const Vec3 offset = point - 0.5 * (box.low + box.high);
        for (int axis = 0; axis < 3; axis++)
            point[axis] -=
                rint(offset[axis] * grid.inverse_period[axis]) * grid.periods[axis][axis];
        return box.gap_to(point);
    }

    // Guesses how far to look, from the last row if that was near, and otherwise from the smallest
    // node nearby that has over k particles.
    NBOR_INLINE double guess(Vec3 point, double gap2, int32_t node, const Frame &frame) const {
        const double step = length(point - last_.point);
        if (last_.frame == &frame && step <= last_.beyond)
            return smaller(1.14 * last_.beyond, last_.beyond + step + frame.grid.slack);
        const TreeNodes &nodes = tree_.nodes;
        for (int32_t parent = -1; parent != node;) {
            parent = node;
            double least = INFINITY;
            const int32_t first = nodes.first_children[parent];
            for (int32_t child = first; child < first + nodes.child_counts[parent]; child++) {
                const double distance2 = length_squared(nodes.box(child).gap_to(point));
                node = distance2 < least ? child : node;
                least = smaller(least, distance2);
            }
            node = nodes.ends[node] - nodes.begins[node] > k_ ? node : parent;
        }
        const Box box = nodes.box(node);
        const double rough = sqrt(larger(length_squared(box.gap_to(point)) - gap2, 0.0)) +
                             0.25 * length(box.high - box.low);
        return smaller(rough,
                       frame.grid.ticks_per_length * sqrt(frame.domain.lattice.shortest_squared));
    }

    NBOR_INLINE void collect(int32_t i, const TreeGroup &row, int32_t root, const Frame &frame) {
        const ExactTest exact_test = report_.exact_test(view_, view_.system_of(i));
        const bool alike =
            view_.rule.is_uniform() && !view_.input.bodies && !view_.input.exclusions;
        TreeWalk<Team> walk(tree_.nodes, root, frame.grid, row, false, *scratch_.stack, team_);
        for (walk.limit_to(limit_); walk.next_image();) {
            if (++images_ > most_images) {
                report_.faults().report({FaultKind::nearest_too_far, i, most_images});
                return;
            }
            const SplitPoint centre = SplitPoint::of(walk.centre());
            const Shift image = frame.grid.shift_of(walk.image()) + tree_.rows.wraps[i];
            for (int32_t begin = 0, end = 0; walk.next_range(begin, end, 8 * tree_.leaf_size);) {
                // Of coincident particles, only those with the lowest indices can be nearest.
                if (end - begin > 8 * tree_.leaf_size && alike &&
                    tree_.nodes.coincident[walk.leaf()])
                    end = begin + smaller(end - begin, k_ + 1);
                candidates_ += end - begin;
                for (int64_t first = begin; first < end; first += Team::most_votes) {
                    const auto count =
                        static_cast<int>(smaller<int64_t>(end - first, Team::most_votes));
                    const uint64_t near = near_places(first, count, centre, row.reach);
                    add(near, first, i, image, exact_test, alike);
                    if (count_ >= NearestScratch::prune_at(k_)) {
                        select(frame.grid);
                        walk.limit_to(limit_);
                    }
                    // Floats prune nothing this close, so each such row would test all the others.
                    blurred_ += limit_ < 64 * frame.grid.slack ? count_bits(near) : 0;
                    if (is_too_blurred()) {
                        report_.faults().report({FaultKind::nearest_unresolved, i, most_blurred});
                        return;
                    }
                }
            }
        }
    }

    NBOR_INLINE bool is_too_blurred() const { return blurred_ > most_blurred + 4 * k_; }

    NBOR_INLINE uint64_t near_places(int64_t first, int count, const SplitPoint &centre,
                                     const Reach &reach) const {
        const float limit2 = squared(reach.widened(static_cast<float>(limit_)));
        return team_.template votes<Team::most_votes>(count, [&](int64_t k) NBOR_INLINE_LAMBDA {
            // Calling point(), which branches, would keep the host's loop from vectorising.
            const CurveParticles &sorted = tree_.sources;
            const SplitPoint point = Team::size == 1 ? sorted.point_in_arrays(first + k)
                                                     : sorted.records[first + k].point;
            const Offset d = point.from(centre);
            return d.x * d.x + d.y * d.y + d.z * d.z <= limit2;
        });
    }

    // Adds the near places that are listed: in turn with one lane, and all at once with a warp.
    NBOR_INLINE void add(uint64_t near, int64_t first, int32_t i, Shift image,
                         const ExactTest &exact_test, bool alike) {
        const Vec3 own = exact_test.positions[i];
        const Exact *places = tree_.sources.exact + first;
        Found *const out = scratch_.found;
        // Well inside the cutoff and unfiltered, only a particle's pair with itself is in doubt.
        const double sure2 = alike ? squared(0.5 * view_.rule.cutoff) : 0;
        const double limit2 = limit2_;
        int32_t count = count_;
        for (; near != 0; near = Team::size == 1 ? near & (near - 1) : 0) {
            const int k = Team::size == 1 ? lowest_bit(near) : team_.lane;
            Found found{};
            bool listed = false;
            if (near >> k & 1) {
                const Exact other = places[k];
                const Shift shift = image - other.wraps;
                // Adding zero changes no distance.
                const Vec3 d = is_zero(shift)
                                   ? other.position - own
                                   : displacement(own, other.position, shift, exact_test.cell);
                const double d2 = length_squared(d);
                const PairDecision decision = d2 < sure2 && other.particle != i
                                                  ? PairDecision{true}
                                                  : exact_test.decide(i, other.particle, shift, d);
                found = {d2, other.particle, decision.bits, shift};
                listed = decision.listed & (d2 <= limit2);
            }
            const uint64_t kept = team_.ballot(listed);
            if (Team::size == 1 || listed)
                out[count + count_bits(kept & ((uint64_t{1} << team_.lane) - 1))] = found;
            count += count_bits(kept);
        }
        count_ = count;
    }

    // Keeps the nearest k, in order, and looks no further than the last of them.
    NBOR_INLINE void select(const Grid &grid) {
        team_.sync();
        // Ranking each entry against all others pays only with many lanes.
        if constexpr (Team::size == 1)
            team_.select_nearest(scratch_.found, count_, k_, scratch_.spare);
        else
            select_nearest(scratch_.found, count_, k_, scratch_.spare, team_);
        team_.sync();
        scratch_ = {scratch_.stack, scratch_.spare, scratch_.found};
        if (count_ < k_)
            return;
        count_ = k_;
        limit2_ = scratch_.found[k_ - 1].d2;
        limit_ = sqrt(limit2_) * grid.ticks_per_length;
    }

    // These limits apply to one row, over all its tries.
    static constexpr int32_t most_blurred = 8192;
    static constexpr int32_t most_images = 1 << 22;

    struct LastRow {
        const Frame *frame;
        Vec3 point;
        double beyond;
    };

    const SearchView &view_;
    const SearchReport &report_;
    const TreeIndex &tree_;
    NearestScratch scratch_;
    const Team &team_;
    const int32_t k_;
    int32_t count_ = 0;
    int32_t blurred_ = 0;
    int32_t images_ = 0;
    double limit_ = 0;  // The search looks this far, in ticks.
    double limit2_ = 0; // This is the same limit, squared and in the caller's units.
    int64_t candidates_ = 0;
    LastRow last_{};
};

} // namespace nbor
