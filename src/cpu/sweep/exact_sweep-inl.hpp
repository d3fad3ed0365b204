// Tests a member against all candidates by the defining formula, in vectors of doubles. A lattice
// with a shell at the cutoff has so many pairs in doubt that this is faster than settling them.
// kernels.cpp includes this file once per instruction set.

class ExactSweep {
  public:
    HWY_INLINE ExactSweep(Gatherer &gatherer, const Gathered &group)
        : gatherer_(gatherer), view_(gatherer.view), all_(gatherer.candidates), group_(group) {}

    HWY_INLINE bool has_room() const { return group_.count <= ExactCandidates::capacity; }

    // Sets the member's masks, or with `narrows` only clears bits in them.
    template <bool narrows>
    HWY_NOINLINE void mask(int32_t member, MaskBits *masks) {
        if (!std::exchange(is_loaded_, true))
            load();
        const ExactCandidates &in = all_.exact;
        const Shift wraps = Shift{} - Shift{in.a[member], in.b[member], in.c[member]};
        if (!has_vectors_ || !is_zero(wraps - wraps_))
            set_vectors(wraps);
        if (narrows && !view_.rule.is_uniform())
            return mask_by_traits(member, masks);
        // Among positive numbers, the next double has the next bits.
        const Cutoff &rule = view_.rule;
        const Doubles limit = hn::Set(
            doubles, bits_as<double>(to_bits(squared(rule.cutoff + rule.skin)) + rule.inclusive));
        const auto is_within = [limit](int64_t, Doubles d2) HWY_ATTR { return hn::Lt(d2, limit); };
        if (is_shifted_)
            sweep<narrows, true>(member, masks, is_within);
        else
            sweep<narrows, false>(member, masks, is_within);
    }

  private:
    using DoubleTag = hn::CappedTag<double, larger(lanes / 2, 1)>;
    using Doubles = hn::Vec<DoubleTag>;
    static constexpr DoubleTag doubles{};
    static constexpr int width = hn::MaxLanes(doubles);

    template <bool narrows, bool is_shifted, class IsWithin>
    HWY_INLINE void sweep(int32_t member, MaskBits *masks, const IsWithin &is_within) const {
        const ExactCandidates in = all_.exact;
        const Doubles own[] = {hn::Set(doubles, in.at[0][member]),
                               hn::Set(doubles, in.at[1][member]),
                               hn::Set(doubles, in.at[2][member])};
        // A product with 1 is exact. It moves the subtractions to the multipliers, which some
        // processors would otherwise leave idle.
        const Doubles one = hn::Set(doubles, 1.0);
        const auto squared_along = [&](int axis, int64_t k) HWY_ATTR {
            Doubles d = hn::MulSub(hn::Load(doubles, in.at[axis] + k), one, own[axis]);
            if constexpr (is_shifted)
                d = hn::Add(d, hn::Load(doubles, in.vectors[axis] + k));
            return hn::Mul(d, d);
        };
        for (int64_t k = group_.first_swept(member), count = group_.count; k < count; k += lanes) {
            uint64_t mask = 0;
            for (int part = 0; part < lanes; part += width) {
                const Doubles d2 =
                    hn::Add(hn::Add(squared_along(0, k + part), squared_along(1, k + part)),
                            squared_along(2, k + part));
                uint64_t bits = 0;
                hn::StoreMaskBits(doubles, is_within(k + part, d2),
                                  reinterpret_cast<uint8_t *>(&bits));
                mask |= bits << part;
            }
            masks[vector_of(k)] =
                static_cast<MaskBits>(narrows ? masks[vector_of(k)] & mask : mask);
        }
    }

    // This is Cutoff::list_radius and is_within, for a vector of candidates.
    HWY_NOINLINE void mask_by_traits(int32_t member, MaskBits *masks) const {
        const Cutoff rule = view_.rule;
        const int32_t i = all_.entries[member] - view_.input.index_base;
        double *const traits = all_.exact.traits;
        if (rule.kind == CutoffKind::by_type) {
            const double *const row =
                rule.type_cutoffs + int64_t{view_.input.type(i)} * rule.type_count;
            for (int64_t k = group_.first_swept(member); k < group_.count; k++)
                traits[k] = row[all_.types[k]] > 0 ? row[all_.types[k]] : -INFINITY;
        }
        const Doubles own = hn::Set(doubles, traits[member]);
        const Doubles cutoff = hn::Set(doubles, rule.cutoff);
        const Doubles scale = hn::Set(doubles, rule.radius_scale);
        const Doubles skin = hn::Set(doubles, rule.skin);
        sweep<true, true>(member, masks, [&](int64_t k, Doubles d2) HWY_ATTR {
            const Doubles other = hn::Load(doubles, traits + k);
            const Doubles r =
                hn::Add(rule.kind == CutoffKind::by_type ? other
                        : rule.kind == CutoffKind::sum   ? hn::Add(hn::Add(own, other), cutoff)
                        : rule.kind == CutoffKind::max   ? hn::Mul(scale, hn::Max(own, other))
                                                         : hn::Mul(scale, own),
                        skin);
            const Doubles r2 = hn::Mul(r, r);
            return hn::And(rule.inclusive ? hn::Le(d2, r2) : hn::Lt(d2, r2),
                           hn::Ge(r, hn::Zero(doubles)));
        });
    }

