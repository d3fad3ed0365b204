// Turns a group's candidates into its members' rows. Included once per instruction set, by
// kernels.cpp.

class GroupRows {
  public:
    HWY_INLINE GroupRows(Worker &worker, const Gathered &group)
        : worker_(worker), scene_(worker.job.scene), all_(worker.candidates), group_(group),
          screen_(worker, group) {}

    HWY_INLINE void write() {
        if (worker_.job.placement == Placement::nowhere) {
            write_as<Yield::count>();
        } else if (all_.shifts) {
            look_up_shifts();
            write_as<Yield::numbers>();
        } else {
            write_as<Yield::entries>();
        }
        worker_.writer.count_candidates(int64_t{group_.members} * group_.count);
    }

  private:
    template <Yield yield>
    HWY_NOINLINE void write_as() {
        RowWriter &writer = worker_.writer;
        const bool meets_ghosts = group_.first_ghost < group_.count;
        const bool plain = Screen::is_plain(scene_.rule, scene_.input, meets_ghosts);
        for (int32_t member = 0; member < group_.members; member++) {
            if (yield != Yield::count)
                writer.prefetch(particle(member));
            int32_t *const in_place =
                yield == Yield::entries ? writer.next_row(group_.count + lanes) : nullptr;
            int32_t *const row = in_place ? in_place : all_.row;
            Sweep<yield, false> sweep(all_, member, -(group_.r2 + group_.band), row);
            int32_t count = plain ? sweep.run(member, group_) : 0;
            if (!plain || sweep.touched(group_.band))
                count = screened_row<yield>(member, row);
            const int32_t i = particle(member);
            const int64_t first = writer.place(i, count);
            if (yield != Yield::count && !in_place && first != RowWriter::no_slot)
                copy_row<yield>(i, count, first);
        }
    }

    template <Yield yield>
    HWY_NOINLINE int32_t screened_row(int32_t member, int32_t *row) {
        screen_.prepare(member);
        while (true) {
            Sweep<yield, true> sweep(all_, member, 0, row);
            const int32_t count = sweep.run(member, group_);
            if (!sweep.touched(group_.band))
                return screen_.doubts().empty() ? count : count + judge(member, row + count);
            // The second sweep cannot touch the band again.
            for (int64_t k = 0; k < group_.count; k += lanes)
                screen_.doubt_lanes(k, sweep.in_band(sweep.excess(k), group_.band), member);
        }
    }

    HWY_NOINLINE int32_t judge(int32_t member, int32_t *out) const {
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
            const Verdict verdict = scene_.judge(*group_.frame)(i, j, shift);
            if (verdict.listed)
                out[count++] = (all_.shifts ? number : all_.entries[number]) |
                               static_cast<int32_t>(verdict.bits);
        }
        return count;
    }

    HWY_INLINE int32_t particle(int32_t candidate) const {
        return all_.entries[candidate] - worker_.job.list.index_base;
    }

    HWY_INLINE void look_up_shifts() const {
        const Candidates all = all_;
        const Shift *wraps = worker_.index.sources().wraps;
        const int32_t base = worker_.job.list.index_base;
        for (int32_t run = 0, k = group_.apart ? group_.members : 0; run < group_.runs; run++) {
            const Shift image = group_.frame->grid.shift_of(to_vector(all.runs[run].image));
            for (const int32_t end = all.runs[run].end; k < end; k++)
                all.shifts[k] = image - wraps[all.entries[k] - base];
        }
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
        SharedFault &faults = scene_.state->reported;
        for (int32_t k = 0; k < count; k++) {
            const auto marked = static_cast<uint32_t>(all.row[k]);
            const uint32_t number = marked & list.index_mask;
            const int64_t slot = first + k * list.stride;
            list.neighbors[slot] = all.entries[number] | static_cast<int32_t>(marked - number);
            list.set_shift(slot, all.shifts[number] + own_wraps, i, faults);
        }
    }

    Worker &worker_;
    const Scene &scene_;
    const Candidates &all_;
    const Gathered &group_;
    RowScreen screen_;
};

HWY_NOINLINE void write_rows(Worker &worker, const Gathered &group) {
    GroupRows(worker, group).write();
}
