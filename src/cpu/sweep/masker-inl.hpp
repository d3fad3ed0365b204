// Makes the exact masks of rows, with the cheapest sweep that serves them. kernels.cpp includes
// this file once per instruction set.
//
// Doubts are rare in a liquid, but a lattice can have them in every row. So a sweep that notes them
// takes over at the first, until a row has none, and the ExactSweep takes over where a row has
// many. All give the same row, so earlier groups may guide the choice.

// Consecutive rows have their masks, and any flags, a pitch apart.
struct MaskedRows {
    int32_t count;
    const int8_t *flags;
};

class RowMasker {
  public:
    HWY_INLINE RowMasker(Gatherer &gatherer, const Gathered &group, RowScreen &screen)
        : gatherer_(gatherer), all_(gatherer.candidates), group_(group), screen_(screen),
          settler_(gatherer, group), exact_(gatherer, group),
          is_filtered_(screen.has_ranks() || screen.has_flags()),
          doubts_filters_(is_filtered_ && screen.doubts_filters()),
          may_go_exact_(!doubts_filters_ && exact_.has_room()) {
        if (may_go_exact_ && gatherer.exact_groups > 0)
            go_exact(gatherer.exact_groups - 1);
        else
            expect_no_doubt();
    }

    // Returns whether the next row needs no masks, since Sweep::run serves it.
    HWY_INLINE bool is_direct() const { return mask_ == nullptr; }
    HWY_INLINE void note_doubt() { mask_ = &RowMasker::with_doubts; }

    // Masks some rows from this member on. If it is none, the next call takes another sweep.
    HWY_INLINE MaskedRows mask(int32_t member) { return (this->*mask_)(member); }
    HWY_INLINE int64_t pitch() const { return static_cast<int64_t>(vector_of(group_.count)) + 1; }

  private:
    static constexpr SweepForm any_rule{true, true, true};

    HWY_INLINE int64_t pitch_in_bytes() const { return pitch() * int64_t{sizeof(MaskBits)}; }

    // Returns the first member whose masks would not fit behind those of this one.
    HWY_INLINE int32_t end_of_masks(int32_t member) const {
        return static_cast<int32_t>(
            smaller<int64_t>(group_.members, member + (all_.capacity + 1) / pitch()));
    }

    HWY_INLINE void expect_no_doubt() {
        if (doubts_filters_)
            note_doubt();
        else if (!is_filtered_)
            mask_ = nullptr;
        else if (screen_.has_offsets())
            mask_ = &RowMasker::without_doubts<any_rule>;
        else if (!screen_.has_flags())
            mask_ = &RowMasker::without_doubts<SweepForm{.ranks = true}>;
        else if (!screen_.has_ranks())
            mask_ = &RowMasker::without_doubts<SweepForm{.flags = true}>;
        else
            mask_ = &RowMasker::without_doubts<SweepForm{.ranks = true, .flags = true}>;
    }

    HWY_INLINE void go_exact(int32_t later_groups) {
        gatherer_.exact_groups = later_groups;
        mask_ = is_filtered_ || screen_.has_offsets() ? &RowMasker::exactly_by_any_rule
                                                      : &RowMasker::exactly_by_distance;
    }

    template <SweepForm form>
    HWY_NOINLINE MaskedRows without_doubts(int32_t member) {
        const int8_t *const flags = screen_.prepare<form>(member).flags;
        const int32_t end =
            smaller(form.flags ? screen_.end_of_flagged() : INT32_MAX, end_of_masks(member));
        const int64_t step = pitch_in_bytes();
        Candidates all = all_;
        const Gathered group = group_;
        for (int32_t next = member; next < end; next++) {
            Sweep<form> sweep(all, group, next, screen_.prepare<form>(next));
            sweep.mask();
            if (HWY_UNLIKELY(sweep.is_in_doubt())) {
                note_doubt();
                return {next - member, flags};
            }
            all.masks += step;
        }
        return {end - member, flags};
    }

    HWY_NOINLINE MaskedRows with_doubts(int32_t member) {
        constexpr SweepForm form{true, true, true, true};
        const ScreenedRow row = screen_.prepare<form>(member);
        Sweep<form>(all_, group_, member, row).mask();
        const int32_t first = group_.first_swept(member);
        const int32_t doubts = settler_.count_doubts(first);
        // Settling one pair takes about as long as an exact sweep over a hundred candidates.
        if (may_go_exact_ && doubts > 1 + group_.count / 128) {
            go_exact(16);
            exact_.mask<true>(member, masks_of(all_.masks));
        } else if (doubts > 0) {
            settler_.settle(member, row.flags, first);
            note_doubt();
        } else {
            expect_no_doubt();
        }
        return {1, row.flags};
    }

    HWY_NOINLINE MaskedRows exactly_by_distance(int32_t member) {
        const int32_t end = end_of_masks(member);
        Candidates all = all_;
        for (int32_t next = member; next < end; next++, all.masks += pitch_in_bytes()) {
            exact_.mask<false>(next, masks_of(all.masks));
            Sweep<SweepForm{}>(all, group_, next, {}).restrict_masks();
        }
        return {end - member, nullptr};
    }

    HWY_NOINLINE MaskedRows exactly_by_any_rule(int32_t member) {
        const ScreenedRow row = screen_.prepare<any_rule>(member);
        Sweep<any_rule>(all_, group_, member, row).mask();
        exact_.mask<true>(member, masks_of(all_.masks));
        return {1, row.flags};
    }

    Gatherer &gatherer_;
    const Candidates &all_;
    const Gathered &group_;
    RowScreen &screen_;
    const Settler settler_;
    ExactSweep exact_;
    const bool is_filtered_;
    const bool doubts_filters_;
    const bool may_go_exact_;
    MaskedRows (RowMasker::*mask_)(int32_t) = nullptr;
};
