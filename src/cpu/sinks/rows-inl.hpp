// Turns a group's candidates into its members' rows. Included once per instruction set, by
// kernels.cpp.

class GroupRows {
  public:
    HWY_INLINE GroupRows(Worker &worker, const Gathered &group)
        : worker_(worker), scene_(worker.job.scene), all_(worker.candidates), group_(group),
          screen_(worker, group), shifted_(all_.shifts && may_be_shifted()),
          entries_(shifted_ && worker.draft ? all_.words : all_.entries) {}

    HWY_INLINE void write() {
        if (worker_.job.placement == Placement::nowhere) {
            write_as<Yield::count>();
        } else if (shifted_ && !worker_.draft) {
            look_up_shifts();
            write_as<Yield::numbers>();
        } else {
            if (shifted_)
                make_words();
            write_as<Yield::entries>();
        }
        worker_.writer.count_candidates(int64_t{group_.members} * group_.count);
    }

  private:
    // Away from the faces, in wrapped input, all shifts are zero.
    HWY_INLINE bool may_be_shifted() const {
        return worker_.has_wraps ||
               std::any_of(all_.runs, all_.runs + group_.runs,
                           [](const ImageRun &run) { return !is_zero(run.image); });
    }

    template <Yield yield>
    HWY_NOINLINE void write_as() {
        RowWriter &writer = worker_.writer;
        const bool meets_ghosts = group_.first_ghost < group_.count;
        const bool plain = Screen::is_plain(scene_.rule, scene_.input, meets_ghosts);
        const bool appends_plainly = yield == Yield::entries && plain &&
                                     worker_.job.placement == Placement::appended &&
                                     (worker_.draft ? !worker_.has_wraps : !all_.shifts);
        for (int32_t member = 0; member < group_.members; member++) {
            if (appends_plainly)
                member = group_.later_only ? append_plain_rows<true>(member)
                                           : append_plain_rows<false>(member);
            if (member == group_.members)
                return;
            if (yield != Yield::count)
                writer.prefetch(particle(member));
            int32_t *const in_place =
                yield == Yield::entries ? writer.next_row(group_.count + lanes) : nullptr;
            int32_t *const row = in_place ? in_place : all_.row;
            Sweep<yield, false> sweep(all_, entries_, member, -(group_.r2 + group_.band), row);
            int32_t count = plain ? sweep.run(member, group_) : 0;
            if (!plain || sweep.touched(group_.band))
                count = screened_row<yield>(member, row);
            const int32_t i = particle(member);
            if (yield == Yield::entries && shifted_ && worker_.has_wraps)
                add_own_wraps(i, row, count);
            const int64_t first = writer.place(i, count);
            if (yield != Yield::count && !in_place && first != RowWriter::no_slot)
                copy_row<yield>(i, count, first);
            if (yield == Yield::entries && all_.shifts && !worker_.draft &&
                first != RowWriter::no_slot)
                clear_shifts(i, count, first);
        }
    }

    // The usual case of the loop above, with all its state in registers. Returns the first member
    // that touches the band or may lack room.
    template <bool later_only>
    HWY_NOINLINE int32_t append_plain_rows(int32_t member) const {
        const Candidates all = all_;
        Gathered group = group_;
        group.later_only = later_only;
        const ListView list = worker_.job.list;
        const int32_t *const entries = entries_;
        auto [next, end] = worker_.writer.stretch();
        for (end -= group.count + lanes; member < group.members && next <= end; member++) {
            RowWriter::prefetch_after(list.neighbors + next);
            Sweep<Yield::entries, false> sweep(all, entries, member, -(group.r2 + group.band),
                                               list.neighbors + next);
            const int32_t count = sweep.run(member, group);
            if (HWY_UNLIKELY(sweep.touched(group.band)))
                break;
            const int32_t i = all.entries[member] - list.index_base;
            list.total_counts[i] = count;
            list.offsets[i] = next;
            next += count;
        }
        worker_.writer.advance_to(next);
        return member;
    }

    template <Yield yield>
    HWY_NOINLINE int32_t screened_row(int32_t member, int32_t *row) {
        screen_.prepare(member);
        while (true) {
            Sweep<yield, true> sweep(all_, entries_, member, 0, row);
            const int32_t count = sweep.run(member, group_);
            if (!sweep.touched(group_.band))
                return screen_.doubts().empty() ? count : count + exact_test(member, row + count);
            // The second sweep cannot touch the band again.
            for (int64_t k = 0; k < group_.count; k += lanes)
                screen_.doubt_lanes(k, sweep.in_band(sweep.excess(k), group_.band), member);
        }
    }

    HWY_NOINLINE int32_t exact_test(int32_t member, int32_t *out) const {
        const Grid &grid = group_.frame->grid;
        const int32_t i = particle(member);
        const Shift own_wraps = worker_.index.rows().wraps_of(i, grid, scene_.snapshot.positions);
        const std::span runs(all_.runs, group_.runs);
        int32_t count = 0;
        for (const int32_t number : screen_.doubts()) {
            const int32_t j = particle(number);
            const Shift image = std::ranges::upper_bound(runs, number, {}, &ImageRun::end)->image;
            const Shift shift = grid.shift_of(to_vector(image)) + own_wraps -
                                worker_.index.sources().wraps_of(j, grid, scene_.sources.positions);
            const PairDecision decision = scene_.exact_test(*group_.frame)(i, j, shift);
            if (decision.listed)
                out[count++] = (shifted_ && !worker_.draft ? number : entries_[number]) |
                               static_cast<int32_t>(decision.bits);
        }
        return count;
    }

