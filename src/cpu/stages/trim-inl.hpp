// Filters the outer list's rows into the inner list, a block of entries at a time. kernels.cpp
// includes this file once per instruction set.

#if HWY_TARGET != HWY_SCALAR
// Puts the ticks of particles[4 * k] in block k of four lanes.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_ticks(Tag tag, const TickPoint *points, const uint32_t *particles) {
    if constexpr (hn::MaxLanes(Tag{}) == 4) {
        return hn::Load(tag, &points[*particles].a);
    } else {
        constexpr hn::Half<Tag> half;
        return hn::Combine(tag, load_ticks(half, points, particles + hn::MaxLanes(half)),
                           load_ticks(half, points, particles));
    }
}
#endif

// This is TrimScreen::length_squared for a vector of particles.
class TickScreen {
  public:
    HWY_INLINE TickScreen(const TrimTicks &ticks, int32_t i)
        : screen_(*ticks.screen), points_(ticks.points), own_(ticks.points + i) {}

    HWY_INLINE Floats lengths_squared(const uint32_t *particles) const {
#if HWY_TARGET == HWY_SCALAR
        return hn::Set(floats, screen_.length_squared(*own_, points_[*particles]));
#else
        constexpr hn::Repartition<int64_t, IntTag> pairs;
        const Ints own = hn::LoadDup128(ints, &own_->a);
        Ints from[4];
        for (int k = 0; k < 4; k++)
            from[k] = hn::Sub(load_ticks(ints, points_, particles + k), own);
        const auto ab_low = hn::BitCast(pairs, hn::InterleaveLower(ints, from[0], from[1]));
        const auto ab_high = hn::BitCast(pairs, hn::InterleaveLower(ints, from[2], from[3]));
        const auto c_low = hn::BitCast(pairs, hn::InterleaveUpper(ints, from[0], from[1]));
        const auto c_high = hn::BitCast(pairs, hn::InterleaveUpper(ints, from[2], from[3]));
        const Floats a =
            hn::ConvertTo(floats, hn::BitCast(ints, hn::InterleaveLower(pairs, ab_low, ab_high)));
        const Floats b =
            hn::ConvertTo(floats, hn::BitCast(ints, hn::InterleaveUpper(pairs, ab_low, ab_high)));
        const Floats c =
            hn::ConvertTo(floats, hn::BitCast(ints, hn::InterleaveLower(pairs, c_low, c_high)));
        const auto along = [&](int axis) HWY_ATTR {
            return hn::MulAdd(a, hn::Set(floats, screen_.rows[0][axis]),
                              hn::MulAdd(b, hn::Set(floats, screen_.rows[1][axis]),
                                         hn::Mul(c, hn::Set(floats, screen_.rows[2][axis]))));
        };
        const Floats x = along(0);
        const Floats y = along(1);
        const Floats z = along(2);
        return hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));
#endif
    }

  private:
    const TrimScreen &screen_;
    const TickPoint *points_, *own_;
};

class RowTrimmer {
  public:
    HWY_INLINE explicit RowTrimmer(const Trim &trim)
        : trim_(trim), outer_(trim_.outer), inner_(trim_.inner), screened_(trim.ticks.are_usable()),
          only_entries_(!inner_.stores_shifts() && !inner_.row_indices),
          geometry_(inner_, {trim.particles.positions, trim.particles.positions, trim.frames}) {}

    // Returns the slot after the row. Slots from there up to `limit` may be overwritten.
    HWY_INLINE int64_t trim_row(int32_t i, int64_t first, int64_t limit) {
        const int32_t unmoved = outer_.counts[i];
        const int32_t count = keep(i, 0, unmoved, first, limit);
        const int32_t total =
            count + (outer_.moved_bit ? keep_moved(i, first + count * inner_.stride, limit) : 0);
        trim_.record(i, first, count, total);
        if (trim_.pass != TrimPass::count)
            geometry_.add_row(i, first, total);
        return first + total;
    }

    HWY_INLINE void close() { geometry_.close(); }

