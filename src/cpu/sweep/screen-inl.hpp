// Makes the comparisons of lib/rule/screen.hpp for one row at a time. kernels.cpp includes this
// file once per instruction set.
//
// One short loop for each rule in use puts its result in the candidates' offsets, which the sweep
// adds to d2. A single sweep thus serves all rules. A candidate in doubt is hidden from the sweep
// and set aside for the ExactTest.

inline constexpr float hidden = 1e30F; // This offset puts a candidate out of reach.

class RowScreen {
  public:
    HWY_INLINE RowScreen(const Gatherer &gatherer, const Gathered &group)
        : view_(gatherer.view), all_(gatherer.candidates), group_(group),
          screen_(view_.rule, view_.input, group.frame->grid),
          base_(gatherer.view.input.index_base),
          // Under NBOR_HALF only ghosts have a rank, and they come last.
          first_ranked_(view_.rule.pairs == NBOR_HALF ? group.first_ghost / lanes * lanes : 0) {
        if (all_.keys)
            find_suspects();
    }

    // Sets the offsets for this member's row, and sets aside the pairs in doubt at any distance.
    HWY_NOINLINE void prepare(int32_t member) {
        const int32_t i = all_.entries[member] - base_;
        set_cutoffs(member, i);
        doubts_ = 0;
        if (all_.bodies && screen_.row_body(i) >= 0)
            hide_body(screen_.row_body(i));
        if (all_.ranks)
            hide_lower_ranks(screen_.row_rank(i), member);
        if (excludable_ > 0 && i < view_.input.owned)
            doubt_excluded(view_.input.exclusions.of(i), member);
        if (view_.rule.self_pairs)
            all_.doubts[doubts_++] = member;
    }

    // Sets aside the chosen lanes of the vector at `first`, unless the sweep skips them anyway.
    HWY_INLINE void doubt_lanes(int64_t first, Mask chosen, int32_t member) {
        for (uint32_t bits = bits_of(chosen); HWY_UNLIKELY(bits != 0); bits &= bits - 1)
            doubt(static_cast<int32_t>(first) + std::countr_zero(bits), member);
    }

    std::span<const int32_t> doubts() const { return {all_.doubts, all_.doubts + doubts_}; }

  private:
    // Finds the few candidates that some member may exclude. One vector serves as a bit table,
    // indexed by a key's low bits, since the tags of one molecule tend to be consecutive.
    HWY_NOINLINE void find_suspects() {
        HWY_ALIGN int32_t named[lanes] = {};
        for (int32_t member = 0; member < group_.members; member++) {
            const int32_t i = all_.entries[member] - base_;
            const Excluded excluded =
                i < view_.input.owned ? view_.input.exclusions.of(i) : Excluded{};
            for (int64_t k = 0; k < excluded.count; k++) {
                const int32_t key = Screen::key_of_tag(excluded.tags.integer(k));
                named[key >> 5 & (lanes - 1)] |= 1 << (key & 31);
            }
        }
        const Ints table = hn::Load(ints, named);
        const Candidates all = all_;
        int64_t found = 0;
        for (int32_t k = 0, count = group_.count; k < count; k += lanes) {
            const Ints keys = hn::Load(ints, all.keys + k);
            const Ints word = hn::And(hn::ShiftRight<5>(keys), hn::Set(ints, lanes - 1));
            const Ints bit = hn::Shl(hn::Set(ints, 1), hn::And(keys, hn::Set(ints, 31)));
            const Packing suspect(
                hn::TestBit(hn::TableLookupLanes(table, hn::IndicesFromVec(ints, word)), bit));
            store_packed(suspect, keys, all.keys + found);
            store_packed(suspect, hn::Add(hn::Iota(ints, 0), hn::Set(ints, k)),
                         all.excludable + found);
            found += suspect.count;
        }
        excludable_ = static_cast<int32_t>(found);
    }

    HWY_INLINE void doubt(int32_t number, int32_t member) {
        const int32_t left_out = group_.left_out(member);
        const bool offered = group_.later_only ? number > left_out : number != left_out;
        if (!offered || number >= group_.count || all_.offsets[number] == hidden)
            return;
        all_.offsets[number] = hidden;
        all_.doubts[doubts_++] = number;
    }

