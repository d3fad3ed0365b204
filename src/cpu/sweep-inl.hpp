// Turns a group's candidates into its members' rows. Included once per instruction set, by
// kernels.cpp.

struct Point {
    Floats x, y, z;

    // d2 plus `offset`, for one vector of candidates.
    HWY_INLINE Floats distances(const Candidates &all, int64_t k, Floats offset) const {
        const Floats dx = hn::Sub(x, hn::Load(floats, all.x + k));
        const Floats dy = hn::Sub(y, hn::Load(floats, all.y + k));
        const Floats dz = hn::Sub(z, hn::Load(floats, all.z + k));
        return hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::MulAdd(dz, dz, offset)));
    }
};

HWY_INLINE Point point_at(const Candidates &all, int32_t k) {
    return {hn::Set(floats, all.x[k]), hn::Set(floats, all.y[k]), hn::Set(floats, all.z[k])};
}

// Where the distance alone decides: no branches, tails or minimum image. What comes out is the
// candidates' entries, their numbers, or only a count.
enum class Yield { entries, numbers, count };

template <Yield yield>
struct PlainSweep {
    const Candidates all;
    const Point point;
    const Floats offset; // -(r2 + band), so that a near pair gives a negative number
    int32_t *const out;
    int64_t count = 0;
    // As integers, negative floats order from zero outward: this tracks the farthest near pair.
    Ints farthest = hn::Zero(ints);

    HWY_INLINE void take(int64_t k, Ints excess) {
        farthest = hn::Min(farthest, excess);
        const Packing near(hn::MaskFromVec(HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
                                               ? excess // these two read only the sign
                                               : hn::BroadcastSignBit(excess)));
        if constexpr (yield == Yield::entries)
            store_packed(near, hn::Load(ints, all.entries + k), out + count);
        else if constexpr (yield == Yield::numbers)
            store_packed(near, hn::Add(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(k))),
                         out + count);
        count += near.count;
    }

    HWY_INLINE Ints excess(int64_t k) const {
        return hn::BitCast(ints, point.distances(all, k, offset));
    }

    // False if a pair fell in the rounding band.
    HWY_INLINE bool run(int32_t member, int32_t candidates, bool half, float band) {
        const int32_t own = member - member % lanes;
        for (int64_t k = half ? own : 0; k < own; k += lanes)
            take(k, excess(k));
        const Ints lane = hn::Iota(ints, 0);
        const Ints self = hn::Set(ints, member - own);
        take(own, hn::IfThenElseZero(half ? hn::Gt(lane, self) : hn::Ne(lane, self), excess(own)));
        for (int64_t k = own + lanes; k < candidates; k += lanes)
            take(k, excess(k));
        const Ints edge = hn::BitCast(ints, hn::Set(floats, -2 * band));
        return hn::AllFalse(ints, hn::Lt(farthest, edge));
    }
};

class GroupSweep {
  public:
    HWY_INLINE GroupSweep(Worker &worker, const Grid &grid, int32_t candidates, int32_t runs,
                          float band)
        : worker_(worker), scene_(worker.job.scene), all_(worker.candidates), grid_(grid),
          candidates_(candidates), runs_(runs), band_(band),
          r2_(static_cast<float>(squared(grid.radius))), half_(scene_.rule.pairs == NBOR_HALF) {}

    HWY_INLINE void write_rows(int32_t members) {
        const SearchJob &job = worker_.job;
        if (job.placement == Placement::nowhere)
            write_rows<Yield::count>(members);
        else if (all_.shifts)
            write_rows<Yield::numbers>(members);
        else
            write_rows<Yield::entries>(members);
    }