  private:
    HWY_NOINLINE int32_t keep_moved(int32_t i, int64_t first, int64_t limit) {
        return keep(i, outer_.counts[i], outer_.total_counts[i], first, limit);
    }

    // Filters part of a row, in order, and returns how many entries are left.
    HWY_INLINE int32_t keep(int32_t i, int64_t begin, int32_t end, int64_t first, int64_t limit) {
        int32_t kept = 0;
        for (; begin < end; begin += geometry_block) {
            const auto count = static_cast<int32_t>(smaller<int64_t>(end - begin, geometry_block));
            const int64_t source = outer_.offsets[i] + begin * outer_.stride;
            const int64_t slot = first + kept * inner_.stride;
            const bool counts = trim_.pass == TrimPass::count;
            const bool in_place =
                only_entries_ && !counts && inner_.stride == 1 && slot + count + lanes <= limit;
            reader_.read_entries(outer_, source, count);
            const int32_t *values = in_place ? reader_.entries : numbers_.values;
            int32_t *out = in_place ? inner_.neighbors + slot : chosen_;
            int32_t found = screened_ ? screen(i, count, values, out) : -1;
            if (HWY_UNLIKELY(found < 0))
                found = decide(i, source, count, values, out);
            if (!in_place && !counts)
                store_chosen(i, source, found, slot);
            kept += found;
        }
        return kept;
    }

    // Packs the values of the entries that stay. Returns their number, or -1 if one is in doubt.
    HWY_INLINE int32_t screen(int32_t i, int32_t count, const int32_t *values, int32_t *out) const {
        HWY_ALIGN int32_t particles[geometry_block];
        const int32_t *entries = reader_.entries;
        const Ints mask = hn::Set(ints, static_cast<int32_t>(outer_.index_mask));
        const Ints base = hn::Set(ints, outer_.index_base);
        for (int32_t k = 0; k < count; k += lanes) {
            hwy::Prefetch(entries + k + 512);
            hn::Store(
                hn::IfThenElseZero(first_lanes(count - k),
                                   hn::Sub(hn::And(hn::LoadU(ints, entries + k), mask), base)),
                ints, particles + k);
        }
        const TickScreen ticks(trim_.ticks, i);
        const Floats outside = hn::Set(floats, trim_.ticks.screen->outside);
        const Floats inside = hn::Set(floats, trim_.ticks.screen->inside);
        Ints farthest = hn::Zero(ints); // Floats that are not negative are ordered as their bits.
        int64_t found = 0;
        for (int32_t k = 0; k < count; k += lanes) {
            const Floats d2 =
                ticks.lengths_squared(reinterpret_cast<const uint32_t *>(particles) + k);
            const Mask near = hn::And(is_less(d2, outside), first_lanes(count - k));
            farthest = hn::Max(farthest, hn::IfThenElseZero(near, hn::BitCast(ints, d2)));
            const Packing packing(near);
            store_packed(packing, hn::LoadU(ints, values + k), out + found);
            found += packing.count;
        }
        return hn::AllTrue(ints, hn::Lt(farthest, hn::BitCast(ints, inside)))
                   ? static_cast<int32_t>(found)
                   : -1;
    }

    HWY_INLINE void read_present_shifts(int32_t i, int64_t source, int32_t count) {
        reader_.read_shifts(outer_, source, count);
        if (!trim_.has_deferred_wraps())
            return;
        const uint8_t *has_new_wraps = trim_.wraps.has_new_wraps;
        int touched = has_new_wraps[i];
        for (int32_t k = 0; k < count; k++)
            touched |= has_new_wraps[outer_.particle_of(reader_.entries[k])];
        if (touched)
            reader_.set_shifts(count, [&](int32_t k) {
                return trim_.present_shift(i, outer_.particle_of(reader_.entries[k]),
                                           source + k * outer_.stride);
            });
    }

