// One member against a group's candidates, with no branches, tails or minimum image. Included once
// per instruction set, by kernels.cpp.

// What comes out: the near candidates' entries, their numbers, or only a count.
enum class Yield { entries, numbers, count };

// A pair is near if d2 plus its offset, -(r2 + band), is negative. With `screened`, each candidate
// has an offset of its own.
template <Yield yield, bool screened>
class Sweep {
  public:
    HWY_INLINE Sweep(const Candidates &all, const int32_t *entries, int32_t member, float offset,
                     int32_t *out)
        : all_(all), entries_(entries), x_(hn::Set(floats, all.x[member])),
          y_(hn::Set(floats, all.y[member])), z_(hn::Set(floats, all.z[member])),
          offset_(hn::Set(floats, offset)), out_(out) {}

    HWY_INLINE int32_t run(int32_t member, const Gathered &group) {
        const int32_t candidates = group.count;
        const bool half = group.later_only;
        member = group.left_out(member);
        const int32_t own = member - member % lanes;
        for (int64_t k = half ? own : 0; k < own; k += lanes)
            store(pack(k, excess(k)));
        const Ints lane = hn::Iota(ints, 0);
        const Ints self = hn::Set(ints, member - own);
        store(pack(
            own, hn::IfThenElseZero(half ? hn::Gt(lane, self) : hn::Ne(lane, self), excess(own))));
        int64_t k = own + lanes;
        // Each store's address waits for the count before it; loads that come first need not.
        for (; k + 3 * lanes < candidates; k += 4 * lanes) {
            const Packed first = pack(k, excess(k));
            const Packed second = pack(k + lanes, excess(k + lanes));
            const Packed third = pack(k + 2 * lanes, excess(k + 2 * lanes));
            const Packed fourth = pack(k + 3 * lanes, excess(k + 3 * lanes));
            store(first);
            store(second);
            store(third);
            store(fourth);
        }
        for (; k < candidates; k += lanes)
            store(pack(k, excess(k)));
        return static_cast<int32_t>(count_);
    }

    // The sum's bits. As integers, negative floats order from zero outward.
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
    struct Packed {
        Ints values;
        int64_t count;
    };

    HWY_INLINE Packed pack(int64_t k, Ints excess) {
        farthest_ = hn::Min(farthest_, excess);
        constexpr bool reads_only_signs = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;
        const Packing near(
            hn::MaskFromVec(reads_only_signs ? excess : hn::BroadcastSignBit(excess)));
        return {near(yield == Yield::entries
                         ? hn::Load(ints, entries_ + k)
                         : hn::Add(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(k)))),
                near.count};
    }

    HWY_INLINE void store(const Packed &packed) {
        if constexpr (yield != Yield::count)
            hn::StoreU(packed.values, ints, out_ + count_);
        count_ += packed.count;
    }

    const Candidates all_; // a copy, since a vector store could alias any member
    const int32_t *const entries_;
    const Floats x_, y_, z_, offset_;
    int32_t *const out_;
    int64_t count_ = 0;
    Ints farthest_ = hn::Zero(ints); // of the near pairs
};
