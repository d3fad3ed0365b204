// The sinks share these RowCursors. kernels.cpp includes this file once per instruction set.

struct CountingCursor {
    int64_t count = 0;

    HWY_INLINE void take(const auto &...hits) { count += (Packing(hits.chosen).count + ...); }
};

// Stands for each candidate by its element of an array.
struct CandidateValues {
    const int32_t *values;

    HWY_INLINE Ints from(int64_t first) const { return hn::Load(ints, values + first); }
};

// Stands for each candidate by its number.
struct CandidateNumbers {
    HWY_INLINE static Ints from(int64_t first) {
        return hn::Add(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(first)));
    }
};

// Packs a 32-bit value for each hit into `out`, which must have room for a whole vector more.
template <class Words>
struct PackingCursor {
    [[no_unique_address]] Words words;
    int32_t *out;
    int64_t count = 0;

    HWY_INLINE void take(const auto &hits) { store(pack(hits)); }

    // Each store's address waits for the count before it, so all four loads are issued first.
    HWY_INLINE void take(const auto &a, const auto &b, const auto &c, const auto &d) {
        const Packed packed[] = {pack(a), pack(b), pack(c), pack(d)};
        store(packed[0]);
        store(packed[1]);
        store(packed[2]);
        store(packed[3]);
    }

    struct Packed {
        Ints values;
        int64_t count;
    };

    HWY_INLINE Packed pack(const auto &hits) const {
        const Packing packing(hits.chosen);
        return {packing(hn::Or(words.from(hits.first), hits.marks)), packing.count};
    }

    HWY_INLINE void store(const Packed &packed) {
        hn::StoreU(packed.values, ints, out + count);
        count += packed.count;
    }
};

using ValueCursor = PackingCursor<CandidateValues>;
using NumberCursor = PackingCursor<CandidateNumbers>;

// Sets the row's bit in the word of each candidate that it lists.
struct BitCursor {
    int32_t *members;
    int32_t bit;
    MemberBits *scratch;
    int64_t marked_count; // A hit with marks is noted on its own, and sets no bit.
    bool has_begun = false;

    HWY_INLINE void take(const auto &...hits) {
        begin();
        (take_vector(hits), ...);
    }

    HWY_INLINE void take_vector(const VectorHits<Mask> &hits) const {
        set(hits.first, hits.chosen);
    }

    HWY_INLINE void take_vector(const VectorHits<uint32_t> &hits) {
        const uint32_t marked = hits.chosen & bits_of(hn::Ne(hits.marks, hn::Zero(ints)));
        set(hits.first, mask_of(hits.chosen & ~marked));
        if (HWY_LIKELY(marked == 0))
            return;
        HWY_ALIGN int32_t marks[lanes];
        hn::Store(hits.marks, ints, marks);
        for (uint32_t left = marked; left != 0; left &= left - 1) {
            const int lane = std::countr_zero(left);
            scratch->marked[marked_count++] = {static_cast<int32_t>(hits.first + lane), marks[lane],
                                               bit};
        }
    }

    // A second sweep of a row takes back the bits of the first.
    HWY_INLINE void begin() {
        if (std::exchange(has_begun, true) || !std::exchange(scratch->has_row_bits, true))
            return;
        for (int32_t k = 0, count = scratch->candidates; k < count; k += lanes)
            hn::Store(hn::AndNot(hn::Set(ints, bit), hn::Load(ints, members + k)), ints,
                      members + k);
    }

    HWY_INLINE void set(int64_t first, Mask mask) const {
        const Ints hits = hn::BroadcastSignBit(hn::VecFromMask(ints, mask));
        hn::StoreU(hn::Or(hn::LoadU(ints, members + first), hn::And(hits, hn::Set(ints, bit))),
                   ints, members + first);
    }
};
