// A sweep tests one member against its group's candidates, with no branches, tails or minimum
// image. kernels.cpp includes this file once per instruction set.

// Holds one row's hits among the vector of candidates that starts at `first`. The lanes are chosen
// by a Mask or by its bits, either of which makes a Packing.
template <class Lanes>
struct VectorHits {
    int64_t first;
    Lanes chosen;
    Ints marks; // These bits are added to the entries.
};

// A RowCursor takes the hits of one row, in the order of the candidates. A row with a pair in doubt
// may be swept again, from a copy of the cursor as opened. So a cursor is a small value, and what
// it takes must not count before its sink closes it.
template <class Cursor>
concept RowCursor = std::copyable<Cursor> && requires(Cursor cursor, VectorHits<Mask> hits) {
    cursor.take(hits);
    cursor.take(hits, hits, hits, hits);
};

// Hands the cursor hits_at(k) for the vectors from k up to `end`.
template <RowCursor Cursor, class HitsAt>
HWY_INLINE void take_all(int64_t k, int64_t end, Cursor &row, const HitsAt &hits_at) {
    for (; k + 3 * lanes < end; k += 4 * lanes) {
        const auto first = hits_at(k);
        const auto second = hits_at(k + lanes);
        const auto third = hits_at(k + 2 * lanes);
        const auto fourth = hits_at(k + 3 * lanes);
        row.take(first, second, third, fourth);
    }
    for (; k < end; k += lanes)
        row.take(hits_at(k));
}

// A pair is near if d2 plus its offset, -(r2 + band), is negative.
template <SweepForm form>
class Sweep {
  public:
    HWY_INLINE Sweep(const Candidates &all, const Gathered &group, int32_t member,
                     const ScreenedRow &row)
        : all_(all), x_(hn::Set(floats, all.x[member])), y_(hn::Set(floats, all.y[member])),
          z_(hn::Set(floats, all.z[member])), offset_(hn::Set(floats, -(group.r2 + group.band))),
          bands_(hn::Set(floats, 2 * group.band)), below_rank_(hn::Set(ints, row.rank - 1)),
          is_tight_(hn::Set(ints, row.is_tight ? -1 : 0)), flags_(row.flags),
          own_(group.left_out(member) & -lanes), first_(group.first_swept(member)),
          end_(group.count) {
        const Ints lane = hn::Iota(ints, 0);
        const Ints self = hn::Set(ints, group.left_out(member) & (lanes - 1));
        const Ints skipped = group.self_pairs ? hn::Set(ints, -1) : self;
        const Ints lowest = group.later_only ? self : hn::Zero(ints);
        offered_ = hn::VecFromMask(ints, hn::AndNot(hn::Lt(lane, lowest), hn::Ne(lane, skipped)));
    }

    // Tests and packs in one loop, which is the fastest way by distance alone.
    template <RowCursor Cursor>
    HWY_INLINE void run(Cursor &row) {
        const auto at = [&](int64_t k, Ints excess) HWY_ATTR {
            return VectorHits<Mask>{k, near(k, excess), hn::Zero(ints)};
        };
        for (int64_t k = first_; k < own_; k += lanes)
            row.take(at(k, excess(k)));
        row.take(at(own_, hn::And(offered_, excess(own_))));
        take_all(own_ + lanes, end_, row, [&](int64_t k) HWY_ATTR { return at(k, excess(k)); });
    }

    // With filters that loop's chains grow too long to overlap. So this one only fills the masks.
    HWY_INLINE void mask() {
        for (int64_t k = first_; k < own_; k += lanes)
            note(k, excess(k));
        note(own_, hn::And(offered_, excess(own_)));
#pragma GCC unroll 2
        for (int64_t k = own_ + lanes; k < end_; k += lanes)
            note(k, excess(k));
    }

    // Leaves only the offered lanes in masks that something else has filled.
    HWY_INLINE void restrict_masks() const {
        masks_of(all_.masks)[vector_of(own_)] &= bits_of(hn::MaskFromVec(offered_));
    }

    // Returns whether a sweep that notes no doubts has met a pair in the rounding band.
    HWY_INLINE bool is_in_doubt() const {
        return !hn::AllFalse(ints, hn::Lt(farthest_, hn::BitCast(ints, hn::Neg(bands_))));
    }

  private:
    // Returns the bits of d2 plus the offset. As integers, negative floats order from zero outward.
    HWY_INLINE Ints excess(int64_t k) const {
        const Floats dx = hn::Sub(x_, hn::Load(floats, all_.x + k));
        const Floats dy = hn::Sub(y_, hn::Load(floats, all_.y + k));
        const Floats dz = hn::Sub(z_, hn::Load(floats, all_.z + k));
        const Floats offset = form.offsets ? hn::Load(floats, all_.offsets + k) : offset_;
        return hn::BitCast(ints,
                           hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::MulAdd(dz, dz, offset))));
    }

    // The member's lead is negative unless the candidate ranks lower, and is -1 in a tie.
    HWY_INLINE Ints lead(int64_t k) const {
        return hn::Sub(below_rank_, hn::Load(ints, all_.ranks + k));
    }

    HWY_INLINE Ints flags(int64_t k) const {
        return form.flags ? Flags::at(flags_ + k) : hn::Zero(ints);
    }

    HWY_INLINE Mask near(int64_t k, Ints excess) {
        farthest_ = hn::Min(farthest_, excess);
        if constexpr (form.ranks)
            excess = hn::And(excess, lead(k));
        const Ints dropped = form.doubts ? hn::AndNot(is_tight_, flags(k)) : flags(k);
        return signs_of(form.flags ? hn::AndNot(dropped, excess) : excess);
    }

    HWY_INLINE void note(int64_t k, Ints excess) {
        const uint32_t bits = bits_of(near(k, excess));
        masks_of(all_.masks)[vector_of(k)] = static_cast<MaskBits>(bits);
        if constexpr (form.doubts) {
            Ints sure = hn::BitCast(ints, hn::Add(hn::BitCast(floats, excess), bands_));
            if constexpr (form.ranks)
                sure = hn::And(sure, hn::Add(lead(k), hn::Set(ints, 1)));
            // In a tight cell an excluded pair is in doubt, since it may not be the nearest image.
            if constexpr (form.flags)
                sure =
                    hn::IfThenElseZero(hn::Eq(hn::And(flags(k), is_tight_), hn::Zero(ints)), sure);
            masks_of(all_.doubt_masks)[vector_of(k)] =
                static_cast<MaskBits>(bits & ~bits_of(signs_of(sure)));
        }
    }

    const Candidates all_; // This is a copy, since a vector store could alias any member.
    const Floats x_, y_, z_, offset_, bands_;
    const Ints below_rank_, is_tight_;
    const int8_t *const flags_;
    const int64_t own_, first_, end_; // The vector at own_ holds the member itself.
    Ints offered_;                    // These lanes of that vector are swept.
    Ints farthest_ = hn::Zero(ints);  // Only near pairs lower this value.
};
