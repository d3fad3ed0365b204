// Defines vector types and packing. kernels.cpp includes this file once per instruction set.

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, max_lanes>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Mask = hn::Mask<IntTag>;

inline constexpr FloatTag floats;
inline constexpr IntTag ints;
inline constexpr int32_t lanes = hn::MaxLanes(ints);

using MaskBits = std::conditional_t<lanes <= 8, uint8_t, uint16_t>;

HWY_INLINE MaskBits *masks_of(char *bytes) {
    return reinterpret_cast<MaskBits *>(bytes);
}

HWY_INLINE uint64_t vector_of(int64_t element) {
    return static_cast<uint64_t>(element) / lanes;
}

HWY_INLINE uint32_t bits_of(Mask mask) {
    uint64_t bits = 0;
    hn::StoreMaskBits(ints, mask, reinterpret_cast<uint8_t *>(&bits));
    return static_cast<uint32_t>(bits);
}

HWY_INLINE Mask mask_of(uint64_t bits) {
    return hn::LoadMaskBits(ints, reinterpret_cast<const uint8_t *>(&bits));
}

// Unlike hn::FirstN, this takes any count that fits 32 bits.
HWY_INLINE Mask lanes_below(int64_t count) {
    return hn::Lt(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(count)));
}

// With AVX2 only a lane's sign is valid in this mask, which is what Packing and bits_of read.
HWY_INLINE Mask signs_of(Ints values) {
    constexpr bool reads_only_signs = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;
    return hn::MaskFromVec(reads_only_signs ? values : hn::BroadcastSignBit(values));
}

HWY_INLINE Mask is_less(Floats a, Floats b) {
    return hn::RebindMask(ints, hn::Lt(a, b));
}

// Moves the chosen lanes to the front. A whole vector is stored, whatever their number.
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_SCALAR
struct Packing {
    HWY_INLINE explicit Packing(Mask chosen)
        : mask(chosen), count(static_cast<int64_t>(hn::CountTrue(ints, chosen))) {}
    HWY_INLINE explicit Packing(uint32_t chosen) : Packing(mask_of(chosen)) {}

    HWY_INLINE Ints operator()(Ints values) const { return hn::Compress(values, mask); }

    Mask mask;
    int64_t count;
};
#else
// This table replaces Highway's own, which Highway 1.0 under GCC copies to the stack on every call.
struct PackingTable {
    alignas(64) int32_t sources[1 << lanes][lanes] = {};

    constexpr PackingTable() {
        for (int bits = 0; bits < 1 << lanes; bits++)
            for (int lane = 0, packed = 0; lane < lanes; lane++)
                if (bits >> lane & 1)
                    sources[bits][packed++] = lane;
    }
};
inline constexpr PackingTable packing_table;

struct Packing {
    HWY_INLINE explicit Packing(Mask chosen) : Packing(bits_of(chosen)) {}
    HWY_INLINE explicit Packing(uint32_t chosen) : bits(chosen), count(std::popcount(bits)) {}

    HWY_INLINE Ints operator()(Ints values) const {
        const Ints sources = hn::Load(ints, packing_table.sources[bits]);
        return hn::TableLookupLanes(values, hn::IndicesFromVec(ints, sources));
    }

    uint32_t bits;
    int64_t count;
};
#endif

HWY_INLINE void store_packed(const Packing &packing, Ints values, int32_t *out) {
    hn::StoreU(packing(values), ints, out);
}

HWY_INLINE void store_packed(const Packing &packing, Floats values, float *out) {
    hn::StoreU(hn::BitCast(floats, packing(hn::BitCast(ints, values))), floats, out);
}

HWY_INLINE Ints ticks_from(uint32_t centre, const uint32_t *ticks) {
    constexpr hn::RebindToUnsigned<IntTag> words;
    return hn::BitCast(ints, hn::Sub(hn::LoadU(words, ticks), hn::Set(words, centre)));
}
