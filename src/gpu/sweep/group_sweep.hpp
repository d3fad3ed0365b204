// Turns the ranges of one group into exact hits. Each lane has one member.
#pragma once

#include "lib/search/hits.hpp"
#include "src/gpu/sweep/exclusion_screen.hpp"
#include "src/gpu/sweep/filter_screen.hpp"

namespace nbor::gpu {

// A warp's batch, and those of its places that no group has taken.
struct Progress {
    uint32_t batch;
    ParticleRange places;
};

template <int width, bool general, bool has_extents>
struct SweepScratch {
    StagingRing<width, has_extents> ring;
};

template <int width, bool has_extents>
struct SweepScratch<width, true, has_extents> {
    StagingRing<width, has_extents> ring;
    WordValues<width> values;
    Progress progress; // Before sm_90, the general search has no registers left for this.
};

// `general` adds filters and several cutoffs, as run-time flags.
template <class Runtime, class Gather, bool general, class Sink>
class GroupSweep {
  public:
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;
    using Table = typename Gather::Table;
    using Scratch = SweepScratch<width, general, Gather::has_extents>;

    NBOR_KERNEL_CODE GroupSweep(const SearchView &view, const SearchReport &report,
                                const typename Gather::Index &index, const WarpGroup &group,
                                const Table &table, Scratch &scratch, const Warp<Runtime> &warp)
        : view_(view), report_(report), index_(index), group_(group),
          frame_(view.frames[group.system]), table_(table), scratch_(scratch), warp_(warp),
          staging_(scratch.ring, warp),
          distances_(view, frame_.tiling, group.own, warp.lane < group.members),
          filters_(view, frame_, group.own.index), reach_(group.box.reach.to(0.0F)) {
        if (!view.rule.two_sets)
            stage_members();
        if (general && view.rule.pairs == NBOR_HALF_BY_INDEX)
            lowest_row_ = warp.smallest(group.own.index);
    }

    // Sweeps all of the table, since the staged candidates name their ranges in it.
    NBOR_KERNEL_CODE void read_table(int ranges, const Gather &gather, Sink &sink) {
        RangeCursor<width> cursor(warp_.lane);
        uint32_t not_counted = staging_.taken();
        // Each turn loads a place in each lane, or pads what is left, and then sweeps a word if
        // there is one. So at most one word stays staged.
        for (int reached = 0;;) {
            if (reached < ranges) {
                cursor.advance(table_);
                const auto &range = table_.ranges[cursor.range];
                const int32_t place = larger(range.end + cursor.past_end, 0);
                stage(cursor.range < ranges, gather.candidate(range.centre, place), cursor.range);
                reached = warp_.shuffle(cursor.range, width - 1);
                if (!staging_.has_word())
                    continue;
            } else if (staging_.count() > 0) {
                not_counted += staging_.pad();
            } else {
                break;
            }
            staging_.take_word([&](const CandidateWord &word)
                                   NBOR_INLINE_LAMBDA { sweep(word, sink); });
        }
        if (warp_.lane == 0)
            report_.add_distance_tests(int64_t{staging_.taken() - not_counted} * group_.members);
    }

  private:
    // The members are the first candidates, so that one mask states the rules for half lists and
    // self pairs.
    NBOR_KERNEL_CODE void stage_members() {
        staging_.add(warp_.lane < group_.members, group_.own, range_of_members);
        if constexpr (Gather::has_extents)
            reach_ = group_.box.reach.to(group_.own.extent);
        if (view_.rule.pairs == NBOR_HALF)
            allowed_ &= ~warp_.lanes_below();
        if (!view_.rule.self_pairs)
            allowed_ &= ~(Mask{1} << warp_.lane);
    }

    NBOR_KERNEL_CODE void stage(bool is_real, const Particle &candidate, int range) {
        if constexpr (general)
            is_real &= candidate.index >= lowest_row_;
        const float reach = Gather::has_extents ? group_.box.reach.to(candidate.extent) : reach_;
        const bool is_near = group_.box.gap_squared(candidate) < (is_real ? squared(reach) : 0);
        if constexpr (Gather::has_extents)
            reach_ = is_near ? fmaxf(reach_, reach) : reach_;
        staging_.add(is_near, candidate, range);
    }

