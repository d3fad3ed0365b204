// These sinks make a list's rows. kernels.cpp includes this file once per instruction set.

// Holds what the RowSinks below have in common.
struct GroupRows {
    ListWriter *writer;
    const GroupHits *hits;

    HWY_INLINE RowPlacer &placer() const { return writer->placer; }
    HWY_INLINE const RowTarget &target() const { return writer->placer.target(); }
};

struct CountedRows : GroupRows {
    HWY_INLINE static CountingCursor open_row(int32_t) { return {}; }

    HWY_INLINE void close_row(int32_t member, CountingCursor row) const {
        placer().place(hits->particle(member), static_cast<int32_t>(row.count));
    }
};

// Writes one 32-bit word for each entry. That serves a draft, or a group that needs no shifts.
struct WordRows : GroupRows {
    const int32_t *words;

    HWY_INLINE ValueCursor open_row(int32_t member) const {
        placer().prefetch(hits->particle(member));
        int32_t *const in_place = placer().next_row(hits->candidates() + lanes);
        return {{words}, in_place ? in_place : writer->row};
    }

    HWY_INLINE void close_row(int32_t member, const ValueCursor &row) const {
        const int32_t i = hits->particle(member);
        const auto count = static_cast<int32_t>(row.count);
        if (const Shift *wraps = hits->row_wraps())
            add_to_words(writer->word_format->word_of(wraps[i]), row);
        const int64_t first = placer().place(i, count);
        if (first == RowPlacer::no_slot)
            return;
        if (row.out == writer->row)
            copy_words(count, first);
        if (writer->shifts && !writer->word_format)
            clear_shifts(i, count, first);
    }

  private:
    HWY_INLINE static void add_to_words(int32_t word, ValueCursor row) {
        for (int64_t k = 0; word != 0 && k < row.count; k += lanes)
            hn::StoreU(hn::Add(hn::LoadU(ints, row.out + k), hn::Set(ints, word)), ints,
                       row.out + k);
    }

    HWY_INLINE void copy_words(int32_t count, int64_t first) const {
        const ListView list = target().list;
        const int32_t *row = writer->row;
        if (list.stride == 1)
            std::copy_n(row, count, list.neighbors + first);
        else
            for (int32_t k = 0; k < count; k++)
                list.neighbors[first + k * list.stride] = row[k];
    }

    HWY_INLINE void clear_shifts(int32_t i, int32_t count, int64_t first) const {
        const ListView list = target().list;
        if (list.stride != 1) {
            for (int32_t k = 0; k < count; k++)
                list.set_shift(first + k * list.stride, {}, i, *target().faults);
            return;
        }
        if (list.shifts)
            std::fill_n(list.shifts + first, count, Shift{});
        if (list.images)
            std::fill_n(list.images + first, count, uint16_t{NBOR_IMAGE_COUNT / 2});
    }
};

// Handles the usual case of WordRows with its state in registers, appending rows as they are swept.
class AppendedRows {
  public:
    HWY_INLINE explicit AppendedRows(const WordRows &rows)
        : rows_(&rows), words_(rows.words), entries_(rows.hits->entries()),
          neighbors_(rows.target().list.neighbors), counts_(rows.target().list.total_counts),
          offsets_(rows.target().list.offsets), base_(rows.target().list.index_base) {
        take_stretch();
    }

    HWY_INLINE ValueCursor open_row(int32_t) const {
        if (HWY_UNLIKELY(next_ > last_start_))
            return {{words_}, rows_->writer->row};
        RowPlacer::prefetch_after(neighbors_ + next_);
        return {{words_}, neighbors_ + next_};
    }

    HWY_INLINE void close_row(int32_t member, const ValueCursor &row) {
        if (HWY_UNLIKELY(next_ > last_start_)) {
            close_elsewhere(*rows_, next_, member, row.count);
            take_stretch();
            return;
        }
        const int32_t i = entries_[member] - base_;
        counts_[i] = static_cast<int32_t>(row.count);
        offsets_[i] = next_;
        next_ += row.count;
    }

