// Finds the k nearest entries of each row. A team looks within a guessed distance, widens that
// until it holds k entries, and narrows it whenever it holds many more. Floats only prune: entries
// are ranked by the defining formula, so the guess never changes the result.
#pragma once

#include "lib/search/hits.hpp"
#include "lib/search/nearest_filter.hpp"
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
          k_(view.rule.nearest), sure2_(squared(0.99 * sure_cutoff())) {
        assert(k_ > 0 && tree.sources.exact && "the tree was not made for nearest neighbors");
    }

    NBOR_INLINE void search_places(int32_t begin, int32_t end, const Sink &sink) {
        int64_t entries = 0;
        for (int32_t place = begin; place < end; place++) {
            const int32_t i = tree_.rows.order[place];
            const Frame &frame = view_.frame_of(i);
            if (has_failed())
                count_ = 0;
            else if (sink.only_counts() && is_unfiltered() &&
                     view_.rule.cutoff > frame.domain.radius)
                count_ = unbounded_count(frame);
            else
                search_row(place, i, frame, sink.only_counts());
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

    NBOR_INLINE bool is_unfiltered() const {
        return view_.rule.is_uniform() && !view_.input.bodies && !view_.input.exclusions;
    }

    NBOR_INLINE int32_t unbounded_count(const Frame &frame) const {
        const int32_t sources = frame.sources.count();
        if (sources > 0 && frame.domain.lattice.rank > 0)
            return k_;
        return smaller(k_, view_.rule.two_sets || view_.rule.self_pairs ? sources : sources - 1);
    }

    // A row that is only counted takes any k entries within its cutoff, and ranks none.
    NBOR_INLINE void search_row(int32_t place, int32_t i, const Frame &frame, bool only_counts) {
        const Grid &grid = frame.grid;
        const Roots roots = Roots::of(i, view_.systems, view_.input, NBOR_FULL, grid);
        TreeGroup row{place, place + 1, {}, {}, {}};
        row.set_box(tree_.rows.point(place).whole(), {}, {}, tree_.rows.extent(place), view_.rule,
                    grid);
        const TreeNodes &nodes = tree_.nodes;
        const double farthest =
            smaller(row.reach.to(larger(nodes.extents[roots.first], nodes.extents[roots.end - 1])),
                    row.reach.widened(grid.radius));
        const bool follows_alike = set_filter(place, i, frame) && count_ == k_;
        const int32_t root = has_sources(nodes, roots.first, filter_) ? roots.first : roots.end - 1;
        count_ = 0;
        if (!has_sources(nodes, root, filter_))
            return;
        // From far outside, only what lies beyond the gap to the particles is guessed and widened.
        const double gap2 = length_squared(rough_gap(nodes.box(root), row.centre, grid));
        double beyond =
            only_counts ? farthest : guess(i, row.centre, gap2, root, frame, follows_alike);
        blurred_ = images_ = 0;
        while (true) {
            const double ticks = smaller(sqrt(gap2 + squared(beyond)), farthest);
            team_.sync(); // The last try or row used the same scratch.
            count_ = 0;
            limit_ = ticks;
            // At the last try, the pair rule alone decides.
            limit2_ = ticks < farthest ? squared(ticks / grid.ticks_per_length) : INFINITY;
            for (int32_t each = roots.first; each < roots.end; each++)
                collect(i, row, each, frame, only_counts);
            if (count_ >= k_ || ticks == farthest || is_too_blurred() || images_ > most_images)
                break;
            const double growth = count_ > 0 ? clamped(sqrt((k_ + 4.0) / count_), 1.2, 2.0) : 4;
            // From far away, a shorter step would be lost in the rounding of the gap.
            beyond = growth *
                     larger(beyond, gap2 > 0 ? sqrt(margin_ * ticks) / 4 + margin_ : grid.slack);
        }
        if (only_counts) {
            count_ = smaller(count_, k_);
            return;
        }
        select(grid);
        last_ = {&frame, row.centre, sqrt(larger(squared(limit_) - gap2, 0.0)), i};
    }

    // Returns whether the filter is active, and was the same for the last row.
    NBOR_INLINE bool set_filter(int32_t place, int32_t i, const Frame &frame) {
        if (&frame != prepared_frame_)
            prepare_for(frame);
        if (!tree_.rows.bodies && !tree_.nodes.kinds)
            return false;
        const NearestFilter before = filter_;
        filter_.own_body = {tree_.rows.body(place)};
        if (tree_.nodes.kinds) {
            const int64_t type = view_.input.type(i);
            filter_.type_cutoffs = view_.rule.type_cutoffs + type * view_.rule.type_count;
            filter_.partners = tree_.types[type].partners;
        }
        return filter_.is_active() && filter_.own_body.body == before.own_body.body &&
               filter_.type_cutoffs == before.type_cutoffs;
    }

    NBOR_INLINE void prepare_for(const Frame &frame) {
        const Grid &grid = frame.grid;
        prepared_frame_ = &frame;
        // Storing a point as two floats at most triples the error of the grid and the formula.
        margin_ = 3 * grid.ticks_per_length *
                  (frame.domain.rounding_error() + frame.indexed.rounding_error);
        filter_.window = frame.domain.lattice.rank == 0
                             ? Vec3{}
                             : grid.ticks_per_length * nearest_window(frame, k_) +
                                   2 * grid.slack * Vec3{1, 1, 1};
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
    NBOR_INLINE double guess(int32_t i, Vec3 point, double gap2, int32_t node, const Frame &frame,
                             bool follows_alike) const {
        const double step = length(point - last_.point);
        if (last_.frame == &frame && follows_alike && 2 * step < last_.beyond)
            return sqrt(larger(squared(reach_of_last_entries(i, frame) + margin_) - gap2, 0.0));
        if (last_.frame == &frame && step <= last_.beyond)
            return smaller(1.14 * last_.beyond, last_.beyond + step + frame.grid.slack);
        const TreeNodes &nodes = tree_.nodes;
        for (int32_t parent = -1; parent != node;) {
            parent = node;
            double least = INFINITY;
            const int32_t first = nodes.first_children[parent];
            for (int32_t child = first; child < first + nodes.child_counts[parent]; child++) {
                const double distance2 = has_sources(nodes, child, filter_)
                                             ? length_squared(nodes.box(child).gap_to(point))
                                             : INFINITY;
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

    // Returns how far the last row's entries are from this row, in ticks. Deep inside a body that
    // is a far closer bound than the last distance plus the step, which would take in a whole
    // shell.
    NBOR_INLINE double reach_of_last_entries(int32_t i, const Frame &frame) const {
        const Shift rewrapped = tree_.rows.wraps[i] - tree_.rows.wraps[last_.row];
        Farthest farthest{};
        for (int32_t k = team_.lane; k < k_; k += Team::size) {
            const Found &found = scratch_.found[k];
            farthest.merge(
                {length_squared(displacement(view_.positions[i], view_.sources.positions[found.j],
                                             found.shift + rewrapped, frame.cell))});
        }
        return sqrt(team_.merged(farthest).d2) * frame.grid.ticks_per_length;
    }

    // Holds what the places of one image are tested against.
    struct Probe {
        int32_t i, place;
        const Reach &reach;
        SplitPoint centre;
        Shift image;
    };

    NBOR_INLINE void collect(int32_t i, const TreeGroup &row, int32_t root, const Frame &frame,
                             bool only_counts) {
        const ExactTest exact_test = report_.exact_test(view_, view_.system_of(i));
        TreeWalk<Team, NearestFilter> walk(tree_.nodes, root, frame.grid, row, filter_, false,
                                           *scratch_.stack, team_);
        for (walk.limit_to(limit_ + margin_); walk.next_image(filter_.window);) {
            if (++images_ > most_images) {
                report_.faults().report({FaultKind::nearest_too_far, i, most_images});
                return;
            }
            const Probe probe{i, row.begin, row.reach, SplitPoint::of(walk.centre()),
                              frame.grid.shift_of(walk.image()) + tree_.rows.wraps[i]};
            for (int32_t begin = 0, end = 0; walk.next_range(begin, end, 2 * tree_.leaf_size);) {
                if (only_counts) {
                    count_range(probe, begin, end, exact_test, frame.grid);
                    if (count_ >= k_)
                        return;
                    continue;
                }
                const bool coincident =
                    tree_.nodes.coincident[walk.leaf()] && end == tree_.nodes.ends[walk.leaf()];
                if (!collect_range(probe, begin, end, coincident, exact_test, frame.grid))
                    return;
                walk.limit_to(limit_ + margin_);
            }
        }
    }

    // Returns false after a fault. Of coincident places, only the first k listed can be nearest.
    NBOR_INLINE bool collect_range(const Probe &probe, int32_t begin, int32_t end, bool coincident,
                                   const ExactTest &exact_test, const Grid &grid) {
        if (coincident && is_unfiltered())
            end = begin + smaller(end - begin, k_ + 1);
        int32_t wanted = coincident ? k_ : INT32_MAX;
        int64_t first = begin;
        for (; first < end && wanted > 0; first += Team::most_votes) {
            const auto count = static_cast<int>(smaller<int64_t>(end - first, Team::most_votes));
            const uint64_t near =
                near_places(first, count, probe, probe.reach.widened(static_cast<float>(limit_)));
            const int32_t added = add(near, first, probe, exact_test, count_);
            count_ += added;
            wanted -= added;
            if (count_ >= NearestScratch::prune_at(k_))
                select(grid);
            // Floats prune nothing this close, so each such row would test all the others.
            blurred_ += limit_ < 64 * grid.slack ? count_bits(near) : 0;
            if (is_too_blurred()) {
                report_.faults().report({FaultKind::nearest_unresolved, probe.i, most_blurred});
                return false;
            }
        }
        candidates_ += smaller<int64_t>(first, end) - begin;
        return true;
    }

    // Counts up to about k. Floats settle the places that are surely within every pair's cutoff.
    NBOR_INLINE void count_range(const Probe &probe, int32_t begin, int32_t end,
                                 const ExactTest &exact_test, const Grid &grid) {
        const double inside = smaller(sure_cutoff() * grid.ticks_per_length, grid.radius);
        const float sure =
            static_cast<float>(inside) / squared(Reach::widening) - probe.reach.margin;
        for (int64_t first = begin; first < end && count_ < k_; first += Team::most_votes) {
            const auto count = static_cast<int>(smaller<int64_t>(end - first, Team::most_votes));
            const uint64_t near =
                near_places(first, count, probe, probe.reach.widened(static_cast<float>(limit_)));
            uint64_t listed = near != 0 && sure > 0 ? near_places(first, count, probe, sure) : 0;
            if (first <= probe.place && probe.place < first + count)
                listed &= ~(uint64_t{1} << (probe.place - first));
            count_ += count_bits(listed) + add(near & ~listed, first, probe, exact_test, 0);
            candidates_ += count;
            team_.sync(); // The next entries take the same scratch.
        }
    }

    // Returns a distance within which a row lists every other particle that is not of its body.
    NBOR_INLINE double sure_cutoff() const {
        const Rule &rule = view_.rule;
        if (view_.input.exclusions || rule.uses_radii() || rule.has_pairs_off)
            return 0;
        return rule.is_uniform() ? rule.cutoff : rule.shortest_cutoff;
    }

    NBOR_INLINE bool is_too_blurred() const { return blurred_ > most_blurred + 4 * k_; }

    // Returns the places within this distance, but for those of the row's own body.
    NBOR_INLINE uint64_t near_places(int64_t first, int count, const Probe &probe,
                                     float limit) const {
        const float limit2 = squared(limit);
        const SplitPoint &centre = probe.centre;
        const uint64_t near =
            team_.template votes<Team::most_votes>(count, [&](int64_t k) NBOR_INLINE_LAMBDA {
                // Calling point(), which branches, would keep the host's loop from vectorising.
                const CurveParticles &sorted = tree_.sources;
                const SplitPoint point = Team::size == 1 ? sorted.point_in_arrays(first + k)
                                                         : sorted.records[first + k].point;
                const Offset d = point.from(centre);
                return d.x * d.x + d.y * d.y + d.z * d.z <= limit2;
            });
        if (near == 0 || !filter_.own_body.is_active())
            return near;
        return near &
               team_.template votes<Team::most_votes>(count, [&](int64_t k) NBOR_INLINE_LAMBDA {
                   return tree_.sources.bodies[first + k] != filter_.own_body.body;
               });
    }

    // Writes the near places that are listed after `held` entries, in turn with one lane and all at
    // once with a warp. Returns their number.
    NBOR_INLINE int32_t add(uint64_t near, int64_t first, const Probe &probe,
                            const ExactTest &exact_test, int32_t held) const {
        const int32_t i = probe.i;
        const Shift image = probe.image;
        const Vec3 own = exact_test.positions[i];
        const Exact *places = tree_.sources.exact + first;
        Found *const out = scratch_.found + held;
        const double sure2 = sure2_;
        const double limit2 = limit2_;
        int32_t count = 0;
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
        return count;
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
        int32_t row;
    };

    struct Farthest {
        double d2;

        NBOR_INLINE void merge(const Farthest &other) { d2 = larger(d2, other.d2); }
    };

    const SearchView &view_;
    const SearchReport &report_;
    const TreeIndex &tree_;
    NearestScratch scratch_;
    const Team &team_;
    const int32_t k_;
    const double sure2_; // Within this, only a particle's pair with itself is in doubt.
    NearestFilter filter_;
    const Frame *prepared_frame_ = nullptr;
    double margin_ = 0; // A node's box may seem this much further than a pair in it, in ticks.
    int32_t count_ = 0;
    int32_t blurred_ = 0;
    int32_t images_ = 0;
    double limit_ = 0;  // The search looks this far, in ticks.
    double limit2_ = 0; // This is the same limit, squared and in the caller's units.
    int64_t candidates_ = 0;
    LastRow last_{};
};

} // namespace nbor
