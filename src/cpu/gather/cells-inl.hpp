// Gathers candidates from cells. kernels.cpp includes this file once per instruction set.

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

// Keeps the places that are within reach of the group's box.
class CellGather {
  public:
    HWY_INLINE CellGather(Gatherer &gatherer, const Group &group)
        : gatherer_(gatherer), view_(gatherer.view), group_(group), grid_(view_.cell_grid()),
          band_(group.rounding_band(grid_)),
          lowest_rank_(lowest_row_rank(view_, gatherer.index.row_cells, group.begin, group.end)) {}

    HWY_INLINE Gathered gather() {
        const int32_t pairs = view_.rule.pairs;
        const Vec3 centre = group_.centre;
        const CellIndex &cells = gatherer_.index.cells;
        note({0, 0, {}, low_word(centre.x), low_word(centre.y), low_word(centre.z), true},
             group_.begin, group_.end);
        if (view_.rule.two_sets)
            flush(gatherer_.index.row_cells, gatherer_.row_traits);
        int64_t first_ghost = 0;
        for (int32_t set = Group::first_candidate_set(group_.set, pairs); set < grid_.sets; set++) {
            if (BoxStencil::suits(grid_, cells))
                BoxStencil(grid_, group_, set, pairs == NBOR_HALF).each_range(cells, *this);
            else
                Stencil(grid_, group_, set, pairs == NBOR_HALF).each_range(cells, *this);
            flush(cells, gatherer_.traits);
            first_ghost = set == 0 ? fill_.count : first_ghost;
        }
        return end_gathering(gatherer_, *view_.frames, group_.end - group_.begin, fill_,
                             first_ghost, band_);
    }

    // Ranges are only noted at first, so that their long chains of arithmetic overlap.
    bool operator()(const Range &range) {
        if (range.home)
            note(range, range.begin, group_.begin);
        note(range, range.home ? group_.end : range.begin, range.end);
        if (noted_ <= most_noted - 2)
            return true;
        flush(gatherer_.index.cells, gatherer_.traits);
        return !fill_.is_far_over_capacity() && !gatherer_.is_stopped(fill_.count);
    }

  private:
    struct Noted {
        int32_t begin, end;
        uint32_t x, y, z;
        Shift image;
    };
    static constexpr int most_noted = 32;

    HWY_INLINE void note(const Range &range, int32_t begin, int32_t end) {
        ranges_[noted_] = {begin, end, range.x, range.y, range.z, to_shift(range.image)};
        noted_ += begin < end ? 1 : 0;
    }

    HWY_INLINE void flush(const CellIndex &index, const Traits &traits) {
        if (noted_ == 0)
            return;
        if (traits.any())
            prune<true>(index, traits);
        else
            prune<false>(index, traits);
        noted_ = 0;
    }

    template <bool with_traits>
    HWY_NOINLINE void prune(const CellIndex &index, const Traits &traits) {
        const Offsets half = in_all_lanes(SplitPoint::narrowed(group_.half));
        const Floats limit = hn::Set(floats, static_cast<float>(squared(grid_.radius)) + 2 * band_);
        const CellIndex in = index;
        Collector<with_traits> out(gatherer_, index, traits, lowest_rank_, fill_);
        for (const Noted range : std::span(ranges_, noted_)) {
            const int64_t before = out.fill.count;
            if (!out.has_room(range.begin, range.end))
                continue;
            if (out.ranks_too_low(range.begin, range.end))
                continue;
            for (int64_t place = range.begin; place < range.end; place += lanes) {
                const Offsets point{hn::ConvertTo(floats, ticks_from(range.x, in.x + place)),
                                    hn::ConvertTo(floats, ticks_from(range.y, in.y + place)),
                                    hn::ConvertTo(floats, ticks_from(range.z, in.z + place))};
                out.add(place, point,
                        hn::And(is_less(gap_squared(point, half), limit),
                                lanes_below(range.end - place)));
            }
            out.end_run(before, range.image);
        }
        fill_ = out.fill;
    }

    Gatherer &gatherer_;
    const SearchView &view_;
    const Group &group_;
    const Grid &grid_;
    const float band_;
    const int32_t lowest_rank_;
    Fill fill_;
    int32_t noted_ = 0;
    Noted ranges_[most_noted];
};

// For each group in these places, calls expect(members) and then visit(gathered). Stops when a
// visit returns false.
template <class Expect, class Visit>
HWY_NOINLINE void gather_from_cells(Gatherer &gatherer, int32_t begin, int32_t end,
                                    const Expect &expect, const Visit &visit) {
    const SearchView &view = gatherer.view;
    const CellIndex &rows = gatherer.index.row_cells;
    const Vec3 *positions = view.positions;
    for (int32_t place = begin; place < end;) {
        const int32_t set = Group::set_at(place, view.rule, view.input);
        Group group = Group::starting_at(place, end, set, positions[rows.order[place]], *view.plan,
                                         view.cell_grid(), rows);
        place = group.end;
        expect(std::span<const int32_t>(rows.order + group.begin, rows.order + group.end));
        if (place < end)
            hwy::Prefetch(positions + rows.order[place]);
        set_box(group, rows);
        if (!visit(CellGather(gatherer, group).gather()))
            return;
    }
}
