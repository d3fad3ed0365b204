// The lanes of a pair loop on the CPU, as Highway's vectors. pair_loop.hpp includes this file once
// for each instruction set.

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
struct Math {
    using Tag = hn::CappedTag<Real, 16>;
    using Raw = hn::Vec<Tag>;
    using Mask = hn::Mask<Tag>;

    static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag{}));

    static HWY_INLINE Raw set(Real value) { return hn::Set(Tag{}, value); }
    static HWY_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
    static HWY_INLINE Mask either(Mask a, Mask b) { return hn::Or(a, b); }
    static HWY_INLINE bool any(Mask is) { return !hn::AllFalse(Tag{}, is); }
    static HWY_INLINE Raw select(Mask is, Raw yes, Raw no) { return hn::IfThenElse(is, yes, no); }
    static HWY_INLINE Raw only_if(Mask is, Raw yes) { return hn::IfThenElseZero(is, yes); }
    static HWY_INLINE Raw negated(Raw a) { return hn::Neg(a); }
    static HWY_INLINE Raw min(Raw a, Raw b) { return hn::Min(a, b); }
    static HWY_INLINE Raw max(Raw a, Raw b) { return hn::Max(a, b); }
    static HWY_INLINE Raw abs(Raw a) { return hn::Abs(a); }
    static HWY_INLINE Raw fma(Raw a, Raw b, Raw c) { return hn::MulAdd(a, b, c); }
    static HWY_INLINE Raw sqrt(Raw a) { return hn::Sqrt(a); }
    static HWY_INLINE Raw divided(Raw a, Raw b) { return hn::Div(a, b); }

    // Outside their domains, Highway's Exp and Log would give finite nonsense.
    static HWY_INLINE Raw exp(Raw a) {
        const Raw overflowing = set(std::is_same_v<Real, float> ? 89 : 710);
        return hn::Exp(Tag{}, hn::Min(a, overflowing));
    }
    static HWY_INLINE Raw log(Raw a) {
        const Raw outside = select(a == set(0), set(-INFINITY), select(a < set(0), set(NAN), a));
        return select(both(a > set(0), a < set(INFINITY)), hn::Log(Tag{}, a), outside);
    }

    // Highway has no erfc, so this one is not vectorized.
    static HWY_INLINE Raw erfc(Raw a) {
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
    using Raw = typename M::Raw;
    using Integer = hwy::MakeSigned<Real>;
    using IntegerTag = hn::Rebind<Integer, Tag>;
    using Coordinate = typename detail::Packed<Real, 0, 0>::Coordinate;
    template <class T>
    using VectorOf = hn::Vec<hn::Rebind<T, Tag>>;
    using Coordinates = VectorOf<Coordinate>;

    static constexpr int columns = tile_columns;
    static constexpr int span = M::lanes < columns ? M::lanes : columns;
    static constexpr int stack = M::lanes / span;
    static constexpr int batch = 16 * span / columns;
    static_assert(stack <= 2, "these vectors need tiles of more columns");

    uint8_t *used_chunks;

    template <class T>
    static HWY_INLINE VectorOf<T> of_columns(const T *values) {
        using Whole = hn::Rebind<T, Tag>;
        if constexpr (stack == 1) {
            return hn::LoadU(Whole{}, values);
        } else {
            const auto half = hn::LoadU(hn::Half<Whole>{}, values);
            return Combine(Whole{}, half, half);
        }
    }

    template <class T>
    static HWY_INLINE VectorOf<T> of_rows(const T *values) {
        constexpr hn::Rebind<T, Tag> whole;
        if constexpr (stack == 1)
            return hn::Set(whole, values[0]);
        else
            return hn::IfThenElse(hn::FirstN(whole, span), hn::Set(whole, values[0]),
                                  hn::Set(whole, values[1]));
    }

    static HWY_INLINE Coordinates moved_back(Coordinates at, Coordinate length) {
        return hn::Sub(at, hn::Set(hn::Rebind<Coordinate, Tag>{}, length));
    }

    static HWY_INLINE Raw between(Coordinates from, Coordinates to) {
        if constexpr (std::is_same_v<Real, float>)
            return hn::ConvertTo(Tag{}, hn::BitCast(IntegerTag{}, hn::Sub(to, from)));
        else
            return hn::Sub(to, from);
    }

    // The lanes take the mask's bits from this one on.
    static HWY_INLINE typename M::Mask bits_of(uint32_t mask, int first) {
        constexpr hn::RebindToUnsigned<Tag> words;
        const auto *own = bits<hwy::MakeUnsigned<Real>>.values + first;
        return hn::RebindMask(Tag{}, hn::TestBit(hn::Set(words, mask), hn::LoadU(words, own)));
    }

    // A gather is slow, so the row of a small table is shuffled in registers.
    static HWY_INLINE Raw look_up(const Real *table, int32_t types, int32_t pitch,
                                  const Integer *row_types, const Integer *column_types) {
        const VectorOf<Integer> others = of_columns(column_types);
        if (types > 2 * M::lanes || M::lanes < 4) {
            const Integer starts[] = {row_types[0] * pitch, row_types[stack - 1] * pitch};
            return hn::GatherIndex(Tag{}, table, hn::Add(of_rows(starts), others));
        }
        const Raw first = shuffle(table + row_types[0] * pitch, types, others);
        if constexpr (stack == 1)
            return first;
        else
            return hn::IfThenElse(hn::FirstN(Tag{}, span), first,
                                  shuffle(table + row_types[1] * pitch, types, others));
    }

    static HWY_INLINE void add_to_columns(double *sums, Raw values) {
        if constexpr (stack == 1) {
            add_to(sums, Tag{}, values);
        } else {
            constexpr hn::Half<Tag> half;
            add_to(sums, half, hn::Add(hn::LowerHalf(half, values), UpperHalf(half, values)));
        }
    }

    HWY_INLINE void note_columns(int64_t first) const { used_chunks[first >> chunk_bits] = 1; }

    static HWY_INLINE void subtract_from_rows(double *sums, Raw values) {
        if constexpr (stack == 1) {
            sums[0] -= sum_of(values);
        } else {
            constexpr hn::Half<Tag> half;
            sums[0] -= hn::GetLane(hn::SumOfLanes(half, hn::LowerHalf(half, values)));
            sums[1] -= hn::GetLane(hn::SumOfLanes(half, UpperHalf(half, values)));
        }
    }

    static HWY_INLINE double sum_of(Raw values) {
        return hn::GetLane(hn::SumOfLanes(Tag{}, values));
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

    static HWY_INLINE Raw shuffle(const Real *row, int32_t types, VectorOf<Integer> others) {
        const auto last = hn::Set(IntegerTag{}, M::lanes - 1);
        const auto indices = hn::IndicesFromVec(Tag{}, hn::And(others, last));
        const Raw low = hn::TableLookupLanes(hn::LoadU(Tag{}, row), indices);
        if (types <= M::lanes)
            return low;
        return hn::IfThenElse(hn::RebindMask(Tag{}, hn::Gt(others, last)),
                              hn::TableLookupLanes(hn::LoadU(Tag{}, row + M::lanes), indices), low);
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