    HWY_INLINE int32_t particle(int32_t candidate) const {
        return all_.entries[candidate] - worker_.job.list.index_base;
    }

    HWY_INLINE Shift shift_of(const ImageRun &run) const {
        return is_zero(run.image) ? Shift{} : group_.frame->grid.shift_of(to_vector(run.image));
    }

    HWY_INLINE void look_up_shifts() const {
        const Candidates all = all_;
        const Shift *wraps = worker_.has_wraps ? worker_.index.sources().wraps : nullptr;
        const int32_t base = worker_.job.list.index_base;
        int32_t k = group_.two_sets ? group_.members : 0;
        for (const ImageRun run : std::span(all.runs, group_.runs))
            for (const Shift image = shift_of(run); k < run.end; k++)
                all.shifts[k] = wraps ? image - wraps[all.entries[k] - base] : image;
    }

    HWY_INLINE void make_words() const {
        const Candidates all = all_;
        const WordFormat format = worker_.draft->format;
        int32_t k = 0;
        for (const ImageRun run : std::span(all.runs, group_.runs)) {
            const Ints image = hn::Set(ints, format.word_of(shift_of(run)));
            for (; k < run.end; k += lanes)
                hn::StoreU(hn::Add(hn::LoadU(ints, all.entries + k), image), ints, all.words + k);
            k = run.end;
        }
        const Shift *wraps = worker_.index.sources().wraps;
        const int32_t base = worker_.job.list.index_base;
        const int32_t count = worker_.has_wraps ? group_.count : 0;
        for (k = group_.two_sets ? group_.members : 0; k < count; k++)
            all.words[k] =
                wrapping_difference(all.words[k], format.word_of(wraps[all.entries[k] - base]));
    }

    // The row has room for a whole vector more.
    HWY_INLINE void add_own_wraps(int32_t i, int32_t *row, int32_t count) const {
        const int32_t word = worker_.draft->format.word_of(worker_.index.rows().wraps[i]);
        for (int32_t k = 0; word != 0 && k < count; k += lanes)
            hn::StoreU(hn::Add(hn::LoadU(ints, row + k), hn::Set(ints, word)), ints, row + k);
    }

    HWY_INLINE void clear_shifts(int32_t i, int32_t count, int64_t first) const {
        const ListView list = worker_.job.list;
        if (list.stride == 1 && !list.images)
            std::fill_n(list.shifts + first, count, Shift{});
        else
            for (int32_t k = 0; k < count; k++)
                list.set_shift(first + k * list.stride, {}, i, scene_.state->reported);
    }

    template <Yield yield>
    HWY_INLINE void copy_row(int32_t i, int32_t count, int64_t first) const {
        const ListView list = worker_.job.list;
        const Candidates all = all_;
        if constexpr (yield == Yield::entries) {
            if (list.stride == 1)
                std::copy_n(all.row, count, list.neighbors + first);
            else
                for (int32_t k = 0; k < count; k++)
                    list.neighbors[first + k * list.stride] = all.row[k];
            return;
        }
        const Shift own_wraps = worker_.index.rows().wraps[i];
        if (list.stride == 1 && !list.images) {
            each_number(count, first, 1, [&](int64_t slot, uint32_t number) {
                list.shifts[slot] = all.shifts[number] + own_wraps;
            });
        } else {
            each_number(count, first, list.stride, [&](int64_t slot, uint32_t number) {
                list.set_shift(slot, all.shifts[number] + own_wraps, i, scene_.state->reported);
            });
        }
    }

    // Writes the entries of a row that is held as numbers of candidates, with their marks.
    template <class Visit>
    HWY_INLINE void each_number(int32_t count, int64_t slot, int64_t stride,
                                const Visit &visit) const {
        const int32_t *row = all_.row;
        const int32_t *entries = all_.entries;
        int32_t *neighbors = worker_.job.list.neighbors;
        const uint32_t mask = worker_.job.list.index_mask;
        for (int32_t k = 0; k < count; k++, slot += stride) {
            const auto marked = static_cast<uint32_t>(row[k]);
            neighbors[slot] = entries[marked & mask] | static_cast<int32_t>(marked & ~mask);
            visit(slot, marked & mask);
        }
    }

    Worker &worker_;
    const Scene &scene_;
    const Candidates &all_;
    const Gathered &group_;
    RowScreen screen_;
    const bool shifted_;
    const int32_t *const entries_;
};

// False if the search should stop.
HWY_NOINLINE bool write_rows(Worker &worker, const Gathered &group) {
    if (worker.needed_capacity > 0)
        return false;
    GroupRows(worker, group).write();
    // A whole batch of very long rows could take seconds past the limit.
    return group.count < 4096 || worker.writer.report() <= worker.job.entry_limit;
}
