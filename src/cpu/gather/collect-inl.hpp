// Packs a group's candidates. kernels.cpp includes this file once per instruction set.

// Describes the candidates that were gathered for one group.
struct Gathered {
    const Frame *frame;
    int32_t members;
    int32_t count;
    int32_t first_ghost;
    int32_t runs;
    float r2; // This is the square of the largest r, in ticks.
    float band;
    bool later_only; // A member is offered only the candidates after it.
    bool self_pairs;
    bool two_sets; // The members are query points, so they are not candidates.

    HWY_INLINE int32_t first_source() const { return two_sets ? members : 0; }

    // Returns the candidate that this member's sweep skips, or with later_only the last such one.
    // With self_pairs, that one is swept too.
    HWY_INLINE int32_t left_out(int32_t member) const { return two_sets ? members - 1 : member; }

    // Returns where the first vector of this member's sweep starts.
    HWY_INLINE int32_t first_swept(int32_t member) const {
        return later_only ? left_out(member) & -lanes : 0;
    }
};

struct Offsets {
    Floats x, y, z;
};

// Returns the squared distance from a box that is centred on the origin.
HWY_INLINE Floats gap_squared(const Offsets &point, const Offsets &half) {
    const Floats x = hn::Max(hn::Sub(hn::Abs(point.x), half.x), hn::Zero(floats));
    const Floats y = hn::Max(hn::Sub(hn::Abs(point.y), half.y), hn::Zero(floats));
    const Floats z = hn::Max(hn::Sub(hn::Abs(point.z), half.z), hn::Zero(floats));
    return hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));
}

HWY_INLINE Offsets in_all_lanes(Offset offset) {
    return {hn::Set(floats, offset.x), hn::Set(floats, offset.y), hn::Set(floats, offset.z)};
}

// Records how far a group's Candidates are filled.
struct Fill {
    int64_t count = 0;
    int64_t missed = 0; // This many places found no room.
    int32_t runs = 0;

    // Returns whether to stop counting what did not fit, which would take long for a billion
    // images. By then the count is high enough for the room to double.
    HWY_INLINE bool is_far_over_capacity() const { return missed > 1 << 22 && missed > count; }
};

// Appends to a group's Candidates. It is a local of the loop that uses it and copies what it needs,
// because a vector store could alias the members of any other object.
template <bool with_traits>
class Collector {
  public:
    // No member lists a candidate that ranks below `lowest_rank`.
    HWY_INLINE Collector(const Gatherer &gatherer, const SortedParticles &sorted,
                         const Traits &traits, int32_t lowest_rank, Fill fill)
        : fill(fill), out_(gatherer.candidates), traits_(traits), order_(sorted.order),
          base_(hn::Set(ints, gatherer.view.input.index_base)),
          lowest_rank_(hn::Set(ints, lowest_rank)), has_ranks_(lowest_rank > 0) {}

    // Returns whether these places would add nothing, whatever their distances.
    HWY_INLINE bool ranks_too_low(int64_t begin, int64_t end) const {
        if (!has_ranks_ || order_[end - 1] >= hn::GetLane(lowest_rank_))
            return false;
        Ints highest = hn::LoadU(ints, order_ + larger(end - lanes, begin));
        for (int64_t place = begin; place + lanes < end; place += lanes)
            highest = hn::Max(highest, hn::LoadU(ints, order_ + place));
        return hn::AllTrue(ints, hn::Lt(highest, lowest_rank_));
    }

    HWY_INLINE bool has_room(int32_t begin, int32_t end) {
        const bool fits = fill.count + (end - begin) <= out_.capacity;
        fill.missed += fits ? 0 : end - begin;
        return fits;
    }

    // Appends the `kept` lanes whose rank is high enough, and returns those lanes.
    HWY_INLINE Mask add(int64_t place, const Offsets &point, Mask kept) {
        const Ints particles = hn::LoadU(ints, order_ + place);
        if (has_ranks_)
            kept = hn::AndNot(hn::Lt(particles, lowest_rank_), kept);
        const Ints entries = hn::Add(particles, base_);
        const Packing near(kept);
        if constexpr (with_traits)
            pack_traits(near, place);
        store_packed(near, point.x, out_.x + fill.count);
        store_packed(near, point.y, out_.y + fill.count);
        store_packed(near, point.z, out_.z + fill.count);
        store_packed(near, entries, out_.entries + fill.count);
        fill.count += near.count;
        return kept;
    }

    HWY_INLINE void end_run(int64_t count_before, Shift image) {
        if (fill.count > count_before)
            out_.runs[fill.runs++] = {static_cast<int32_t>(fill.count), image};
    }

    Fill fill;

  private:
    HWY_INLINE void pack_traits(const Packing &near, int64_t place) const {
        if (traits_.sizes)
            store_packed(near, hn::LoadU(floats, traits_.sizes + place), out_.sizes + fill.count);
        for (int32_t *Traits::*array : {&Traits::types, &Traits::bodies})
            if (traits_.*array)
                store_packed(near, hn::LoadU(ints, traits_.*array + place),
                             out_.*array + fill.count);
    }

    const Candidates out_;
    const Traits traits_;
    const int32_t *const order_;
    const Ints base_, lowest_rank_;
    const bool has_ranks_;
};

// Under NBOR_HALF_BY_INDEX, in roughly sorted input, nearly half of the candidates rank below all
// members. The gather drops them by this rank.
HWY_INLINE int32_t lowest_row_rank(const SearchView &view, const SortedParticles &rows,
                                   int32_t begin, int32_t end) {
    return view.rule.pairs == NBOR_HALF_BY_INDEX
               ? *std::min_element(rows.order + begin, rows.order + end)
               : 0;
}

// Sets the gatherer's needed_capacity if the candidates did not fit.
HWY_INLINE Gathered end_gathering(Gatherer &gatherer, const Frame &frame, int32_t members,
                                  const Fill &fill, int64_t first_ghost, float band) {
    const Candidates &out = gatherer.candidates;
    const SearchView &view = gatherer.view;
    gatherer.needed_capacity = fill.missed > 0 ? fill.count + fill.missed : 0;
    // The last vector is padded with points that are out of every member's reach.
    hn::StoreU(hn::Set(floats, 1e18F), floats, out.x + fill.count);
    for (float *array : {out.y, out.z, out.sizes})
        if (array)
            hn::StoreU(hn::Zero(floats), floats, array + fill.count);
    if (out.types)
        hn::StoreU(hn::Zero(ints), ints, out.types + fill.count);
    return {&frame,
            members,
            static_cast<int32_t>(fill.count),
            static_cast<int32_t>(first_ghost),
            fill.runs,
            static_cast<float>(squared(frame.tiling.radius)),
            band,
            view.rule.pairs == NBOR_HALF || view.rule.two_sets,
            view.rule.self_pairs,
            view.rule.two_sets};
}