    HWY_INLINE void close_group() const { rows_->placer().advance_to(next_); }

  private:
    HWY_INLINE void take_stretch() {
        const auto [next, end] = rows_->placer().stretch();
        next_ = next;
        last_start_ = end - (rows_->hits->candidates() + lanes);
    }

    HWY_NOINLINE static void close_elsewhere(const WordRows &rows, int64_t next, int32_t member,
                                             int64_t count) {
        rows.placer().advance_to(next);
        rows.close_row(member, {{rows.words}, rows.writer->row, count});
    }

    const WordRows *rows_;
    const int32_t *words_, *entries_;
    int32_t *neighbors_, *counts_;
    int64_t *offsets_;
    int32_t base_;
    int64_t next_ = 0;
    int64_t last_start_ = 0; // A row that starts by this slot fits the stretch, however long it is.
};

// Writes rows with shifts. The sweep yields candidate numbers, which look up each entry and shift.
struct ShiftedRows : GroupRows {
    HWY_INLINE NumberCursor open_row(int32_t member) const {
        placer().prefetch(hits->particle(member));
        return {{}, writer->row};
    }

    // Inside the sweep, the loop over entries would keep its values on the stack.
    HWY_NOINLINE void close_row(int32_t member, NumberCursor row) const {
        const int32_t i = hits->particle(member);
        const int64_t first = placer().place(i, static_cast<int32_t>(row.count));
        if (first == RowPlacer::no_slot)
            return;
        const ListView list = target().list;
        const Shift *shifts = writer->shifts;
        const Shift own_wraps = hits->row_wraps() ? hits->row_wraps()[i] : Shift{};
        if (list.images && !list.shifts && writer->range.has_images_with(own_wraps)) {
            const int32_t *steps = writer->words;
            const uint32_t own = NBOR_IMAGE_COUNT / 2 + image_step(own_wraps);
            write_entries({row.out, row.out + row.count}, first, list.stride,
                          [&](int64_t slot, uint32_t number) {
                              list.images[slot] = static_cast<uint16_t>(own + steps[number]);
                          });
            return;
        }
        int64_t written = 0;
        if (HWY_TARGET != HWY_SCALAR && list.stride == 1 && !list.images) {
            // A store of four lanes reaches into the next slot, so the last entry is left for
            // below.
            written = larger<int64_t>(row.count - 1, 0);
            const hn::CappedTag<int32_t, 4> four;
            const int32_t own[] = {own_wraps.a, own_wraps.b, own_wraps.c, 0};
            const auto wraps = hn::LoadU(four, own);
            write_entries({row.out, row.out + written}, first, 1,
                          [&](int64_t slot, uint32_t number) HWY_ATTR {
                              hn::StoreU(hn::Add(hn::LoadU(four, &shifts[number].a), wraps), four,
                                         &list.shifts[slot].a);
                          });
        }
        write_entries({row.out + written, row.out + row.count}, first + written, list.stride,
                      [&](int64_t slot, uint32_t number) {
                          list.set_shift(slot, shifts[number] + own_wraps, i, *target().faults);
                      });
    }

  private:
    // Calls also(slot, number) for each entry that it writes.
    template <class Also>
    HWY_INLINE void write_entries(std::span<const int32_t> numbers, int64_t slot, int64_t stride,
                                  const Also &also) const {
        const int32_t *entries = hits->entries();
        int32_t *neighbors = target().list.neighbors;
        const uint32_t mask = target().list.index_mask;
        for (const int32_t number : numbers) {
            const auto marked = static_cast<uint32_t>(number);
            neighbors[slot] = entries[marked & mask] | static_cast<int32_t>(marked & ~mask);
            also(slot, marked & mask);
            slot += stride;
        }
    }
};