  private:
    template <Yield yield>
    HWY_INLINE void write_rows(int32_t members) {
        RowWriter &writer = worker_.writer;
        const bool plain = Screen::is_plain(scene_.rule, scene_.input);
        const Floats offset = hn::Set(floats, -(r2_ + band_));
        for (int32_t member = 0; member < members; member++) {
            int32_t *const in_place =
                yield == Yield::entries ? writer.next_row(candidates_ + lanes) : nullptr;
            int32_t *const row = in_place ? in_place : all_.row;
            PlainSweep<yield> sweep{all_, point_at(all_, member), offset, row};
            const int32_t count = plain && sweep.run(member, candidates_, half_, band_)
                                      ? static_cast<int32_t>(sweep.count)
                                      : screened_row(member, row);
            const int32_t i = particle(member);
            const int64_t first = writer.place(i, count);
            if (yield != Yield::count && !in_place && first != RowWriter::no_slot)
                copy_row(i, count, first);
        }
        writer.count_candidates(int64_t{members} * candidates_);
    }

    HWY_INLINE int32_t particle(int32_t candidate) const {
        return all_.entries[candidate] - worker_.job.list.index_base;
    }

    HWY_INLINE void copy_row(int32_t i, int32_t count, int64_t first) const {
        const ListView list = worker_.job.list;
        const int32_t *const row = all_.row;
        if (!all_.shifts && list.stride == 1) {
            std::copy_n(row, count, list.neighbors + first);
        } else if (!all_.shifts) {
            for (int32_t k = 0; k < count; k++)
                list.neighbors[first + k * list.stride] = row[k];
        } else {
            const Shift own_wraps = worker_.index.wraps[i];
            const Candidates all = all_;
            for (int32_t k = 0; k < count; k++) {
                const auto marked = static_cast<uint32_t>(row[k]);
                const uint32_t number = marked & list.index_mask;
                const int64_t slot = first + k * list.stride;
                list.neighbors[slot] = all.entries[number] | static_cast<int32_t>(marked - number);
                list.set_shift(slot, all.shifts[number] + own_wraps, i, scene_.state->reported);
            }
        }
    }

    // The r2 of row i with a vector of candidates.
    HWY_INLINE Floats limits(CutoffKind kind, const Candidates &all, int64_t k, Floats own,
                             const float *fractions) const {
        if (kind == CutoffKind::uniform || kind == CutoffKind::own)
            return own;
        if (kind == CutoffKind::by_type) {
            const Ints types = hn::Load(ints, all.types + k);
            return hn::Mul(own, scene_.rule.type_count <= lanes
                                    ? hn::TableLookupLanes(hn::LoadU(floats, fractions),
                                                           hn::IndicesFromVec(floats, types))
                                    : hn::GatherIndex(floats, fractions, types));
        }
        const Floats other = hn::Load(floats, all.sizes + k);
        const Floats r = kind == CutoffKind::sum ? hn::Max(hn::Add(own, other), hn::Zero(floats))
                                                 : hn::Max(own, other);
        return hn::Mul(r, r);
    }