    // Loads each candidate's position, its radius, and its shift from a row that has no wraps.
    HWY_NOINLINE void load() const {
        const ExactCandidates out = all_.exact;
        const int32_t count = group_.count;
        if (group_.two_sets)
            load(0, group_.members, view_.own(), gatherer_.index.rows().wraps);
        load(group_.first_source(), count, view_.sources, gatherer_.index.sources().wraps);
        for (int64_t k = count; k < round_up(count, lanes); k++) {
            out.at[0][k] = INFINITY;
            out.at[1][k] = out.at[2][k] = out.traits[k] = 0;
            out.a[k] = out.b[k] = out.c[k] = 0;
        }
        int32_t begin = 0;
        for (const auto [end, image] : std::span(all_.runs, group_.runs)) {
            if (!is_zero(image))
                add(group_.frame->tiling.shift_of(image), end - begin, out.a + begin, out.b + begin,
                    out.c + begin);
            begin = end;
        }
    }

    HWY_NOINLINE void load(int32_t begin, int32_t end, const PointSet &particles,
                           const Shift *wraps) const {
        const ExactCandidates out = all_.exact;
        const int32_t *const entries = all_.entries;
        const int32_t base = particles.index_base;
        const Vec3 *const positions = particles.positions;
        for (int64_t k = begin; k < end; k++) {
            const Vec3 position = positions[entries[k] - base];
            out.at[0][k] = position.x;
            out.at[1][k] = position.y;
            out.at[2][k] = position.z;
        }
        for (int64_t k = begin; view_.rule.uses_radii() && k < end; k++)
            out.traits[k] = particles.radii.real(entries[k] - base);
        for (int64_t k = begin; wraps && k < end; k++) {
            const Shift shift = Shift{} - wraps[entries[k] - base];
            out.a[k] = shift.a;
            out.b[k] = shift.b;
            out.c[k] = shift.c;
        }
        if (wraps)
            return;
        // Only the cells of one set of points may lack wraps.
        if (!gatherer_.is_in_brick)
            gatherer_.is_in_brick = is_in_brick(view_.cell_grid(), view_.surveys->source_box);
        if (*gatherer_.is_in_brick)
            for (int32_t *array : {out.a, out.b, out.c})
                std::fill(array + begin, array + end, 0);
        else
            unwrap(view_.cell_grid(), begin, end, out.at[0], out.at[1], out.at[2], out.a, out.b,
                   out.c);
    }

    // Rounding is monotonic, so no point of a box has wraps if none of its corners has.
    HWY_NOINLINE static bool is_in_brick(const Grid &grid, const Box &box) {
        double wraps = 0;
        for (int corner = 0; corner < 8; corner++)
            wraps += length_squared(grid.locate({corner & 1 ? box.high.x : box.low.x,
                                                 corner & 2 ? box.high.y : box.low.y,
                                                 corner & 4 ? box.high.z : box.low.z})
                                        .wraps);
        return wraps == 0;
    }

    // The compiler vectorises the next three loops.
    HWY_INLINE static void unwrap(const Grid &grid, int64_t begin, int64_t end,
                                  const double *HWY_RESTRICT x, const double *HWY_RESTRICT y,
                                  const double *HWY_RESTRICT z, int32_t *HWY_RESTRICT a,
                                  int32_t *HWY_RESTRICT b, int32_t *HWY_RESTRICT c) {
        for (int64_t k = begin; k < end; k++) {
            const Shift shift = Shift{} - grid.shift_of(grid.locate({x[k], y[k], z[k]}).wraps);
            a[k] = shift.a;
            b[k] = shift.b;
            c[k] = shift.c;
        }
    }

    HWY_INLINE static void add(Shift shift, int64_t count, int32_t *HWY_RESTRICT a,
                               int32_t *HWY_RESTRICT b, int32_t *HWY_RESTRICT c) {
        for (int64_t k = 0; k < count; k++) {
            a[k] = wrapping_sum(a[k], shift.a);
            b[k] = wrapping_sum(b[k], shift.b);
            c[k] = wrapping_sum(c[k], shift.c);
        }
    }

    HWY_INLINE static void combine_rows(const ExactCandidates &in, int64_t count, Shift wraps,
                                        const Mat3 cell, double *HWY_RESTRICT x,
                                        double *HWY_RESTRICT y, double *HWY_RESTRICT z) {
        for (int64_t k = 0; k < count; k++) {
            const Vec3 vector = combine(to_vector(Shift{in.a[k], in.b[k], in.c[k]} + wraps), cell);
            x[k] = vector.x;
            y[k] = vector.y;
            z[k] = vector.z;
        }
    }

    // Sets S times the cell for the rows that have these wraps, which most of a group share.
    HWY_NOINLINE void set_vectors(Shift wraps) {
        const ExactCandidates in = all_.exact;
        int32_t any = 0;
        for (int64_t k = 0, count = group_.count; k < count; k++)
            any |= wrapping_sum(in.a[k], wraps.a) | wrapping_sum(in.b[k], wraps.b) |
                   wrapping_sum(in.c[k], wraps.c);
        has_vectors_ = true;
        wraps_ = wraps;
        is_shifted_ = any != 0;
        if (is_shifted_ || !view_.rule.is_uniform())
            combine_rows(in, round_up(group_.count, lanes), wraps, group_.frame->cell,
                         in.vectors[0], in.vectors[1], in.vectors[2]);
    }

    Gatherer &gatherer_;
    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
    bool is_loaded_ = false;
    bool has_vectors_ = false;
    bool is_shifted_ = false;
    Shift wraps_{}; // The vectors are for rows with these wraps.
};