    template <class OffsetsAt>
    HWY_INLINE void set_offsets(int64_t first, const OffsetsAt &offsets_at) const {
        float *const offsets = all_.offsets;
        for (int64_t k = first, count = group_.count; k < count; k += lanes)
            hn::Store(offsets_at(k), floats, offsets + k);
    }

    HWY_INLINE void set_cutoffs(int32_t member, int32_t i) {
        const Floats band = hn::Set(floats, -group_.band);
        const CutoffKind kind = view_.rule.kind;
        if (kind == CutoffKind::by_type) {
            const Floats r2 = hn::Set(floats, group_.r2);
            const float *fractions = screen_.type_fractions(i);
            const int32_t *types = all_.types;
            const bool few = view_.rule.type_count <= lanes;
            const Floats table = hn::LoadU(floats, fractions);
            set_offsets(0, [&](int64_t k) HWY_ATTR {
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
            set_offsets(0, [&](int64_t k) HWY_ATTR {
                const Floats other = hn::Load(floats, sizes + k);
                const Floats r = kind == CutoffKind::sum
                                     ? hn::Max(hn::Add(own, other), hn::Zero(floats))
                                     : hn::Max(own, other);
                return hn::NegMulAdd(r, r, band);
            });
        } else {
            const float r2 = kind == CutoffKind::own ? squared(all_.sizes[member]) : group_.r2;
            const float offset = -(r2 + group_.band);
            // Under one cutoff, only what the last row changed has to be put back.
            const bool kept = filled_ && kind == CutoffKind::uniform && !all_.bodies;
            for (const int32_t number : kept ? doubts() : std::span<const int32_t>{})
                all_.offsets[number] = offset;
            if (!kept || all_.ranks)
                set_offsets(kept ? first_ranked_ : 0,
                            [&](int64_t) HWY_ATTR { return hn::Set(floats, offset); });
            filled_ = true;
        }
    }

    HWY_INLINE static Floats hide(Mask chosen, const float *offsets) {
        return hn::IfThenElse(hn::RebindMask(floats, chosen), hn::Set(floats, hidden),
                              hn::Load(floats, offsets));
    }

    HWY_INLINE void hide_body(int32_t body) const {
        const Candidates all = all_;
        set_offsets(0, [&](int64_t k) HWY_ATTR {
            return hide(hn::Eq(hn::Load(ints, all.bodies + k), hn::Set(ints, body)),
                        all.offsets + k);
        });
    }

    HWY_INLINE void hide_lower_ranks(int32_t rank, int32_t member) {
        const Candidates all = all_;
        const Ints own = hn::Set(ints, rank);
        Ints ties = hn::Zero(ints); // Each lane subtracts 1 for each tie.
        set_offsets(first_ranked_, [&](int64_t k) HWY_ATTR {
            const Ints ranks = hn::Load(ints, all.ranks + k);
            ties = hn::Add(ties, hn::VecFromMask(ints, hn::Eq(ranks, own)));
            return hide(hn::Lt(ranks, own), all.offsets + k);
        });
        // Under NBOR_HALF_BY_INDEX, the member ties with itself.
        const int32_t expected = view_.rule.pairs == NBOR_HALF_BY_INDEX ? -1 : 0;
        if (hn::GetLane(hn::SumOfLanes(ints, ties)) == expected)
            return;
        for (int64_t k = first_ranked_; k < group_.count; k += lanes)
            doubt_lanes(k, hn::Eq(hn::Load(ints, all.ranks + k), own), member);
    }

    HWY_INLINE void doubt_excluded(const Excluded &excluded, int32_t member) {
        for (int64_t e = 0; e < excluded.count; e++) {
            const Ints key = hn::Set(ints, Screen::key_of_tag(excluded.tags.integer(e)));
            for (int32_t k = 0; k < excludable_; k += lanes)
                for (uint32_t bits = bits_of(hn::And(hn::FirstN(ints, excludable_ - k),
                                                     hn::Eq(hn::Load(ints, all_.keys + k), key)));
                     bits != 0; bits &= bits - 1)
                    doubt(all_.excludable[k + std::countr_zero(bits)], member);
        }
    }

    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
    const Screen screen_;
    const int32_t base_;
    const int32_t first_ranked_;
    int32_t excludable_ = 0;
    int32_t doubts_ = 0;
    bool filled_ = false;
};
