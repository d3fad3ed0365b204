// A sink gets one group's hits as its rows, its candidates, and a sweep that hands over their
// masks. kernels.cpp includes this file once per instruction set.

// A RowSink opens a cursor for each member's row in turn, and closes it once its hits are exact.
// The sweep works on a copy of the sink that stays in registers, and assigns it back.
template <class Sink>
concept RowSink = std::copyable<Sink> && requires(Sink sink, int32_t member) {
    { sink.open_row(member) } -> RowCursor;
    sink.close_row(member, sink.open_row(member));
};

class GroupHits {
  public:
    HWY_INLINE GroupHits(const Gatherer &gatherer, const Gathered &group)
        : gatherer_(gatherer), view_(gatherer.view), all_(gatherer.candidates), group_(group),
          screen_(gatherer, group) {}

    // The members are the first of the candidates. With two point sets, no mask names them.
    HWY_INLINE int32_t members() const { return group_.members; }
    HWY_INLINE int32_t candidates() const { return group_.count; }
    HWY_INLINE int32_t first_source() const { return group_.two_sets ? group_.members : 0; }

    // Entries count from the caller's index_base, and particles from 0.
    HWY_INLINE const int32_t *entries() const { return all_.entries; }
    HWY_INLINE int32_t particle(int32_t candidate) const {
        return all_.entries[candidate] - view_.input.index_base;
    }

    // A pair's shift S is its candidate's image, plus the wraps of the row's particle, less those
    // of the candidate. Both arrays are indexed by particle, and may be null if all wraps are zero.
    HWY_INLINE const Shift *row_wraps() const {
        return gatherer_.has_wraps ? gatherer_.index.rows().wraps : nullptr;
    }
    HWY_INLINE const Shift *source_wraps() const {
        return gatherer_.has_wraps ? gatherer_.index.sources().wraps : nullptr;
    }

    // Calls visit(begin, end, image) for runs that cover the candidates, in order.
    template <class Visit>
    HWY_INLINE void each_image(const Visit &visit) const {
        int32_t begin = 0;
        for (const ImageRun run : runs())
            visit(std::exchange(begin, run.end), run.end,
                  is_zero(run.image) ? Shift{} : group_.frame->grid.shift_of(to_vector(run.image)));
    }

    // Away from the periodic faces, all shifts are zero if the input is already wrapped.
    HWY_INLINE bool may_be_shifted() const {
        return gatherer_.has_wraps ||
               std::ranges::any_of(runs(), [](const ImageRun &run) { return !is_zero(run.image); });
    }

    template <RowSink Sink>
    HWY_INLINE void sweep(Sink &sink) {
        const bool plain =
            Screen::is_plain(view_.rule, view_.input, group_.first_ghost < group_.count);
        for (int32_t member = 0; member < group_.members; member++) {
            if (plain)
                member = group_.later_only ? sweep_plain_rows<true>(member, sink)
                                           : sweep_plain_rows<false>(member, sink);
            if (member < group_.members)
                sink.close_row(member, sweep_screened_row(member, sink.open_row(member)));
        }
    }

  private:
    HWY_INLINE std::span<const ImageRun> runs() const {
        return {all_.runs, all_.runs + group_.runs};
    }

    // Sweeps rows by distance alone, with all state in registers. Returns the first member that has
    // a pair in the rounding band, or the number of members if none has.
    template <bool later_only, class Sink>
    HWY_NOINLINE int32_t sweep_plain_rows(int32_t member, Sink &given) const {
        const Candidates all = all_;
        Gathered group = group_;
        group.later_only = later_only;
        Sink sink = given;
        for (; member < group.members; member++) {
            auto row = sink.open_row(member);
            Sweep<false> sweep(all, member, -(group.r2 + group.band));
            sweep.run(member, group, row);
            if (HWY_UNLIKELY(sweep.touched(group.band)))
                break;
            sink.close_row(member, row);
        }
        given = sink;
        return member;
    }

    template <class Cursor>
    HWY_NOINLINE Cursor sweep_screened_row(int32_t member, const Cursor &opened) {
        screen_.prepare(member);
        while (true) {
            Cursor row = opened;
            Sweep<true> sweep(all_, member, 0);
            sweep.run(member, group_, row);
            if (!sweep.touched(group_.band))
                return screen_.doubts().empty() ? row : with_doubts_decided(member, row);
            // Pairs in the band are set aside, so the second sweep cannot meet any.
            for (int64_t k = 0; k < group_.count; k += lanes)
                screen_.doubt_lanes(k, Sweep<true>::in_band(sweep.excess(k), group_.band), member);
        }
    }

    template <class Cursor>
    HWY_NOINLINE Cursor with_doubts_decided(int32_t member, Cursor row) const {
        const Grid &grid = group_.frame->grid;
        const int32_t i = particle(member);
        const Shift own_wraps = gatherer_.index.rows().wraps_of(i, grid, view_.positions);
        const ExactTest test = gatherer_.report.exact_test(view_, view_.system_of(i));
        for (const int32_t candidate : screen_.doubts()) {
            const int32_t j = particle(candidate);
            const Shift image =
                std::ranges::upper_bound(runs(), candidate, {}, &ImageRun::end)->image;
            const Shift shift =
                grid.shift_of(to_vector(image)) + own_wraps -
                gatherer_.index.sources().wraps_of(j, grid, view_.sources.positions);
            if (const PairDecision decision = test(i, j, shift); decision.listed)
                row.take_one(candidate, decision.bits);
        }
        return row;
    }

    const Gatherer &gatherer_;
    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
    RowScreen screen_;
};

// A GroupSink is told each group's rows before the gather, in time to prefetch for them. It then
// sweeps the group's hits into a RowSink of its choice, and returns false to stop the search.
template <class Sink>
concept GroupSink = requires(Sink sink, std::span<const int32_t> rows, GroupHits &hits) {
    sink.expect(rows);
    { sink.take(hits) } -> std::same_as<bool>;
};

// Searches the rows of these places.
template <GroupSink Sink>
HWY_INLINE void search_places(Gatherer &gatherer, int32_t begin, int32_t end, Sink &sink) {
    assert(0 <= begin && begin <= end && end <= gatherer.view.rows && "there are no such places");
    const auto expect = [&](std::span<const int32_t> rows) HWY_ATTR { sink.expect(rows); };
    const auto visit = [&](const Gathered &group) HWY_ATTR {
        if (gatherer.needed_capacity > 0)
            return false;
        gatherer.distance_tests += int64_t{group.members} * group.count;
        GroupHits hits(gatherer, group);
        return sink.take(hits);
    };
    if (gatherer.index.method == NBOR_TREE)
        gather_from_tree(gatherer, begin, end, expect, visit);
    else
        gather_from_cells(gatherer, begin, end, expect, visit);
}
