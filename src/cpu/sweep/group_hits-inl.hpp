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
    HWY_INLINE GroupHits(Gatherer &gatherer, const Gathered &group)
        : gatherer_(gatherer), view_(gatherer.view), all_(gatherer.candidates), group_(group),
          screen_(gatherer, group), settler_(gatherer, group), exact_(gatherer, group) {}

    // The members are the first of the candidates. With two point sets, no mask names them.
    HWY_INLINE int32_t members() const { return group_.members; }
    HWY_INLINE int32_t candidates() const { return group_.count; }
    HWY_INLINE int32_t first_source() const { return group_.first_source(); }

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
        const bool doubts_filters = screen_.doubts_filters();
        may_go_exact_ = !doubts_filters && exact_.has_room();
        int32_t member = 0;
        while (member < group_.members && !(may_go_exact_ && gatherer_.exact_groups > 0)) {
            if (!doubts_filters)
                member = sweep_until_doubt(member, sink);
            if (member < group_.members)
                member = sweep_rows<SweepForm{true, true, true, true}>(member, sink);
        }
        if (member == group_.members)
            return;
        gatherer_.exact_groups--;
        if (screen_.has_offsets() || screen_.has_flags() || screen_.has_ranks())
            sweep_rows<SweepForm{true, true, true, false, true}>(member, sink);
        else
            sweep_rows<SweepForm{.exact = true}>(member, sink);
    }

  private:
    HWY_INLINE std::span<const ImageRun> runs() const {
        return {all_.runs, all_.runs + group_.runs};
    }

    template <class Sink>
    HWY_INLINE int32_t sweep_until_doubt(int32_t member, Sink &sink) {
        const bool ranks = screen_.has_ranks();
        const bool flags = screen_.has_flags();
        if (screen_.has_offsets())
            return ranks || flags ? sweep_rows<SweepForm{true, true, true}>(member, sink)
                                  : sweep_rows<SweepForm{.offsets = true}>(member, sink);
        if (flags)
            return ranks ? sweep_rows<SweepForm{.ranks = true, .flags = true}>(member, sink)
                         : sweep_rows<SweepForm{.flags = true}>(member, sink);
        if (ranks)
            return sweep_rows<SweepForm{.ranks = true}>(member, sink);
        return group_.later_only ? sweep_rows<SweepForm{}, true>(member, sink)
                                 : sweep_rows<SweepForm{}>(member, sink);
    }

    // Sweeps rows with all state in registers, and returns the first member that it has left.
    template <SweepForm form, bool is_later_only = false, class Sink>
    HWY_NOINLINE int32_t sweep_rows(int32_t member, Sink &given) {
        if constexpr (form.ranks)
            screen_.hold_ranks();
        const Candidates all = all_;
        Gathered group = group_;
        group.later_only = is_later_only || group.later_only;
        Sink sink = given;
        for (bool goes_on = true; goes_on && member < group.members; member++) {
            auto row = sink.open_row(member);
            const ScreenedRow screened = screen_.prepare<form>(member);
            Sweep<form> sweep(all, group, member, screened);
            if constexpr (!form.ranks && !form.flags && !form.exact) {
                sweep.run(row);
                if (HWY_UNLIKELY(sweep.is_in_doubt()))
                    break;
            } else {
                if (HWY_UNLIKELY(!mask_row(sweep, member, screened, goes_on)))
                    break;
                sweep.pack(row);
            }
            sink.close_row(member, row);
        }
        given = sink;
        return member;
    }

    // Returns false if the row needs a sweep of another form. Clears `goes_on` if the next one can
    // do with a cheaper form. All forms give the same row, so earlier groups may guide the choice.
    template <SweepForm form>
    HWY_INLINE bool mask_row(Sweep<form> &sweep, int32_t member, const ScreenedRow &screened,
                             bool &goes_on) {
        if constexpr (form.exact && !form.flags) {
            exact_.mask<false>(member, sweep.first());
            sweep.restrict_masks();
            return true;
        }
        sweep.mask();
        if constexpr (form.exact)
            exact_.mask<true>(member, sweep.first());
        if constexpr (!form.doubts)
            return form.exact || !sweep.is_in_doubt();
        // Settling one pair takes about as long as an exact sweep over a hundred candidates.
        const int32_t doubts = settler_.count_doubts(sweep.first());
        if (may_go_exact_ && doubts > 1 + group_.count / 128) {
            gatherer_.exact_groups = 16;
            return false;
        }
        if (doubts > 0)
            settler_.settle(member, screened.flags, sweep.first());
        goes_on = doubts > 0;
        return true;
    }

    Gatherer &gatherer_;
    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
    RowScreen screen_;
    const Settler settler_;
    ExactSweep exact_;
    bool may_go_exact_ = false;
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
    const auto expect = [&](std::span<const int32_t> rows) HWY_ATTR {
        sink.expect(rows);
        if (gatherer.view.input.exclusions)
            prefetch_exclusions(gatherer.view.input, rows);
    };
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
