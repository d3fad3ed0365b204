// Gives the ExactTest the pairs that a row's sweep has left in doubt, and corrects the row's masks.
// kernels.cpp includes this file once per instruction set.

class Settler {
  public:
    HWY_INLINE Settler(const Gatherer &gatherer, const Gathered &group)
        : gatherer_(gatherer), view_(gatherer.view), all_(gatherer.candidates), group_(group) {}

    // Both calls take the candidates from `first` on.
    HWY_INLINE int32_t count_doubts(int64_t first) const {
        int32_t count = 0;
        for (uint64_t k = vector_of(first); k < vector_of(group_.count + lanes - 1); k++)
            count += std::popcount(masks_of(all_.doubt_masks)[k]);
        return count;
    }

    HWY_NOINLINE void settle(int32_t member, int8_t *flags, int64_t first) const {
        const Frame &frame = *group_.frame;
        const int32_t i = all_.entries[member] - view_.input.index_base;
        const Shift own_wraps = gatherer_.index.rows().wraps_of(i, frame, view_.positions);
        const ExactTest test = gatherer_.report.exact_test(view_, view_.system_of(i));
        const ImageRun *run = all_.runs;
        for (int64_t k = first; k < group_.count; k += lanes)
            for (uint32_t bits = masks_of(all_.doubt_masks)[vector_of(k)]; bits != 0;
                 bits &= bits - 1) {
                const int lane = std::countr_zero(bits);
                const int64_t candidate = k + lane;
                while (run->end <= candidate)
                    run++;
                const int32_t j = all_.entries[candidate] - view_.input.index_base;
                const Shift shift =
                    frame.tiling.shift_of(run->image) + own_wraps -
                    gatherer_.index.sources().wraps_of(j, frame, view_.sources.positions);
                const PairDecision decision =
                    test.decide(i, j, shift, Flags::level_with(view_.rule, flags[candidate]));
                masks_of(all_.masks)[vector_of(k)] ^= MaskBits{!decision.listed} << lane;
                // An image that is not the nearest loses its marks.
                flags[candidate] = Flags::of_marks(decision.bits);
            }
    }

  private:
    const Gatherer &gatherer_;
    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
};
