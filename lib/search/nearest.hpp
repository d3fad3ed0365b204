// Finds the k nearest entries of each row. A team looks within a guessed distance, widens that
// until it holds k entries, and narrows it whenever it holds many more. Floats only prune: entries
// are ranked by the defining formula, so the guess never changes the result.
#pragma once

#include "lib/search/nearest_guess.hpp"
#include "lib/search/nearest_probe.hpp"

namespace nbor {

// Writes the first `wanted` of `count` entries to `out`, in order. Both arrays may be overwritten.
template <class Team>
NBOR_HD void select_nearest(Found *found, int32_t count, int32_t wanted, Found *out,
                            const Team &team) {
    for (int32_t k = team.lane; k < count; k += Team::size) {
        const Found own = found[k];
        int32_t rank = 0;
        for (int32_t other = 0; other < count; other++) {
            // An entry's tie with itself would make every lane in turn compare the shifts.
            const double d2 = found[other].d2;
            rank += (d2 == own.d2 && other != k ? found[other] < own : d2 < own.d2) ? 1 : 0;
        }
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
            else if (sink.only_counts() && is_unfiltered() &&
                     view_.rule.cutoff > frame.measures.radius)
                count_ = unbounded_count(i, frame);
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

    NBOR_INLINE int32_t unbounded_count(int32_t i, const Frame &frame) const {
        const int32_t sources = view_.sources_of(view_.system_of(i)).count();
        if (sources > 0 && frame.rank() > 0)
            return k_;
        return smaller(k_, view_.rule.two_sets || view_.rule.self_pairs ? sources : sources - 1);
    }

    NBOR_INLINE void search_row(int32_t place, int32_t i, const Frame &frame, bool only_counts) {
        const Tiling &tiling = frame.tiling;
        const Roots roots = Roots::of(i, view_.systems, view_.input, NBOR_FULL, tiling);
        TreeGroup row{place, place + 1, {}, {}, {}};
        row.set_box(tree_.rows.point(place).whole(), {}, {}, tree_.rows.extent(place), view_.rule,
                    tiling);
        const TreeNodes &nodes = tree_.nodes;
        const double farthest =
            smaller(row.reach.to(larger(nodes.extents[roots.first], nodes.extents[roots.end - 1])),
                    row.reach.widened(longest_radius(i, tiling)));
        const bool follows_alike = set_filter(place, i, frame) && count_ == k_;
        const int32_t root = has_sources(nodes, roots.first, filter_) ? roots.first : roots.end - 1;
        count_ = 0;
        if (!has_sources(nodes, root, filter_))
            return;
        blurred_ = 0;
        if (only_counts && count_by_floats(i, row, roots, frame)) {
            last_ = {};
            return;
        }
        // From far outside, only what lies beyond the gap to the particles is guessed and widened.
        const double gap2 = length_squared(rough_gap(nodes.box(root), row.centre, tiling));
        for (double beyond = guess(i, row.centre, gap2, root, frame, follows_alike);;) {
            const double ticks = smaller(sqrt(gap2 + squared(beyond)), farthest);
            team_.sync(); // The last try or row used the same scratch.
            count_ = 0;
            limit_ = ticks;
            // At the last try, the pair rule alone decides.
            limit2_ = ticks < farthest ? squared(ticks / tiling.ticks_per_length) : INFINITY;
            for (int32_t each = roots.first; each < roots.end; each++)
                collect(i, row, each, frame);
            if (count_ >= k_ || ticks == farthest || is_too_blurred())
                break;
            const double growth = count_ > 0 ? clamped(sqrt((k_ + 4.0) / count_), 1.2, 2.0) : 4;
            // From far away, a shorter step would be lost in the rounding of the gap.
            beyond = growth *
                     larger(beyond, gap2 > 0 ? sqrt(margin_ * ticks) / 4 + margin_ : tiling.slack);
        }
        select(tiling);
        last_ = {&frame, row.centre, sqrt(larger(squared(limit_) - gap2, 0.0)), i};
    }

    // Extents alone would let a type with short cutoffs look halfway to the reach of any other.
    NBOR_INLINE double longest_radius(int32_t i, const Tiling &tiling) const {
        if (!tree_.types)
            return tiling.radius;
        return smaller(tiling.radius,
                       tiling.ticks_per_length * tree_.types[view_.input.type(i)].longest_radius);
    }

    // Returns whether the filter is active, and was the same for the last row.
    NBOR_INLINE bool set_filter(int32_t place, int32_t i, const Frame &frame) {
        if (&frame != prepared_frame_)
            prepare_for(view_.system_of(i));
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

    NBOR_INLINE void prepare_for(int32_t system) {
        const Frame &frame = view_.frames[system];
        const Tiling &tiling = frame.tiling;
        prepared_frame_ = &frame;
        const double error = frame.measures.rounding_error();
        // Storing a point as two floats at most triples the error of the grid and the formula.
        margin_ =
            3 * tiling.ticks_per_length *
            (error + (view_.rule.two_sets ? view_.surveys[system].indexed.rounding_error : error));
        filter_.window = frame.rank() == 0
                             ? Vec3{}
                             : tiling.ticks_per_length * view_.surveys[system].window +
                                   2 * tiling.slack * Vec3{1, 1, 1};
    }

    // Guesses how far to look beyond the gap, from the last row if that was near.
    NBOR_INLINE double guess(int32_t i, Vec3 point, double gap2, int32_t root, const Frame &frame,
                             bool follows_alike) const {
        const double ticks = frame.tiling.ticks_per_length;
        const double step = length(point - last_.point);
        if (last_.frame != &frame || step > last_.beyond)
            return smaller(guess_from_nodes(tree_.nodes, root, filter_, k_, point, gap2),
                           ticks * sqrt(frame.shortest_squared));
        if (!follows_alike || 2 * step >= last_.beyond)
            return smaller(1.14 * last_.beyond, last_.beyond + step + frame.tiling.slack);
        const Shift rewrapped = tree_.rows.wraps[i] - tree_.rows.wraps[last_.row];
        const double reach = ticks * reach_of_entries(view_, i, scratch_.found, rewrapped, team_);
        return sqrt(larger(squared(reach + margin_) - gap2, 0.0));
    }

    // Calls visit(probe, leaf, begin, end) for the ranges within limit_, until it returns false.
    template <class Visit>
    NBOR_INLINE void each_range(int32_t i, const TreeGroup &row, int32_t root, const Frame &frame,
                                const Visit &visit) {
        const ExactTest exact_test = report_.exact_test(view_, view_.system_of(i));
        const double sure2 = squared(0.99 * sure_cutoff(view_.rule, view_.input));
        TreeWalk<Team, NearestFilter> walk(tree_.nodes, root, frame.tiling, row, filter_, false,
                                           *scratch_.stack, team_);
        for (walk.limit_to(limit_ + margin_); walk.next_image(filter_.window);) {
            const NearestProbe<Team> probe{tree_.sources,
                                           exact_test,
                                           team_,
                                           i,
                                           filter_.own_body,
                                           sure2,
                                           SplitPoint::of(walk.centre()),
                                           frame.tiling.shift_of(to_shift(walk.image())) +
                                               tree_.rows.wraps[i]};
            for (int32_t begin = 0, end = 0; walk.next_range(begin, end, 4 * tree_.leaf_size);) {
                if (!visit(probe, walk.leaf(), begin, end))
                    return;
                walk.limit_to(limit_ + margin_);
            }
        }
    }

    // Returns whether floats alone have settled the count, which spares it the ranking. They have
    // if k places are surely within the cutoff, or if there is one cutoff and none is in its band.
    NBOR_INLINE bool count_by_floats(int32_t i, const TreeGroup &row, Roots roots,
                                     const Frame &frame) {
        const Rule &rule = view_.rule;
        const double r = smaller(sure_cutoff(rule, view_.input) * frame.tiling.ticks_per_length,
                                 frame.tiling.radius);
        const float inner = static_cast<float>(r) / squared(Reach::widening) - row.reach.margin;
        if (inner <= 0)
            return false;
        limit_ = row.reach.widened(r);
        const float outer = row.reach.widened(static_cast<float>(limit_));
        const bool skips_self = !rule.two_sets && !rule.self_pairs;
        bool is_exact = rule.is_uniform();
        const auto count = [&](const auto &probe, int32_t, int32_t begin,
                               int32_t end) NBOR_INLINE_LAMBDA {
            for (int32_t past = 0; begin < end && count_ < k_; begin = past) {
                past = begin + smaller(end - begin, 1024);
                const NearCounts near = probe.count_near(begin, past, inner, outer);
                count_ += near.inner;
                is_exact = is_exact && near.inner == near.outer;
                if (skips_self && begin <= row.begin && row.begin < past &&
                    is_zero(probe.image - tree_.rows.wraps[i]))
                    count_ -= probe.count_near(row.begin, row.end, inner, outer).inner;
                candidates_ += past - begin;
            }
            return count_ < k_;
        };
        for (int32_t root = roots.first; root < roots.end && count_ < k_; root++)
            each_range(i, row, root, frame, count);
        count_ = smaller(count_, k_);
        return is_exact || count_ == k_;
    }

    NBOR_INLINE void collect(int32_t i, const TreeGroup &row, int32_t root, const Frame &frame) {
        const Tiling &tiling = frame.tiling;
        each_range(
            i, row, root, frame,
            [&](const auto &probe, int32_t leaf, int32_t begin, int32_t end) NBOR_INLINE_LAMBDA {
                // Of coincident particles, only the first k that are listed can be nearest.
                const bool coincident =
                    tree_.nodes.coincident[leaf] && end == tree_.nodes.ends[leaf];
                if (coincident && is_unfiltered())
                    end = begin + smaller(end - begin, k_ + 1);
                int32_t wanted = coincident ? k_ : INT32_MAX;
                int64_t first = begin;
                for (; first < end && wanted > 0; first += Team::most_votes) {
                    const auto count =
                        static_cast<int>(smaller<int64_t>(end - first, Team::most_votes));
                    const uint64_t near = probe.near_places(
                        first, count, row.reach.widened(static_cast<float>(limit_)));
                    if (near == 0)
                        continue;
                    const int32_t added =
                        probe.write_listed(near, first, limit2_, scratch_.found + count_);
                    count_ += added;
                    wanted -= added;
                    if (count_ >= NearestScratch::prune_at(k_))
                        select(tiling);
                    // Floats prune nothing this close, so each such row would test all the others.
                    blurred_ += limit_ < 64 * tiling.slack ? count_bits(near) : 0;
                    if (is_too_blurred()) {
                        report_.faults().report({FaultKind::nearest_unresolved, i, most_blurred});
                        return false;
                    }
                }
                candidates_ += smaller<int64_t>(first, end) - begin;
                return true;
            });
    }

    NBOR_INLINE bool is_too_blurred() const { return blurred_ > most_blurred + 4 * k_; }

    // Keeps the nearest k, in order, and looks no further than the last of them.
    NBOR_INLINE void select(const Tiling &tiling) {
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
        limit_ = sqrt(limit2_) * tiling.ticks_per_length;
    }

    // This limit applies to one row, over all its tries.
    static constexpr int32_t most_blurred = 8192;

    struct LastRow {
        const Frame *frame;
        Vec3 point;
        double beyond;
        int32_t row;
    };

    const SearchView &view_;
    const SearchReport &report_;
    const TreeIndex &tree_;
    NearestScratch scratch_;
    const Team &team_;
    const int32_t k_;
    NearestFilter filter_;
    const Frame *prepared_frame_ = nullptr;
    double margin_ = 0; // A node's box may seem this much further than a pair in it, in ticks.
    int32_t count_ = 0;
    int32_t blurred_ = 0;
    double limit_ = 0;  // The search looks this far, in ticks.
    double limit2_ = 0; // This is the same limit, squared and in the caller's units.
    int64_t candidates_ = 0;
    LastRow last_{};
};

} // namespace nbor