    // The comparisons of lib/screen.hpp. Yields numbers if shifts are stored, else entries.
    HWY_NOINLINE int32_t screened_row(int32_t member, int32_t *out) const {
        const Candidates all = all_;
        const Input &input = scene_.input;
        const CutoffKind kind = scene_.rule.kind;
        const Screen screen(scene_.rule, input, grid_);
        const int32_t i = particle(member);
        const Point point = point_at(all, member);
        const float size = all.sizes ? all.sizes[member] : r2_;
        const Floats own = hn::Set(floats, kind == CutoffKind::own ? size * size : size);
        const float *fractions = all.types ? screen.type_fractions(i) : nullptr;
        const Floats band = hn::Set(floats, band_);
        const Ints rank = hn::Set(ints, screen.row_rank(i));
        const Ints body = hn::Set(ints, screen.row_body(i));
        const Excluded excluded = all.keys && i < input.owned ? input.exclusions.of(i) : Excluded{};
        const Ints left_out = hn::Set(ints, scene_.rule.self_pairs ? -1 : member);
        const Ints earliest = hn::Set(ints, half_ ? member : 0);
        const int32_t candidates = candidates_;

        int64_t count = 0;
        for (int32_t k = 0; k < candidates; k += lanes) {
            const Floats excess =
                point.distances(all, k, hn::Neg(limits(kind, all, k, own, fractions)));
            const Ints numbers = hn::Add(hn::Iota(ints, 0), hn::Set(ints, k));
            Mask near = is_less(excess, band);
            Mask doubt = is_less(hn::Neg(band), excess);
            if (k <= member)
                near =
                    hn::AndNot(hn::Or(hn::Lt(numbers, earliest), hn::Eq(numbers, left_out)), near);
            if (all.ranks) {
                const Ints ranks = hn::Load(ints, all.ranks + k);
                near = hn::AndNot(hn::Lt(ranks, rank), near);
                doubt = hn::Or(doubt, hn::Eq(ranks, rank));
            }
            if (all.bodies)
                near = hn::AndNot(hn::Eq(hn::Load(ints, all.bodies + k), body), near);
            for (int64_t e = 0; e < excluded.count; e++) {
                const Ints key = hn::Set(ints, Screen::key_of_tag(excluded.tags.integer(e)));
                doubt = hn::Or(doubt, hn::Eq(hn::Load(ints, all.keys + k), key));
            }
            doubt = hn::And(doubt, near);
            const Packing sure(hn::AndNot(doubt, near));
            store_packed(sure, all.shifts ? numbers : hn::Load(ints, all.entries + k), out + count);
            count += sure.count;
            if (HWY_UNLIKELY(!hn::AllFalse(ints, doubt)))
                count += judge_lanes(member, k, bits_of(doubt), out + count);
        }
        return static_cast<int32_t>(count);
    }

    HWY_NOINLINE int32_t judge_lanes(int32_t member, int32_t first, uint32_t bits,
                                     int32_t *out) const {
        const int32_t i = particle(member);
        const Vec3 *positions = scene_.snapshot.positions;
        const Shift own_wraps = worker_.index.wraps_of(i, grid_, positions);
        int32_t count = 0;
        for (; bits != 0; bits &= bits - 1) {
            const int32_t number = first + std::countr_zero(bits);
            const int32_t j = particle(number);
            const ImageRun &run =
                *std::ranges::upper_bound(all_.runs, all_.runs + runs_, number, {}, &ImageRun::end);
            const Shift shift = grid_.shift_of(to_vector(run.image)) + own_wraps -
                                worker_.index.wraps_of(j, grid_, positions);
            const Verdict verdict = scene_.judge()(i, j, shift);
            if (verdict.listed)
                out[count++] = (all_.shifts ? number : all_.entries[number]) |
                               static_cast<int32_t>(verdict.bits);
        }
        return count;
    }

    Worker &worker_;
    const Scene &scene_;
    const Candidates &all_;
    const Grid &grid_;
    const int32_t candidates_;
    const int32_t runs_;
    const float band_;
    const float r2_;
    const bool half_;
};

void search_slots(Worker &worker, int32_t begin, int32_t end) {
    const Scene &scene = worker.job.scene;
    const CellIndex &index = worker.index;
    const Plan &plan = scene.state->plan;
    const Grid &grid = plan.grid;
    const Vec3 *positions = scene.snapshot.positions;
    for (int32_t slot = begin; slot < end;) {
        Group group = Group::starting_at(slot, end, slot < scene.input.owned ? 0 : 1,
                                         grid.locate(positions[index.order[slot]]), plan, index);
        slot = group.end;
        if (slot < end)
            hwy::Prefetch(positions + index.order[slot]);
        set_box(group, index);
        const float band = group.rounding_band(grid);
        Gatherer gatherer(worker, group, static_cast<float>(squared(grid.radius)) + 2 * band);
        const int64_t gathered = gatherer.gather(grid, scene.rule.pairs);
        if (gathered < 0) {
            worker.needed_capacity = -gathered;
            return;
        }
        const auto candidates = static_cast<int32_t>(gathered);
        add_attributes(worker, grid, candidates, gatherer.runs());
        GroupSweep(worker, grid, candidates, gatherer.runs(), band)
            .write_rows(group.end - group.begin);
    }
}
