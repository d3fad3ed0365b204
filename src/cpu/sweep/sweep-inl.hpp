// A sweep tests one member against its group's candidates, with no branches, tails or minimum
// image. kernels.cpp includes this file once per instruction set.

// A RowCursor takes the hits of one row: lane k of a mask says that candidate first + k is a pair
// with it. Several masks in one call cover consecutive vectors. With AVX2 only a lane's sign is
// valid, which is what Packing and bits_of read. A pair that the ExactTest had to decide comes
// alone, with the marks for its entry.
//
// A row with a pair in the rounding band is swept again, from a copy of the cursor as opened. So a
// cursor is a small value, and what it takes must not count before its sink closes it.
template <class Cursor>
concept RowCursor = std::copyable<Cursor> &&
    requires(Cursor cursor, int64_t first, Mask mask, int32_t candidate, uint32_t marks) {
    cursor.take(first, mask);
    cursor.take(first, mask, mask, mask, mask);
    cursor.take_one(candidate, marks);
};

// A pair is near if d2 plus its offset, -(r2 + band), is negative. With `screened`, each candidate
// has an offset of its own.
template <bool screened>
class Sweep {
  public:
    HWY_INLINE Sweep(const Candidates &all, int32_t member, float offset)
        : all_(all), x_(hn::Set(floats, all.x[member])), y_(hn::Set(floats, all.y[member])),
          z_(hn::Set(floats, all.z[member])), offset_(hn::Set(floats, offset)) {}

    template <RowCursor Cursor>
    HWY_INLINE void run(int32_t member, const Gathered &group, Cursor &row) {
        const int32_t candidates = group.count;
        const bool half = group.later_only;
        member = group.left_out(member);
        const int32_t own = member & -lanes;
        for (int64_t k = half ? own : 0; k < own; k += lanes)
            row.take(k, near(excess(k)));
        const Ints lane = hn::Iota(ints, 0);
        const Ints self = hn::Set(ints, member - own);
        row.take(own, near(hn::IfThenElseZero(half ? hn::Gt(lane, self) : hn::Ne(lane, self),
                                              excess(own))));
        int64_t k = own + lanes;
        for (; k + 3 * lanes < candidates; k += 4 * lanes) {
            const Mask first = near(excess(k));
            const Mask second = near(excess(k + lanes));
            const Mask third = near(excess(k + 2 * lanes));
            const Mask fourth = near(excess(k + 3 * lanes));
            row.take(k, first, second, third, fourth);
        }
        for (; k < candidates; k += lanes)
            row.take(k, near(excess(k)));
    }

    // Returns the bits of d2 plus the offset. As integers, negative floats order from zero outward.
    HWY_INLINE Ints excess(int64_t k) const {
        const Floats dx = hn::Sub(x_, hn::Load(floats, all_.x + k));
        const Floats dy = hn::Sub(y_, hn::Load(floats, all_.y + k));
        const Floats dz = hn::Sub(z_, hn::Load(floats, all_.z + k));
        const Floats offset = screened ? hn::Load(floats, all_.offsets + k) : offset_;
        return hn::BitCast(ints,
                           hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::MulAdd(dz, dz, offset))));
    }

    HWY_INLINE static Mask in_band(Ints excess, float band) {
        return hn::Lt(excess, hn::BitCast(ints, hn::Set(floats, -2 * band)));
    }

    HWY_INLINE bool touched(float band) const {
        return !hn::AllFalse(ints, in_band(farthest_, band));
    }

  private:
    HWY_INLINE Mask near(Ints excess) {
        farthest_ = hn::Min(farthest_, excess);
        constexpr bool reads_only_signs = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;
        return hn::MaskFromVec(reads_only_signs ? excess : hn::BroadcastSignBit(excess));
    }

    const Candidates all_; // This is a copy, since a vector store could alias any member.
    const Floats x_, y_, z_, offset_;
    Ints farthest_ = hn::Zero(ints); // Only near pairs lower this value.
};
