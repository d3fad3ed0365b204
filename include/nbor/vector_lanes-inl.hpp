// The lanes of a pair loop on the CPU, as Highway's vectors. pair_loop.hpp includes this file once
// for each instruction set.

namespace hn = hwy::HWY_NAMESPACE;

// A pair function is one long chain of steps that wait for each other. So a number is a bundle of
// vectors, and each step is made on all of them in turn.
inline constexpr int bundle_size = 2;

template <class Vector>
struct Bundle {
    Vector of[bundle_size];
};

// Returns the bundle whose vector k is the expression.
#define NBOR_BUNDLE(Vector, ...)                                                                   \
    Bundle<Vector> bundle;                                                                         \
    NBOR_LANE_UNROLL                                                                               \
    for (int k = 0; k < bundle_size; k++)                                                          \
        bundle.of[k] = __VA_ARGS__;                                                                \
    return bundle

template <class Real>
struct Math {
    using Tag = hn::CappedTag<Real, 16>;
    using V = hn::Vec<Tag>;
    using Bits = hn::Mask<Tag>;
    using Raw = Bundle<V>;
    using Mask = Bundle<Bits>;

    static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag{}));

    static HWY_INLINE Raw set(Real value) { NBOR_BUNDLE(V, hn::Set(Tag{}, value)); }
    static HWY_INLINE Raw add(Raw a, Raw b) { NBOR_BUNDLE(V, hn::Add(a.of[k], b.of[k])); }
    static HWY_INLINE Raw subtract(Raw a, Raw b) { NBOR_BUNDLE(V, hn::Sub(a.of[k], b.of[k])); }
    static HWY_INLINE Raw multiply(Raw a, Raw b) { NBOR_BUNDLE(V, hn::Mul(a.of[k], b.of[k])); }
    static HWY_INLINE Raw divide(Raw a, Raw b) { NBOR_BUNDLE(V, hn::Div(a.of[k], b.of[k])); }
    static HWY_INLINE Raw negated(Raw a) { NBOR_BUNDLE(V, hn::Neg(a.of[k])); }
    static HWY_INLINE Raw min(Raw a, Raw b) { NBOR_BUNDLE(V, hn::Min(a.of[k], b.of[k])); }
    static HWY_INLINE Raw max(Raw a, Raw b) { NBOR_BUNDLE(V, hn::Max(a.of[k], b.of[k])); }
    static HWY_INLINE Raw abs(Raw a) { NBOR_BUNDLE(V, hn::Abs(a.of[k])); }
    static HWY_INLINE Raw sqrt(Raw a) { NBOR_BUNDLE(V, hn::Sqrt(a.of[k])); }
    static HWY_INLINE Raw exp(Raw a) { NBOR_BUNDLE(V, hn::Exp(Tag{}, a.of[k])); }
    static HWY_INLINE Raw log(Raw a) { NBOR_BUNDLE(V, hn::Log(Tag{}, a.of[k])); }
    static HWY_INLINE Raw erfc(Raw a) { NBOR_BUNDLE(V, erfc(a.of[k])); }
    static HWY_INLINE Raw fma(Raw a, Raw b, Raw c) {
        NBOR_BUNDLE(V, hn::MulAdd(a.of[k], b.of[k], c.of[k]));
    }

    static HWY_INLINE Mask less(Raw a, Raw b) { NBOR_BUNDLE(Bits, hn::Lt(a.of[k], b.of[k])); }
    static HWY_INLINE Mask at_most(Raw a, Raw b) { NBOR_BUNDLE(Bits, hn::Le(a.of[k], b.of[k])); }
    static HWY_INLINE Mask equal(Raw a, Raw b) { NBOR_BUNDLE(Bits, hn::Eq(a.of[k], b.of[k])); }
    static HWY_INLINE Mask both(Mask a, Mask b) { NBOR_BUNDLE(Bits, hn::And(a.of[k], b.of[k])); }
    static HWY_INLINE Mask either(Mask a, Mask b) { NBOR_BUNDLE(Bits, hn::Or(a.of[k], b.of[k])); }
    static HWY_INLINE Raw select(Mask is, Raw yes, Raw no) {
        NBOR_BUNDLE(V, hn::IfThenElse(is.of[k], yes.of[k], no.of[k]));
    }
    static HWY_INLINE Raw only_if(Mask is, Raw yes) {
        NBOR_BUNDLE(V, hn::IfThenElseZero(is.of[k], yes.of[k]));
    }

    // Highway has no erfc, so this one is not vectorized.
    static HWY_INLINE V erfc(V a) {
        Real values[lanes];
        hn::StoreU(a, Tag{}, values);
        for (Real &value : values)
            value = std::erfc(value);
        return hn::LoadU(Tag{}, values);
    }
};

