// Prepares the comparisons of lib/rule/screen.hpp for one row at a time. kernels.cpp includes this
// file once per instruction set.
//
// Cutoffs and bodies end up in the candidates' offsets, which the sweep adds to d2. Exclusions end
// up in their flags. A few forms of the sweep thus serve all rules.

// Says which of the screen's arrays a sweep reads, and what it does with pairs in doubt.
struct SweepForm {
    bool offsets = false; // Each candidate has an offset of its own.
    bool ranks = false;   // Candidates that rank below the member are no pairs.
    bool flags = false;   // Exclusions drop or mark candidates.
    bool doubts = false;  // Pairs in doubt are noted for the Settler.
};

struct ScreenedRow {
    int32_t rank;
    int8_t *flags;
    bool is_tight;
};

inline constexpr float hidden = 1e30F; // This offset puts a candidate out of reach.

class RowScreen {
  public:
    HWY_INLINE RowScreen(Gatherer &gatherer, const Gathered &group)
        : view_(gatherer.view), all_(gatherer.candidates), group_(group),
          screen_(view_.rule, view_.input, group.frame->tiling),
          base_(gatherer.view.input.index_base),
          has_ranks_(Screen::uses_ranks(view_.rule, group.first_ghost < group.count)),
          tag_ranks_(gatherer.traits.tag_ranks), lookup_(gatherer, group) {}

    HWY_INLINE bool has_ranks() const { return has_ranks_; }
    HWY_INLINE bool has_offsets() const { return !view_.rule.is_uniform() || all_.bodies; }
    HWY_INLINE bool has_flags() const { return static_cast<bool>(view_.input.exclusions); }

    HWY_INLINE bool has_marks() const {
        const Rule &rule = view_.rule;
        return has_flags() &&
               (rule.marks_of_level(1) | rule.marks_of_level(2) | rule.marks_of_level(3)) != 0;
    }

    HWY_INLINE bool is_tight() const { return group_.frame->is_tight; }

    // Returns whether a sweep could meet a tie of ranks, or an excluded pair that is not the
    // nearest image. Only a sweep that notes doubts can tell those.
    HWY_INLINE bool doubts_filters() {
        const bool by_index = view_.rule.pairs == NBOR_HALF_BY_INDEX;
        if (has_ranks_)
            hold_ranks();
        return (has_flags() && is_tight()) ||
               (by_index ? group_.frame->may_meet_own_image() : has_ranks_ && has_ties());
    }

    HWY_INLINE int32_t end_of_flagged() const { return lookup_.end_of_flagged(); }
    HWY_INLINE int64_t pitch_of_flags() const { return lookup_.pitch(); }

    // A sweep may read arrays that the rule does not need. They then change nothing.
    template <SweepForm form>
    HWY_INLINE ScreenedRow prepare(int32_t member) {
        if constexpr (form.ranks)
            hold_ranks();
        if (form.offsets && !holds_offsets_of(member))
            set_cutoffs_and_bodies(member, all_.entries[member] - base_);
        return {form.ranks ? rank(member) : 0, form.flags ? lookup_.flags_of(member) : nullptr,
                form.doubts && is_tight()};
    }

  private:
    HWY_INLINE int32_t rank(int32_t member) const {
        return all_.ranks == all_.entries ? all_.entries[member]
               : has_ranks_               ? all_.row_ranks[member]
                                          : 0;
    }

    // Members of one type and body, or of one size, have the same offsets.
    HWY_INLINE bool holds_offsets_of(int32_t member) const {
        const int32_t last = last_prepared_;
        return last >= 0 && (!all_.types || all_.types[member] == all_.types[last]) &&
               (!all_.sizes || all_.sizes[member] == all_.sizes[last]) &&
               (!all_.bodies || all_.bodies[member] == all_.bodies[last]);
    }

    HWY_INLINE void hold_ranks() {
        if (HWY_UNLIKELY(!holds_ranks_))
            set_ranks();
        holds_ranks_ = true;
    }

