// Filters the outer list's rows into the inner list. kernels.cpp includes this file once per
// instruction set.
//
// A loop for each row would be mispredicted at its end, with all its long chains of arithmetic in
// flight. So rows are cut into pieces of one vector, and each loop runs over the pieces of many.

// Holds the four words of a TickPoint, for each lane.
struct TickVectors {
    Ints a, b, c, size;
};

#if HWY_TARGET == HWY_SCALAR
template <class Address>
HWY_INLINE TickVectors load_transposed(const Address &address_of) {
    const int32_t *words = address_of(0);
    return {hn::LoadU(ints, words), hn::LoadU(ints, words + 1), hn::LoadU(ints, words + 2),
            hn::LoadU(ints, words + 3)};
}
#else
// Puts the four words of lane `first` + 4 k in block k.
template <class Tag, class Address>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const Address &address_of, int64_t first) {
    if constexpr (hn::MaxLanes(Tag{}) == 4) {
        return hn::LoadU(tag, address_of(first));
    } else {
        constexpr hn::Half<Tag> half;
        return hn::Combine(tag, load_blocks(half, address_of, first + hn::MaxLanes(half)),
                           load_blocks(half, address_of, first));
    }
}

// Loads four words from address_of(lane), which is much faster than four gathers.
template <class Address>
HWY_INLINE TickVectors load_transposed(const Address &address_of) {
    constexpr hn::Repartition<int64_t, IntTag> pairs;
    const Ints p = load_blocks(ints, address_of, 0);
    const Ints q = load_blocks(ints, address_of, 1);
    const Ints r = load_blocks(ints, address_of, 2);
    const Ints s = load_blocks(ints, address_of, 3);
    const auto front_pq = hn::BitCast(pairs, hn::InterleaveLower(ints, p, q));
    const auto front_rs = hn::BitCast(pairs, hn::InterleaveLower(ints, r, s));
    const auto back_pq = hn::BitCast(pairs, hn::InterleaveUpper(ints, p, q));
    const auto back_rs = hn::BitCast(pairs, hn::InterleaveUpper(ints, r, s));
    return {hn::BitCast(ints, hn::InterleaveLower(pairs, front_pq, front_rs)),
            hn::BitCast(ints, hn::InterleaveUpper(pairs, front_pq, front_rs)),
            hn::BitCast(ints, hn::InterleaveLower(pairs, back_pq, back_rs)),
            hn::BitCast(ints, hn::InterleaveUpper(pairs, back_pq, back_rs))};
}
#endif

class RowTrimmer {
  public:
    // The rows to come lie before the slot `limit`. Whole vectors are stored past each row's end,
    // but not past that.
    HWY_INLINE RowTrimmer(const Trim &trim, int64_t limit) : trim_(trim), limit_(limit) {}

    // Returns whether all earlier rows are complete.
    HWY_INLINE bool add_row(int32_t i) {
        const int32_t system = trim_.particles.system_of(i);
        const bool flushes = count_ >= most_pieces - 16 || system != system_;
        if (flushes)
            flush();
        system_ = system;
        // An empty row has a piece too, which records it.
        const int64_t length = larger(trim_.outer.total_counts[i], 1);
        for (int64_t start = 0; start < length; start += 8 * lanes) {
            if (HWY_UNLIKELY(count_ > most_pieces - 8))
                flush();
            for (int32_t k = 0; k < 8; k++) {
                rows_[count_ + k] = i;
                starts_[count_ + k] = static_cast<uint32_t>(start) + k * lanes;
            }
            count_ += smaller<int64_t>(divide_up(length - start, lanes), 8);
        }
        return flushes;
    }

    HWY_NOINLINE void flush() {
        if (count_ == 0)
            return;
        read_entries();
        const TrimScreen &screen = trim_.ticks.screens[system_];
        if (trim_.cutoff.is_uniform() && !screen.needs_shifts())
            screen_pieces<true>(screen);
        else
            screen_pieces<false>(screen);
        const ListView &inner = trim_.inner;
        if (inner.stride == 1 && !inner.shifts && !inner.images && !inner.row_indices &&
            !inner.moved_bit)
            write_pieces<true>();
        else
            write_pieces<false>();
        count_ = 0;
    }