// A thread notes in which chunks of places it has added forces, so that it adds up no others.
inline constexpr int chunk_bits = 9;

// Highway's scalar target has no UpperHalf or Combine, so those two are found by their arguments.
template <class Number, int tile_columns>
struct VectorLanes {
    using Real = Number;
    using M = Math<Real>;
    using Tag = typename M::Tag;
    using V = typename M::V;
    using Raw = typename M::Raw;
    using Integer = hwy::MakeSigned<Real>;
    using IntegerTag = hn::Rebind<Integer, Tag>;
    using Coordinate = typename detail::Packed<Real, 0, 0>::Coordinate;
    template <class T>
    using VectorOf = hn::Vec<hn::Rebind<T, Tag>>;
    using Coordinates = Bundle<VectorOf<Coordinate>>;

    static constexpr int columns = tile_columns;
    static constexpr int span = M::lanes < columns ? M::lanes : columns;
    static constexpr int vector_rows = M::lanes / span;
    static constexpr int stack = vector_rows * bundle_size;
    static constexpr int batch = 16 * span / columns;
    static_assert(vector_rows <= 2, "these vectors need tiles of more columns");

    uint8_t *used_chunks;

    template <class T>
    static HWY_INLINE Bundle<VectorOf<T>> of_columns(const T *values) {
        NBOR_BUNDLE(VectorOf<T>, vector_of_columns(values));
    }

    template <class T>
    static HWY_INLINE Bundle<VectorOf<T>> of_rows(const T *values) {
        NBOR_BUNDLE(VectorOf<T>, vector_of_rows(values + k * vector_rows));
    }

    static HWY_INLINE Coordinates moved_back(Coordinates at, Coordinate length) {
        NBOR_BUNDLE(VectorOf<Coordinate>,
                    hn::Sub(at.of[k], hn::Set(hn::Rebind<Coordinate, Tag>{}, length)));
    }

    static HWY_INLINE Raw between(const Coordinates &from, Coordinates to) {
        NBOR_BUNDLE(V, to_reals(hn::Sub(to.of[k], from.of[k])));
    }

    // The lanes take the mask's bits from this one on.
    static HWY_INLINE typename M::Mask bits_of(uint32_t mask, int first) {
        constexpr hn::RebindToUnsigned<Tag> words;
        const auto *own = bits<hwy::MakeUnsigned<Real>>.values + first;
        NBOR_BUNDLE(
            typename M::Bits,
            hn::RebindMask(Tag{}, hn::TestBit(hn::Set(words, mask),
                                              hn::LoadU(words, own + k * vector_rows * columns))));
    }

    // A gather is slow, so the row of a small table is shuffled in registers.
    static HWY_INLINE Raw look_up(const Real *table, int32_t types, int32_t pitch,
                                  const Integer *row_types, const Integer *column_types) {
        const auto others = vector_of_columns(column_types);
        if (types > 2 * M::lanes || M::lanes < 4) {
            Integer starts[stack];
            for (int row = 0; row < stack; row++)
                starts[row] = row_types[row] * pitch;
            NBOR_BUNDLE(V,
                        hn::GatherIndex(Tag{}, table,
                                        hn::Add(vector_of_rows(starts + k * vector_rows), others)));
        }
        if (types > M::lanes) {
            NBOR_BUNDLE(V, shuffle<true>(table, pitch, row_types + k * vector_rows, others));
        }
        NBOR_BUNDLE(V, shuffle<false>(table, pitch, row_types + k * vector_rows, others));
    }

    static HWY_INLINE void add_to_columns(double *sums, Raw values) {
        const V total = merged(values);
        if constexpr (vector_rows == 1) {
            add_to(sums, Tag{}, total);
        } else {
            constexpr hn::Half<Tag> half;
            add_to(sums, half, hn::Add(hn::LowerHalf(half, total), UpperHalf(half, total)));
        }
    }

    HWY_INLINE void note_columns(int64_t first) const { used_chunks[first >> chunk_bits] = 1; }

