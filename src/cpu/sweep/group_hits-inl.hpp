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
          screen_(gatherer, group), masker_(gatherer, group, screen_) {}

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
                  is_zero(run.image) ? Shift{} : group_.frame->tiling.shift_of(run.image));
    }

    // Works like each_image, but joins neighboring runs of one image.
    template <class Visit>
    HWY_INLINE void each_whole_image(const Visit &visit) const {
        int32_t begin = 0;
        for (const ImageRun &run : runs())
            if (&run == &runs().back() || !is_zero(run.image - (&run)[1].image))
                visit(std::exchange(begin, run.end), run.end,
                      is_zero(run.image) ? Shift{} : group_.frame->tiling.shift_of(run.image));
    }

    // Away from the periodic faces, all shifts are zero if the input is already wrapped.
    HWY_INLINE bool may_be_shifted() const {
        return gatherer_.has_wraps ||
               std::ranges::any_of(runs(), [](const ImageRun &run) { return !is_zero(run.image); });
    }

    template <RowSink Sink>
    HWY_INLINE void sweep(Sink &sink) {
        for (int32_t member = 0; member < group_.members;) {
            if (!masker_.is_direct())
                member = screen_.has_marks() ? pack_rows<true>(member, sink)
                                             : pack_rows<false>(member, sink);
            else if (screen_.has_offsets())
                member = sweep_rows<SweepForm{.offsets = true}, false>(member, sink);
            else
                member = group_.later_only ? sweep_rows<SweepForm{}, true>(member, sink)
                                           : sweep_rows<SweepForm{}, false>(member, sink);
        }
    }

  private:
    HWY_INLINE std::span<const ImageRun> runs() const {
        return {all_.runs, all_.runs + group_.runs};
    }

    // Both loops keep their state in registers, and return the first member that they have left.
    template <SweepForm form, bool is_later_only, class Sink>
    HWY_NOINLINE int32_t sweep_rows(int32_t member, Sink &given) {
        const Candidates all = all_;
        Gathered group = group_;
        group.later_only = is_later_only || group.later_only;
        Sink sink = given;
        for (; member < group.members; member++) {
            auto row = sink.open_row(member);
            Sweep<form> sweep(all, group, member, screen_.prepare<form>(member));
            sweep.run(row);
            if (HWY_UNLIKELY(sweep.is_in_doubt())) {
                masker_.note_doubt();
                break;
            }
            sink.close_row(member, row);
        }
        given = sink;
        return member;
    }

    template <bool with_marks, class Sink>
    HWY_NOINLINE int32_t pack_rows(int32_t member, Sink &given) {
        const Gathered group = group_;
        const int64_t pitch = masker_.pitch();
        const int64_t pitch_of_flags = screen_.pitch_of_flags();
        const MaskedRows rows = masker_.mask(member);
        const MaskBits *masks = masks_of(all_.masks);
        const int8_t *flags = rows.flags;
        Sink sink = given;
        for (const int32_t end = member + rows.count; member < end; member++, masks += pitch) {
            auto row = sink.open_row(member);
            take_all(group.first_swept(member), group.count, row, [&](int64_t k) HWY_ATTR {
                return VectorHits<uint32_t>{k, masks[vector_of(k)],
                                            with_marks ? Flags::marks_at(flags + k)
                                                       : hn::Zero(ints)};
            });
            sink.close_row(member, row);
            if constexpr (with_marks)
                flags += pitch_of_flags;
        }
        given = sink;
        return member;
    }

    const Gatherer &gatherer_;
    const SearchView &view_;
    const Candidates &all_;
    const Gathered &group_;
    RowScreen screen_;
    RowMasker masker_;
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
        if (gatherer.needed_capacity > 0 || gatherer.is_stopped(group.count))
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
