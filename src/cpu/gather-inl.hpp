// Collects a group's candidates. Included once per instruction set, by kernels.cpp.

HWY_INLINE void set_box(Group &group, const CellIndex &index) {
    int32_t low[3];
    int32_t high[3];
    const uint32_t *const axes[] = {index.x, index.y, index.z};
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t *ticks = axes[axis] + group.begin;
        const int32_t size = group.end - group.begin;
        Ints lowest = hn::Zero(ints);
        Ints highest = lowest;
        for (int32_t k = 0; k < size; k += lanes) {
            const Ints own =
                hn::IfThenElseZero(hn::FirstN(ints, size - k), ticks_from(ticks[0], ticks + k));
            lowest = hn::Min(lowest, own);
            highest = hn::Max(highest, own);
        }
        low[axis] = hn::GetLane(hn::MinOfLanes(ints, lowest));
        high[axis] = hn::GetLane(hn::MaxOfLanes(ints, highest));
    }
    group.set_box({low[0], low[1], low[2]}, {high[0], high[1], high[2]});
}

// What a group's Candidates hold.
struct Gathered {
    int32_t members;
    int32_t count;
    int32_t first_ghost;
    int32_t runs;
    float r2; // the largest
    float band;
};

// Keeps the slots that are within reach of the group's box.
class Gatherer {
  public:
    HWY_INLINE Gatherer(Worker &worker, const Group &group)
        : worker_(worker), index_(worker.index), out_(worker.candidates), group_(group),
          grid_(worker.job.scene.state->plan.grid), r2_(static_cast<float>(squared(grid_.radius))),
          band_(group.rounding_band(grid_)) {}

    // Sets the worker's needed_capacity if they do not fit.
    HWY_INLINE Gathered gather() {
        const int32_t pairs = worker_.job.scene.rule.pairs;
        const Vec3 centre = group_.centre;
        note({0, 0, {}, low_word(centre.x), low_word(centre.y), low_word(centre.z), true},
             group_.begin, group_.end);
        int64_t first_ghost = 0;
        for (int32_t set = group_.first_candidate_set(pairs); set < grid_.sets; set++) {
            Stencil(grid_, group_, set, pairs == NBOR_HALF).each_range(index_, *this);
            flush();
            first_ghost = set == 0 ? count_ : first_ghost;
        }
        worker_.needed_capacity = missed_ > 0 ? count_ + missed_ : 0;
        // Fills the last vector with points out of anyone's reach.
        hn::StoreU(hn::Set(floats, 1e18F), floats, out_.x + count_);
        for (float *array : {out_.y, out_.z, out_.sizes})
            if (array)
                hn::StoreU(hn::Zero(floats), floats, array + count_);
        if (worker_.traits.any())
            for (int32_t *array : {out_.types, out_.ranks, out_.bodies, out_.keys})
                if (array)
                    hn::StoreU(hn::Set(ints, array == out_.types ? 0 : INT32_MAX), ints,
                               array + count_);
        return {group_.end - group_.begin,
                static_cast<int32_t>(count_),
                static_cast<int32_t>(first_ghost),
                runs_,
                r2_,
                band_};
    }

    // Ranges are only noted at first, so that their long chains of arithmetic overlap.
    void operator()(const Range &range) {
        if (range.home)
            note(range, range.begin, group_.begin);
        note(range, range.home ? group_.end : range.begin, range.end);
        if (noted_ > most_noted - 2)
            flush();
    }

  private:
    struct Noted {
        int32_t begin, end;
        uint32_t x, y, z;
        Shift image;
    };
    static constexpr int most_noted = 32;

    HWY_INLINE void note(const Range &range, int32_t begin, int32_t end) {
        ranges_[noted_++] = {begin, end, range.x, range.y, range.z, to_shift(range.image)};
    }

    HWY_INLINE static Floats gap(Floats coordinate, Floats half) {
        return hn::Max(hn::Sub(hn::Abs(coordinate), half), hn::Zero(floats));
    }

