// Packs a group's candidates, from cells or a tree. Included once per instruction set, by
// kernels.cpp.

// What a group's Candidates hold.
struct Gathered {
    const Frame *frame;
    int32_t members;
    int32_t count;
    int32_t first_ghost;
    int32_t runs;
    float r2; // the largest
    float band;
    bool later_only; // a member is offered no candidate before it
    bool two_sets;   // the members are no candidates

    // The sweep for this member leaves out that candidate, and with later_only those before it.
    HWY_INLINE int32_t left_out(int32_t member) const { return two_sets ? members - 1 : member; }
};

struct Offsets {
    Floats x, y, z;
};

// The squared distance from a box around the origin.
HWY_INLINE Floats gap_squared(const Offsets &point, const Offsets &half) {
    const Floats x = hn::Max(hn::Sub(hn::Abs(point.x), half.x), hn::Zero(floats));
    const Floats y = hn::Max(hn::Sub(hn::Abs(point.y), half.y), hn::Zero(floats));
    const Floats z = hn::Max(hn::Sub(hn::Abs(point.z), half.z), hn::Zero(floats));
    return hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));
}

HWY_INLINE Offsets in_all_lanes(Offset offset) {
    return {hn::Set(floats, offset.x), hn::Set(floats, offset.y), hn::Set(floats, offset.z)};
}

HWY_INLINE Mask lanes_below(int64_t count) {
    return hn::Lt(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(count)));
}

// How far a group's Candidates are filled.
struct Fill {
    int64_t count = 0;
    int64_t missed = 0; // places that found no room
    int32_t runs = 0;

    // Enough is known for the room to double. To count a billion images would take long.
    HWY_INLINE bool is_hopeless() const { return missed > 1 << 22 && missed > count; }
};

// Lives in the loop that uses it, as a copy of what it needs: a vector store could alias any member
// of anything else.
template <bool with_traits>
class Collector {
  public:
    // No member lists a candidate that ranks below `lowest_rank`.
    HWY_INLINE Collector(const Gatherer &gatherer, const SortedParticles &sorted,
                         const Traits &traits, int32_t lowest_rank, Fill fill)
        : fill(fill), out_(gatherer.candidates), traits_(traits), order_(sorted.order),
          base_(hn::Set(ints, gatherer.view.input.index_base)),
          lowest_rank_(hn::Set(ints, lowest_rank)) {}

    HWY_INLINE bool has_room(int32_t begin, int32_t end) {
        const bool fits = fill.count + (end - begin) <= out_.capacity;
        fill.missed += fits ? 0 : end - begin;
        return fits;
    }

    // Returns the lanes that it kept.
    HWY_INLINE Mask add(int64_t place, const Offsets &point, Mask kept) {
        if (with_traits && traits_.ranks)
            kept = hn::AndNot(hn::Lt(hn::LoadU(ints, traits_.ranks + place), lowest_rank_), kept);
        const Ints entries = hn::Add(hn::LoadU(ints, order_ + place), base_);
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
        for (int32_t *Traits::*array :
             {&Traits::types, &Traits::ranks, &Traits::bodies, &Traits::keys})
            if (traits_.*array)
                store_packed(near, hn::LoadU(ints, traits_.*array + place),
                             out_.*array + fill.count);
    }

    const Candidates out_;
    const Traits traits_;
    const int32_t *const order_;
    const Ints base_, lowest_rank_;
};

// By index, in input that is roughly sorted, nearly half of the candidates rank below all members.
HWY_INLINE int32_t lowest_row_rank(const SearchView &view, const SortedParticles &rows,
                                   int32_t begin, int32_t end) {
    return view.rule.pairs == NBOR_HALF_BY_INDEX
               ? *std::min_element(rows.order + begin, rows.order + end)
               : INT32_MIN;
}

// Sets the gatherer's needed_capacity if the candidates did not fit.
HWY_INLINE Gathered end_gathering(Gatherer &gatherer, const Frame &frame, int32_t members,
                                  const Fill &fill, int64_t first_ghost, float band) {
    const Candidates &out = gatherer.candidates;
    const SearchView &view = gatherer.view;
    gatherer.needed_capacity = fill.missed > 0 ? fill.count + fill.missed : 0;
    // Fills the last vector with points out of anyone's reach.
    hn::StoreU(hn::Set(floats, 1e18F), floats, out.x + fill.count);
    for (float *array : {out.y, out.z, out.sizes})
        if (array)
            hn::StoreU(hn::Zero(floats), floats, array + fill.count);
    if (gatherer.traits.any())
        for (int32_t *array : {out.types, out.ranks, out.bodies, out.keys})
            if (array)
                hn::StoreU(hn::Set(ints, array == out.types ? 0 : INT32_MAX), ints,
                           array + fill.count);
    return {&frame,
            members,
            static_cast<int32_t>(fill.count),
            static_cast<int32_t>(first_ghost),
            fill.runs,
            static_cast<float>(squared(frame.grid.radius)),
            band,
            view.rule.pairs == NBOR_HALF || view.rule.two_sets,
            view.rule.two_sets};
}