  private:
    static constexpr float unused = 1e30F; // This is the excess of a lane past its row's end.
    static constexpr int32_t most_pieces = smaller(1024 / lanes, 128);

    HWY_INLINE void read_entries() {
        const ListView list = trim_.outer;
        const Ints mask = hn::Set(ints, static_cast<int32_t>(list.index_mask));
        const Ints base = hn::Set(ints, list.index_base);
        for (int64_t piece = 0, count = count_; piece < count; piece++) {
            const int32_t i = rows_[piece];
            const int64_t left = int64_t{list.total_counts[i]} - starts_[piece];
            const int64_t slot = list.offsets[i] + starts_[piece] * list.stride;
            const int32_t *from = list.neighbors + slot;
            hwy::Prefetch(from + 1024);
            if (list.stride != 1) {
                for (int64_t k = 0; k < lanes; k++)
                    entries_[piece][k] = from[(k < left ? k : 0) * list.stride];
                from = entries_[piece];
            }
            const Mask used = lanes_below(left);
            const Ints entries = hn::LoadU(ints, from);
            const Ints particles = hn::IfThenElseZero(used, hn::Sub(hn::And(entries, mask), base));
            hn::Store(entries, ints, entries_[piece]);
            hn::Store(hn::ShiftLeft<1>(particles), ints, half_points_[piece]);
            hn::Store(
                hn::IfThenElseZero(hn::RebindMask(floats, hn::Not(used)), hn::Set(floats, unused)),
                floats, excesses_[piece]);
            sources_[piece] = slot;
        }
    }

