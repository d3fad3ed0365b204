// Makes the comparisons of ranks, bodies and excluded tags in lib/rule/screen.hpp, for one lane's
// row against a word of candidates.
#pragma once

#include "src/gpu/sweep/distance_screen.hpp"

namespace nbor::gpu {

template <class Runtime>
class FilterScreen {
  public:
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;

    NBOR_KERNEL_CODE FilterScreen(const SearchView &view, const Grid &grid, int32_t row)
        : view_(view), screen_(view.rule, view.input, grid), row_(row) {
        if (!view.input.exclusions || row >= view.input.owned)
            return;
        const Excluded excluded = view.input.exclusions.of(row);
        NBOR_ROLLED
        for (int64_t k = 0; k < excluded.count; k++) {
            const int32_t key = Screen::key_of_tag(excluded.tags.integer(k));
            lowest_key_ = smaller(lowest_key_, key);
            highest_key_ = larger(highest_key_, key);
        }
    }

    NBOR_KERNEL_CODE void apply(const CandidateWord &word, Screened<Mask> &found,
                                WordValues<width> &shared, const Warp<Runtime> &warp) const {
        const Input &input = view_.input;
        const int32_t candidate = word.particles[warp.lane];
        Mask open = found.inside | found.doubtful;
        if (Screen::uses_ranks(view_.rule, input) &&
            warp.any(view_.rule.pairs == NBOR_HALF_BY_INDEX || candidate >= input.owned)) {
            shared.share(screen_.candidate_rank(candidate), warp);
            const int32_t own = screen_.row_rank(row_);
            open &= where(shared, [&](int32_t rank) NBOR_INLINE_LAMBDA { return rank >= own; });
            found.doubtful |=
                where(shared, [&](int32_t rank) NBOR_INLINE_LAMBDA { return rank == own; });
        }
        if (input.bodies) {
            shared.share(Screen::candidate_body(view_.sources, candidate), warp);
            const int32_t own = screen_.row_body(row_);
            open &= where(shared, [&](int32_t body) NBOR_INLINE_LAMBDA { return body != own; });
        }
        if (input.exclusions) {
            shared.share(Screen::key(view_.sources, candidate), warp);
            found.doubtful |= excluded_among(open, shared);
        }
        found = {found.inside & open, found.doubtful & open};
    }

  private:
    template <class Test>
    NBOR_KERNEL_CODE static Mask where(const WordValues<width> &shared, const Test &test) {
        Mask mask = 0;
        NBOR_UNROLLED
        for (int first = 0; first < width; first += 32) {
            // Shifting spares hipcc a register for each bit's constant.
            uint32_t bits = 0;
            NBOR_UNROLLED
            for (int k = first + 31; k >= first; k--)
                bits = 2 * bits + uint32_t{test(shared.values[k])};
            mask |= Mask{bits} << first;
        }
        return mask;
    }

    // Bonded particles tend to have close tags, so few keys need a look at the row's exclusions.
    NBOR_KERNEL_CODE Mask excluded_among(Mask open, const WordValues<width> &keys) const {
        open &= where(keys, [&](int32_t key) NBOR_INLINE_LAMBDA {
            return key >= lowest_key_ && key <= highest_key_;
        });
        Mask found = 0;
        while (open != 0) {
            const int bit = Warp<Runtime>::take_highest(open);
            const Excluded excluded = view_.input.exclusions.of(row_);
            int64_t k = 0;
            while (k < excluded.count &&
                   Screen::key_of_tag(excluded.tags.integer(k)) != keys.values[bit])
                k++;
            found |= Mask{k < excluded.count} << bit;
        }
        return found;
    }

    const SearchView &view_;
    Screen screen_;
    int32_t row_;
    int32_t lowest_key_ = INT32_MAX; // These two bound the keys of the row's excluded tags.
    int32_t highest_key_ = INT32_MIN;
};

} // namespace nbor::gpu