    NBOR_KERNEL_CODE void sweep(const CandidateWord &word, Sink &sink) {
        const float band =
            group_.box.rounding_band(Gather::has_extents ? warp_.largest(reach_) : reach_);
        Screened<Mask> found = distances_(word, band, scratch_, warp_);
        found = {found.inside & allowed_, found.doubtful & allowed_};
        allowed_ = ~Mask{0};
        Levels<Mask> levels;
        if constexpr (general) {
            if (!warp_.any((found.inside | found.doubtful) != 0))
                return;
            filters_.apply(word, found, scratch_.values, warp_);
            if (view_.input.exclusions)
                levels = apply_exclusions(word, found);
        }

        Mask listed = found.inside & ~found.doubtful;
        while (found.doubtful != 0)
            settle(word, warp_.take_highest(found.doubtful), listed, levels);
        hand_out(word, listed, levels, sink);
    }

    // Returns the levels of the excluded pairs that may still be listed.
    NBOR_KERNEL_CODE Levels<Mask> apply_exclusions(const CandidateWord &word,
                                                   Screened<Mask> &found) const {
        Levels<Mask> levels =
            ExclusionScreen<Runtime>(view_, word, warp_)
                .levels(unhoisted(group_.own.index), found.inside | found.doubtful);
        if (!warp_.any(levels.any() != 0))
            return levels;
        // In a tight cell only the exact rule knows which image is the nearest.
        if (frame_.is_tight) {
            found.doubtful |= levels.any();
            return levels;
        }
        NBOR_UNROLLED
        for (int32_t level = 1; level <= 3; level++) {
            const int32_t action = view_.rule.exclusion_actions[level - 1];
            const Mask dropped = action == NBOR_DROP ? levels.at(level) : 0;
            found = {found.inside & ~dropped, found.doubtful & ~dropped};
            levels.remove(action == NBOR_DROP || action == NBOR_KEEP ? levels.at(level) : 0);
        }
        return levels;
    }

    NBOR_KERNEL_CODE Shift image_of(const CandidateWord &word, int k) const {
        return table_.image_of(word.ranges[k]);
    }

    // Decides the pair of this lane's row and candidate k by the defining formula.
    NBOR_KERNEL_CODE void settle(const CandidateWord &word, int k, Mask &listed,
                                 Levels<Mask> &levels) const {
        const int32_t i = unhoisted(group_.own.index);
        const int32_t j = word.particles[k];
        const Shift shift = image_of(word, k) + index_.rows.wraps[i] - index_.sources.wraps[j];
        const ExactTest exact_test = report_.exact_test(view_, unhoisted(group_.system));
        const Rule &rule = view_.rule;
        const PairDecision decision =
            general ? exact_test.decide(i, j, shift, levels.of(k))
                    : PairDecision{
                          rule.is_within(exact_test.vector(i, j, shift), rule.cutoff + rule.skin)};
        listed |= Mask{decision.listed} << k;
        if constexpr (general)
            levels.remove(Mask{decision.bits == 0} << k);
    }

    // Pairs with other marks are hits of their own, on the same candidates.
    NBOR_KERNEL_CODE void hand_out(const CandidateWord &word, Mask listed,
                                   const Levels<Mask> &levels, Sink &sink) const {
        Hits<Mask> hits{listed, word.particles[warp_.lane], {}, {}, 0};
        if constexpr (Sink::wants_shifts) {
            hits.image = image_of(word, warp_.lane);
            hits.shift = hits.image - index_.sources.wraps[hits.candidate];
        }
        if constexpr (!general) {
            sink.take(hits);
        } else {
            const int last = warp_.any(levels.any() != 0) ? 3 : 0;
            NBOR_ROLLED
            for (int level = 0; level <= last; level++) {
                hits.mask = listed & levels.at(level);
                hits.marks = level > 0 ? view_.rule.marks_of_level(level) : 0;
                if (warp_.any(hits.mask != 0))
                    sink.take(hits);
            }
        }
    }

    const SearchView &view_;
    const SearchReport &report_;
    const typename Gather::Index &index_;
    const WarpGroup &group_;
    const Frame &frame_;
    const Table &table_;
    Scratch &scratch_;
    const Warp<Runtime> &warp_;
    Staging<Runtime, Gather::has_extents> staging_;
    DistanceScreen<Runtime, general> distances_;
    FilterScreen<Runtime> filters_;
    Mask allowed_ = ~Mask{0}; // These of the next word's candidates may be listed.
    float reach_;             // No candidate that this lane has staged has a longer reach.
    int32_t lowest_row_ = 0;  // Under NBOR_HALF_BY_INDEX, no member lists a lower particle.
};

} // namespace nbor::gpu
