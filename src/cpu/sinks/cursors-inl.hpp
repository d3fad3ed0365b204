// These RowCursors make lists. kernels.cpp includes this file once per instruction set.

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