    HWY_NOINLINE void set_ranks() const {
        int32_t *const ranks = all_.ranks;
        const int32_t *const entries = all_.entries;
        const int32_t count = group_.count;
        if (ranks == entries)
            return hn::StoreU(hn::Set(ints, base_), ints, ranks + count);
        // Under NBOR_HALF only ghosts have a rank, and they come last.
        const Ints highest = hn::Set(ints, INT32_MAX);
        const int32_t first_ranked = has_ranks_ ? group_.first_ghost : count;
        for (int32_t k = 0; k < first_ranked; k += lanes)
            hn::Store(highest, ints, ranks + k);
        hn::StoreU(highest, ints, ranks + count);
        if (!has_ranks_)
            return;
        const bool are_ghosts = entries[0] - base_ >= view_.input.owned;
        if (are_ghosts) {
            std::fill_n(all_.row_ranks, group_.members, 0);
            std::fill(ranks + first_ranked, ranks + count, INT32_MAX);
            return;
        }
        const auto rank_tags = [entries, of = tag_ranks_, base = base_](int64_t begin, int64_t end,
                                                                        int32_t *out) {
#pragma GCC unroll 4
            for (int64_t k = begin; k < end; k++)
                out[k] = of[entries[k] - base];
        };
        rank_tags(first_ranked, count, ranks);
        rank_tags(0, group_.members, all_.row_ranks);
    }

    HWY_NOINLINE bool has_ties() const {
        const int32_t *const ranks = all_.ranks;
        const int32_t *const own = all_.row_ranks;
        Ints ties = hn::Zero(ints);
        for (int32_t k = group_.first_ghost & -lanes; k < group_.count; k += lanes) {
            const Ints others = hn::Load(ints, ranks + k);
#pragma GCC unroll 4
            for (int64_t member = 0, members = group_.members; member < members; member++)
                ties =
                    hn::Or(ties, hn::VecFromMask(ints, hn::Eq(others, hn::Set(ints, own[member]))));
        }
        return !hn::AllFalse(ints, hn::MaskFromVec(ties));
    }

    HWY_NOINLINE void set_cutoffs_and_bodies(int32_t member, int32_t i) {
        set_cutoffs(member, i);
        const int32_t body = screen_.row_body(i);
        last_prepared_ = member;
        if (body < 0)
            return;
        const Candidates all = all_;
        set_offsets([&](int64_t k) HWY_ATTR {
            const Mask same = hn::Eq(hn::Load(ints, all.bodies + k), hn::Set(ints, body));
            return hn::IfThenElse(hn::RebindMask(floats, same), hn::Set(floats, hidden),
                                  hn::Load(floats, all.offsets + k));
        });
    }

    template <class OffsetsAt>
    HWY_INLINE void set_offsets(const OffsetsAt &offsets_at) const {
        float *const offsets = all_.offsets;
        for (int64_t k = 0, count = group_.count; k < count; k += lanes)
            hn::Store(offsets_at(k), floats, offsets + k);
    }

    HWY_INLINE void set_cutoffs(int32_t member, int32_t i) const {
        const Floats band = hn::Set(floats, -group_.band);
        const CutoffKind kind = view_.rule.kind;
        if (kind == CutoffKind::by_type) {
            const Floats r2 = hn::Set(floats, group_.r2);
            const float *fractions = screen_.type_fractions(i);
            const int32_t *types = all_.types;
            const bool few = view_.rule.type_count <= lanes;
            const Floats table = hn::LoadU(floats, fractions);
            set_offsets([&](int64_t k) HWY_ATTR {
                const Ints type = hn::Load(ints, types + k);
                return hn::NegMulAdd(
                    r2,
                    few ? hn::TableLookupLanes(table, hn::IndicesFromVec(floats, type))
                        : hn::GatherIndex(floats, fractions, type),
                    band);
            });
        } else if (kind == CutoffKind::sum || kind == CutoffKind::max) {
            const float *sizes = all_.sizes;
            const Floats own = hn::Set(floats, sizes[member]);
            set_offsets([&](int64_t k) HWY_ATTR {
                const Floats other = hn::Load(floats, sizes + k);
                const Floats r = kind == CutoffKind::sum
                                     ? hn::Max(hn::Add(own, other), hn::Zero(floats))
                                     : hn::Max(own, other);
                return hn::NegMulAdd(r, r, band);
            });
        } else {
            const float r2 = kind == CutoffKind::own ? squared(all_.sizes[member]) : group_.r2;
            const Floats offset = hn::Set(floats, -(r2 + group_.band));
            set_offsets([&](int64_t) HWY_ATTR { return offset; });
        }
    }

    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
    const Screen screen_;
    const int32_t base_;
    const bool has_ranks_;
    const int32_t *const tag_ranks_;
    ExclusionLookup lookup_;
    bool holds_ranks_ = false;
    int32_t last_prepared_ = -1; // The offsets are those of this member.
};