    // Does the same as screen() by the defining formula.
    HWY_NOINLINE int32_t decide(int32_t i, int64_t source, int32_t count, const int32_t *values,
                                int32_t *out) {
        const PointSet particles = trim_.particles;
        const Cutoff rule = trim_.cutoff;
        Vec3 vectors[geometry_block + 1];
        double radii[geometry_block];
        HWY_ALIGN int32_t stays[geometry_block + max_lanes];
        read_present_shifts(i, source, count);
        set_displacements(reader_.entries, reader_.shifts, count, outer_, particles.positions + i,
                          particles.positions, trim_.frames.of(i).cell, vectors);
        if (rule.is_uniform())
            std::fill_n(radii, count, rule.list_radius(particles, i, particles, i));
        else
            for (int32_t k = 0; k < count; k++)
                radii[k] = rule.list_radius(particles, i, particles,
                                            outer_.particle_of(reader_.entries[k]));
        for (int32_t k = 0; k < count; k++)
            stays[k] =
                rule.is_within({vectors[k].x, vectors[k].y, vectors[k].z}, radii[k]) ? -1 : 0;
        hn::StoreU(hn::Zero(ints), ints, stays + count);
        int64_t found = 0;
        for (int32_t k = 0; k < count; k += lanes) {
            const Packing packing(hn::MaskFromVec(hn::Load(ints, stays + k)));
            store_packed(packing, hn::LoadU(ints, values + k), out + found);
            found += packing.count;
        }
        return static_cast<int32_t>(found);
    }

    HWY_NOINLINE void store_chosen(int32_t i, int64_t source, int32_t count, int64_t slot) const {
        const ListView to = inner_;
        const int64_t stride = to.stride;
        const int32_t *entries = reader_.entries;
        for (int32_t k = 0; k < count; k++)
            to.neighbors[slot + k * stride] = entries[chosen_[k]];
        for (int32_t k = 0; to.row_indices && k < count; k++)
            to.row_indices[slot + k * stride] = i + to.index_base;
        // An inner list that stores shifts stores them in the same forms as the outer one.
        if (const Shift *shifts = outer_.shifts; to.shifts && !trim_.has_deferred_wraps())
            for (int32_t k = 0; k < count; k++)
                to.shifts[slot + k * stride] = shifts[source + chosen_[k] * stride];
        else if (to.shifts)
            for (int32_t k = 0; k < count; k++)
                to.shifts[slot + k * stride] = trim_.present_shift(
                    i, to.particle_of(entries[chosen_[k]]), source + chosen_[k] * stride);
        for (int32_t k = 0; to.images && k < count; k++)
            to.images[slot + k * stride] = outer_.images[source + chosen_[k] * stride];
    }

    struct Numbers {
        int32_t values[geometry_block] = {};

        constexpr Numbers() {
            for (int32_t k = 0; k < geometry_block; k++)
                values[k] = k;
        }
    };
    static const Numbers numbers_;

    const Trim trim_;
    const ListView &outer_, &inner_;
    const bool screened_;
    const bool only_entries_;
    EntryReader reader_;
    GeometryWriter geometry_;
    int32_t chosen_[geometry_block + max_lanes]; // These entries of the block stay.
};

constexpr RowTrimmer::Numbers RowTrimmer::numbers_;

void trim_rows(const RowJob<Trim> &job, int64_t begin, int64_t end) {
    const Trim &trim = job.stage;
    const bool packs = trim.pass == TrimPass::packed;
    const auto row_at = [&](int64_t place) { return job.row_order[place] - trim.outer.index_base; };
    // Later rows of this interval are yet to be written, but those after it may be another
    // thread's.
    const int64_t limit =
        end < trim.outer.rows ? trim.first_slot(row_at(end)) : trim.inner.capacity;
    RowTrimmer trimmer(trim);
    for (int64_t place = begin, next = 0; place < end; place++) {
        const int32_t ahead = row_at(smaller(place + 8, end - 1));
        hwy::Prefetch(trim.outer.offsets + ahead);
        hwy::Prefetch(trim.outer.counts + ahead);
        const int32_t i = row_at(place);
        next = trimmer.trim_row(i, packs ? next : trim.first_slot(i), limit);
    }
    trimmer.close();
}