    HWY_INLINE void flush() {
        if (worker_.traits.any())
            prune<true>();
        else
            prune<false>();
        noted_ = 0;
    }

    // No member lists a candidate that ranks below all of them. By index, in input that is roughly
    // sorted, that is nearly half of the candidates.
    HWY_INLINE int32_t lowest_row_rank() const {
        const Scene &scene = worker_.job.scene;
        if (scene.rule.pairs != NBOR_HALF_BY_INDEX)
            return INT32_MIN;
        return Screen(scene.rule, scene.input, grid_)
            .row_rank(*std::min_element(index_.order + group_.begin, index_.order + group_.end));
    }

    template <bool with_traits>
    HWY_NOINLINE void prune() {
        const Floats half_x = hn::Set(floats, static_cast<float>(group_.half.x));
        const Floats half_y = hn::Set(floats, static_cast<float>(group_.half.y));
        const Floats half_z = hn::Set(floats, static_cast<float>(group_.half.z));
        const Floats limit = hn::Set(floats, r2_ + 2 * band_);
        const Ints base = hn::Set(ints, worker_.job.list.index_base);
        const Ints lowest_rank = hn::Set(ints, with_traits ? lowest_row_rank() : 0);
        // Copies, since a vector store could alias any member.
        const CellIndex in = index_;
        const Traits traits = worker_.traits;
        const Candidates out = out_;
        int64_t count = count_;
        for (const Noted range : std::span(ranges_, noted_)) {
            const int64_t before = count;
            if (count + (range.end - range.begin) > out.capacity) {
                missed_ += range.end - range.begin;
                continue;
            }
            for (int64_t slot = range.begin; slot < range.end; slot += lanes) {
                const Floats x = hn::ConvertTo(floats, ticks_from(range.x, in.x + slot));
                const Floats y = hn::ConvertTo(floats, ticks_from(range.y, in.y + slot));
                const Floats z = hn::ConvertTo(floats, ticks_from(range.z, in.z + slot));
                const Ints entries = hn::Add(hn::LoadU(ints, in.order + slot), base);
                const Floats gap_x = gap(x, half_x);
                const Floats gap_y = gap(y, half_y);
                const Floats gap_z = gap(z, half_z);
                const Floats d2 =
                    hn::MulAdd(gap_x, gap_x, hn::MulAdd(gap_y, gap_y, hn::Mul(gap_z, gap_z)));
                const Mask real = hn::Lt(hn::Iota(ints, 0),
                                         hn::Set(ints, static_cast<int32_t>(range.end - slot)));
                Mask kept = hn::And(is_less(d2, limit), real);
                if (with_traits && traits.ranks)
                    kept =
                        hn::AndNot(hn::Lt(hn::LoadU(ints, traits.ranks + slot), lowest_rank), kept);
                const Packing near(kept);
                if constexpr (with_traits)
                    pack_traits(near, traits, slot, out, count);
                store_packed(near, x, out.x + count);
                store_packed(near, y, out.y + count);
                store_packed(near, z, out.z + count);
                store_packed(near, entries, out.entries + count);
                count += near.count;
            }
            if (count > before)
                out.runs[runs_++] = {static_cast<int32_t>(count), range.image};
        }
        count_ = count;
    }

    HWY_INLINE static void pack_traits(const Packing &near, const Traits &in, int64_t slot,
                                       const Traits &out, int64_t count) {
        if (in.sizes)
            store_packed(near, hn::LoadU(floats, in.sizes + slot), out.sizes + count);
        for (int32_t *Traits::*array :
             {&Traits::types, &Traits::ranks, &Traits::bodies, &Traits::keys})
            if (in.*array)
                store_packed(near, hn::LoadU(ints, in.*array + slot), out.*array + count);
    }

    Worker &worker_;
    const CellIndex &index_;
    const Candidates &out_;
    const Group &group_;
    const Grid &grid_;
    const float r2_;
    const float band_;
    int64_t count_ = 0;
    int64_t missed_ = 0;
    int32_t runs_ = 0;
    int32_t noted_ = 0;
    Noted ranges_[most_noted];
};