    // This is TrimScreen::excess for vectors. A plain list has one cutoff, and needs no shifts.
    template <bool plain>
    HWY_INLINE void screen_pieces(const TrimScreen screen) {
        const TickPoint *points = trim_.ticks.points;
        const auto all = [](float value) HWY_ATTR { return hn::Set(floats, value); };
        Ints nearest = hn::BitCast(ints, all(unused)); // Positive floats are ordered as their bits.
        const Floats only_r = all(bits_as<float>(points[rows_[0]].size));
        for (int64_t piece = 0, count = count_; piece < count; piece++) {
            const TickPoint &own = points[rows_[piece]];
            TickVectors other = load_transposed([&](int64_t lane) {
                return &points->ticks.a +
                       2 * int64_t{static_cast<uint32_t>(half_points_[piece][lane])};
            });
            if (!plain && screen.needs_shifts())
                add_shifts(piece, screen.steps, other);
            const Floats a = hn::ConvertTo(floats, hn::Sub(other.a, hn::Set(ints, own.ticks.a)));
            const Floats b = hn::ConvertTo(floats, hn::Sub(other.b, hn::Set(ints, own.ticks.b)));
            const Floats c = hn::ConvertTo(floats, hn::Sub(other.c, hn::Set(ints, own.ticks.c)));
            const Floats x = hn::MulAdd(a, all(screen.xa),
                                        hn::MulAdd(b, all(screen.xb), hn::Mul(c, all(screen.xc))));
            const Floats y = hn::MulAdd(b, all(screen.yb), hn::Mul(c, all(screen.yc)));
            const Floats z = hn::Mul(c, all(screen.zc));
            const Floats r = plain ? only_r : radii(screen, own.size, other.size);
            const Floats offset = hn::NegMulAdd(r, r, hn::Load(floats, excesses_[piece]));
            const Floats excess = hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, offset)));
            hn::Store(excess, floats, excesses_[piece]);
            nearest = hn::Min(nearest, hn::BitCast(ints, hn::Abs(excess)));
        }
        if (!hn::AllFalse(ints, is_less(hn::BitCast(floats, nearest), all(screen.band))))
            settle(smaller(screen.band, unused / 2));
    }

    HWY_INLINE Floats radii(const TrimScreen &screen, int32_t own, Ints others) const {
        const Cutoff &rule = trim_.cutoff;
        if (rule.uses_types()) {
            HWY_ALIGN int32_t types[lanes];
            HWY_ALIGN float found[lanes];
            hn::Store(others, ints, types);
            for (int32_t k = 0; k < lanes; k++)
                found[k] = screen.radius_by_type(rule, own, types[k]);
            return hn::Load(floats, found);
        }
        const Floats p = hn::Set(floats, bits_as<float>(own));
        const Floats q = hn::BitCast(floats, others);
        if (rule.adds_radii())
            return hn::Max(hn::Add(p, q), hn::Zero(floats));
        return rule.takes_larger_radius() ? hn::Max(p, q) : p;
    }

    HWY_INLINE void add_shifts(int64_t piece, Shift steps, TickVectors &ticks) const {
        const ListView &list = trim_.outer;
        Shift copies[lanes + 1];
        const Shift *shifts = copies;
        if (list.shifts && list.stride == 1) {
            shifts = list.shifts + sources_[piece];
        } else {
            for (int64_t k = 0; k < lanes; k++)
                copies[k] = excesses_[piece][k] == 0 ? list.shift(sources_[piece] + k * list.stride)
                                                     : Shift{};
            copies[lanes] = {};
        }
        const TickVectors digits = load_transposed([&](int64_t lane) { return &shifts[lane].a; });
        constexpr hn::RebindToUnsigned<IntTag> words;
        const auto add = [&](Ints &sum, Ints digit, int32_t step) HWY_ATTR {
            sum = hn::Add(sum,
                          hn::BitCast(ints, hn::Mul(hn::BitCast(words, digit),
                                                    hn::Set(words, static_cast<uint32_t>(step)))));
        };
        add(ticks.a, digits.a, steps.a);
        add(ticks.b, digits.b, steps.b);
        add(ticks.c, digits.c, steps.c);
    }

    HWY_NOINLINE void settle(float band) {
        for (int64_t piece = 0; piece < count_; piece++) {
            const Floats excess = hn::Load(floats, excesses_[piece]);
            for (uint32_t doubts = bits_of(is_less(hn::Abs(excess), hn::Set(floats, band)));
                 doubts != 0; doubts &= doubts - 1) {
                const int lane = std::countr_zero(doubts);
                const int64_t slot = sources_[piece] + lane * trim_.outer.stride;
                excesses_[piece][lane] = trim_.stays(rows_[piece], slot) ? -1 : 1;
            }
        }
    }

    // A plain list has contiguous rows, and nothing but their entries.
    template <bool plain>
    HWY_INLINE void write_pieces() {
        const ListView to = trim_.inner;
        const TrimPass pass = trim_.pass;
        const int64_t *firsts = pass == TrimPass::at_offsets ? to.offsets : trim_.outer.offsets;
        const bool sets_offsets = pass == TrimPass::shared_offsets || pass == TrimPass::packed;
        const int64_t last_whole =
            plain || (to.stride == 1 && !to.images) ? limit_ - lanes - 1 : -1;
        const bool is_bare_column = to.stride != 1 && !to.stores_shifts() && !to.row_indices;
        int64_t first = first_;
        int64_t total = total_;
        for (int64_t piece = 0, count = count_; piece < count; piece++) {
            const int32_t i = rows_[piece];
            // A branch here would be mispredicted once in each row.
            const int64_t goes_on = -int64_t{starts_[piece] != 0};
            first = pass == TrimPass::packed ? first + (total & ~goes_on) : firsts[i];
            total &= goes_on;
            const Mask kept = is_less(hn::Load(floats, excesses_[piece]), hn::Zero(floats));
            const Packing packing(kept);
            const int64_t slot = first + total * (plain ? 1 : to.stride);
            if (pass != TrimPass::count && slot <= last_whole) {
                __builtin_prefetch(to.neighbors + slot + 512, 1);
                store_packed(packing, hn::Load(ints, entries_[piece]), to.neighbors + slot);
                if constexpr (!plain)
                    store_outputs(piece, packing, slot);
            } else if (!plain && is_bare_column && total + lanes <= to.row_width) {
                store_in_column(piece, packing, to.neighbors + slot, to.stride);
            } else if (pass != TrimPass::count) {
                store_singly(piece, bits_of(kept), slot);
            }
            total += packing.count;
            to.total_counts[i] = static_cast<int32_t>(total);
            if (sets_offsets)
                to.offsets[i] = first;
            if (!plain && to.moved_bit)
                to.counts[i] = static_cast<int32_t>(
                    (goes_on ? to.counts[i] : 0) +
                    Packing(
                        hn::And(kept, lanes_below(int64_t{trim_.outer.counts[i]} - starts_[piece])))
                        .count);
        }
        first_ = first;
        total_ = total;
    }

    HWY_INLINE void store_in_column(int64_t piece, const Packing &packing, int32_t *out,
                                    int64_t stride) const {
        HWY_ALIGN int32_t packed[lanes];
        store_packed(packing, hn::Load(ints, entries_[piece]), packed);
        for (int64_t k = 0; k < lanes; k++)
            out[k * stride] = packed[k];
    }

    HWY_INLINE void store_outputs(int64_t piece, const Packing &packing, int64_t slot) const {
        const ListView &to = trim_.inner;
        if (to.row_indices)
            hn::StoreU(hn::Set(ints, rows_[piece] + to.index_base), ints, to.row_indices + slot);
        if (!to.shifts)
            return;
        for (int64_t word = 0; word < 3 * lanes; word += 16) {
            hwy::Prefetch(&trim_.outer.shifts[sources_[piece]].a + word + 512);
            __builtin_prefetch(&to.shifts[slot].a + word + 512, 1);
        }
        HWY_ALIGN int32_t words[lanes];
        store_packed(packing, hn::Mul(hn::Iota(ints, 0), hn::Set(ints, 3)), words);
        const int32_t *from = &trim_.outer.shifts[sources_[piece]].a;
        int32_t *out = &to.shifts[slot].a;
        for (int64_t k = 0; k < lanes; k++)
            std::memcpy(out + 3 * k, from + words[k], 4 * sizeof(int32_t));
    }

    HWY_NOINLINE void store_singly(int64_t piece, uint32_t kept, int64_t slot) const {
        const ListView &to = trim_.inner;
        const int32_t i = rows_[piece];
        const int64_t stride = to.stride;
        int32_t *out = to.neighbors + slot;
        for (uint32_t left = kept; left != 0; left &= left - 1, out += stride)
            *out = entries_[piece][std::countr_zero(left)];
        if (!to.stores_shifts() && !to.row_indices)
            return;
        for (; kept != 0; kept &= kept - 1, slot += stride) {
            trim_.copy_shift(i, sources_[piece] + std::countr_zero(kept) * stride, slot);
            if (to.row_indices)
                to.row_indices[slot] = i + to.index_base;
        }
    }

    const Trim trim_;
    const int64_t limit_;
    int32_t system_ = 0;
    int64_t first_ = 0, total_ = 0; // These belong to the row of the last piece that was written.

    // A piece has the entries of its row from its start on, the first of them in its source slot.
    int64_t count_ = 0;
    int32_t rows_[most_pieces];
    uint32_t starts_[most_pieces];
    int64_t sources_[most_pieces];
    alignas(64) int32_t entries_[most_pieces][lanes];
    alignas(64) int32_t half_points_[most_pieces][lanes]; // An address can scale these by 8 bytes.
    alignas(64) float excesses_[most_pieces][lanes];      // An entry stays if this is negative.
};

void trim_rows(const RowJob<Trim> &job, int64_t begin, int64_t end) {
    const Trim &trim = job.stage;
    const ListView &inner = trim.inner;
    const auto row_at = [&](int64_t place) { return job.row_order[place] - inner.index_base; };
    RowTrimmer trimmer(trim, end < inner.rows ? trim.first_slot(row_at(end)) : inner.capacity);
    GeometryWriter geometry(inner,
                            {trim.particles.positions, trim.particles.positions, trim.frames});
    int64_t measured =
        trim.pass != TrimPass::count && (inner.vectors || inner.distances) ? begin : end;
    const auto measure_until = [&](int64_t place) HWY_ATTR {
        for (; measured < place; measured++) {
            const int32_t i = row_at(measured);
            geometry.add_row(i, inner.offsets[i], inner.total_counts[i]);
        }
    };
    for (int64_t place = begin; place < end; place++)
        if (trimmer.add_row(row_at(place)))
            measure_until(place);
    trimmer.flush();
    measure_until(end);
    geometry.close();
}