    static HWY_INLINE void subtract_from_rows(double *sums, Raw values) {
        NBOR_LANE_UNROLL
        for (int k = 0; k < bundle_size; k++)
            if constexpr (vector_rows == 1) {
                sums[k] -= hn::GetLane(hn::SumOfLanes(Tag{}, values.of[k]));
            } else {
                constexpr hn::Half<Tag> half;
                sums[2 * k] -= hn::GetLane(hn::SumOfLanes(half, hn::LowerHalf(half, values.of[k])));
                sums[2 * k + 1] -= hn::GetLane(hn::SumOfLanes(half, UpperHalf(half, values.of[k])));
            }
    }

    static HWY_INLINE double sum_of(Raw values) {
        return hn::GetLane(hn::SumOfLanes(Tag{}, merged(values)));
    }

  private:
    template <class Word>
    struct Bits {
        Word values[32] = {};

        constexpr Bits() {
            for (int k = 0; k < 32; k++)
                values[k] = Word{1} << k;
        }
    };
    template <class Word>
    static constexpr Bits<Word> bits{};

    template <class T>
    static HWY_INLINE VectorOf<T> vector_of_columns(const T *values) {
        using Whole = hn::Rebind<T, Tag>;
        if constexpr (vector_rows == 1) {
            return hn::LoadU(Whole{}, values);
        } else {
            const auto half = hn::LoadU(hn::Half<Whole>{}, values);
            return Combine(Whole{}, half, half);
        }
    }

    template <class T>
    static HWY_INLINE VectorOf<T> vector_of_rows(const T *values) {
        constexpr hn::Rebind<T, Tag> whole;
        if constexpr (vector_rows == 1)
            return hn::Set(whole, values[0]);
        else
            return hn::IfThenElse(hn::FirstN(whole, span), hn::Set(whole, values[0]),
                                  hn::Set(whole, values[1]));
    }

    static HWY_INLINE V to_reals(VectorOf<Coordinate> offsets) {
        if constexpr (std::is_same_v<Real, float>)
            return hn::ConvertTo(Tag{}, hn::BitCast(IntegerTag{}, offsets));
        else
            return offsets;
    }

    static HWY_INLINE V merged(Raw values) {
        V total = values.of[0];
        NBOR_LANE_UNROLL
        for (int k = 1; k < bundle_size; k++)
            total = hn::Add(total, values.of[k]);
        return total;
    }

    template <bool has_two_vectors>
    static HWY_INLINE V shuffle(const Real *table, int32_t pitch, const Integer *row_types,
                                VectorOf<Integer> column_types) {
        const auto last = hn::Set(IntegerTag{}, M::lanes - 1);
        const auto indices = hn::IndicesFromVec(Tag{}, hn::And(column_types, last));
        V values[vector_rows];
        NBOR_LANE_UNROLL
        for (int row = 0; row < vector_rows; row++) {
            const Real *own = table + row_types[row] * pitch;
            values[row] = hn::TableLookupLanes(hn::LoadU(Tag{}, own), indices);
            if constexpr (has_two_vectors)
                values[row] = hn::IfThenElse(
                    hn::RebindMask(Tag{}, hn::Gt(column_types, last)),
                    hn::TableLookupLanes(hn::LoadU(Tag{}, own + M::lanes), indices), values[row]);
        }
        if constexpr (vector_rows == 1)
            return values[0];
        else
            return hn::IfThenElse(hn::FirstN(Tag{}, span), values[0], values[1]);
    }

    template <class D>
    static HWY_INLINE void add_to(double *sums, D tag, hn::Vec<D> values) {
        constexpr size_t count = hn::MaxLanes(D{});
        if constexpr (std::is_same_v<Real, double>) {
            hn::StoreU(hn::Add(hn::LoadU(tag, sums), values), tag, sums);
        } else if constexpr (count == 1 || 2 * count <= M::lanes) {
            constexpr hn::Rebind<double, D> wide;
            hn::StoreU(hn::Add(hn::LoadU(wide, sums), hn::PromoteTo(wide, values)), wide, sums);
        } else {
            constexpr hn::Half<D> half;
            add_to(sums, half, hn::LowerHalf(half, values));
            add_to(sums + count / 2, half, UpperHalf(half, values));
        }
    }
};

#undef NBOR_BUNDLE
