// These RowCursors make lists. kernels.cpp includes this file once per instruction set.

struct CountingCursor {
    int64_t count = 0;

    HWY_INLINE void take(int64_t, std::same_as<Mask> auto... masks) {
        count += (Packing(masks).count + ...);
    }
    HWY_INLINE void take_one(int32_t, uint32_t) { count++; }
};

// Stands for each candidate by its element of an array.
struct CandidateValues {
    const int32_t *values;

    HWY_INLINE Ints from(int64_t first) const { return hn::Load(ints, values + first); }
    HWY_INLINE int32_t of(int32_t candidate) const { return values[candidate]; }
};

// Stands for each candidate by its number.
struct CandidateNumbers {
    HWY_INLINE static Ints from(int64_t first) {
        return hn::Add(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(first)));
    }
    HWY_INLINE static int32_t of(int32_t candidate) { return candidate; }
};

// Packs a 32-bit value for each hit into `out`, which must have room for a whole vector more.
template <class Words>
struct PackingCursor {
    [[no_unique_address]] Words words;
    int32_t *out;
    int64_t count = 0;

    HWY_INLINE void take(int64_t first, Mask mask) { store(pack(first, mask)); }

    // Each store's address waits for the count before it, so all four loads are issued first.
    HWY_INLINE void take(int64_t first, Mask a, Mask b, Mask c, Mask d) {
        const Packed packed[] = {pack(first, a), pack(first + lanes, b), pack(first + 2 * lanes, c),
                                 pack(first + 3 * lanes, d)};
        store(packed[0]);
        store(packed[1]);
        store(packed[2]);
        store(packed[3]);
    }

    HWY_INLINE void take_one(int32_t candidate, uint32_t marks) {
        out[count++] = words.of(candidate) | static_cast<int32_t>(marks);
    }

    struct Packed {
        Ints values;
        int64_t count;
    };

    HWY_INLINE Packed pack(int64_t first, Mask mask) const {
        const Packing hits(mask);
        return {hits(words.from(first)), hits.count};
    }

    HWY_INLINE void store(const Packed &packed) {
        hn::StoreU(packed.values, ints, out + count);
        count += packed.count;
    }
};

using ValueCursor = PackingCursor<CandidateValues>;
using NumberCursor = PackingCursor<CandidateNumbers>;
