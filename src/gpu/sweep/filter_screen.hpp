// Makes the comparisons of ranks and bodies in lib/rule/screen.hpp, for one lane's
// row against a word of candidates.
#pragma once

#include "src/gpu/sweep/distance_screen.hpp"

namespace nbor::gpu {

template <class Runtime>
class FilterScreen {
  public:
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;

    NBOR_KERNEL_CODE FilterScreen(const SearchView &view, const Frame &frame, int32_t row)
        : view_(view), screen_(view.rule, view.input, frame.tiling), row_(row),
          index_decides_(view.rule.pairs == NBOR_HALF_BY_INDEX && !frame.may_meet_own_image()) {}

    NBOR_KERNEL_CODE void apply(const CandidateWord &word, Screened<Mask> &found,
                                WordValues<width> &shared, const Warp<Runtime> &warp) const {
        const Input &input = view_.input;
        const int32_t candidate = word.particles[warp.lane];
        Mask open = found.inside | found.doubtful;
        if (index_decides_) {
            if (warp.any(candidate <= warp.largest(row_))) {
                shared.share(candidate, warp);
                open &= where_negative(shared, [below = row_ - 1](int32_t other)
                                                   NBOR_INLINE_LAMBDA { return below - other; });
            }
        } else if (Screen::uses_ranks(view_.rule, input.has_ghosts()) &&
                   warp.any(view_.rule.pairs == NBOR_HALF_BY_INDEX || candidate >= input.owned)) {
            shared.share(screen_.candidate_rank(candidate), warp);
            const int32_t own = screen_.row_rank(unhoisted(row_));
            // The row's lead is negative unless the candidate ranks lower, and is -1 in a tie.
            uint32_t least_lead = 0;
            open &= where_negative(shared, [&](int32_t rank) NBOR_INLINE_LAMBDA {
                least_lead = larger(least_lead, static_cast<uint32_t>(own - 1 - rank));
                return own - 1 - rank;
            });
            if (least_lead == UINT32_MAX)
                found.doubtful |= where_equal(shared, own);
        }
        if (input.bodies) {
            shared.share(Screen::candidate_body(view_.sources, candidate), warp);
            open &= ~where_equal(shared, screen_.row_body(unhoisted(row_)));
        }
        found = {found.inside & open, found.doubtful & open};
    }

  private:
    template <class Map>
    NBOR_KERNEL_CODE static Mask where_negative(const WordValues<width> &shared, const Map &map) {
        Mask mask = 0;
        NBOR_UNROLLED
        for (int first = 0; first < width; first += 32) {
            uint32_t bits = 0;
            NBOR_UNROLLED
            for (int k = first + 31; k >= first; k--)
                bits = with_top_bits<1>(bits, static_cast<uint32_t>(map(shared.values[k])));
            mask |= Mask{bits} << first;
        }
        return mask;
    }

    NBOR_KERNEL_CODE static Mask where_equal(const WordValues<width> &shared, int32_t own) {
        return where_negative(shared, [own](int32_t value)
                                          NBOR_INLINE_LAMBDA { return value == own ? -1 : 0; });
    }

    const SearchView &view_;
    Screen screen_;
    int32_t row_;
    bool index_decides_; // By index, a row ties only with its own images.
};

} // namespace nbor::gpu
