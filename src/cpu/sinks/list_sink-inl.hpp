// This GroupSink makes lists, with the cheapest RowSink that serves each group. kernels.cpp
// includes this file once per instruction set.

class ListSink {
  public:
    HWY_INLINE explicit ListSink(ListWriter &writer) : writer_(writer) {}

    // Prefetches the rows' counts and offsets, which lie scattered in the caller's order.
    HWY_INLINE void expect(std::span<const int32_t> rows) const {
        const ListView &list = writer_.placer.target().list;
        for (const int32_t i : rows) {
            hwy::Prefetch(list.total_counts + i);
            hwy::Prefetch(list.offsets + i);
        }
    }

    HWY_NOINLINE bool take(GroupHits &hits) {
        const GroupRows group{&writer_, &hits};
        if (writer_.placer.target().only_counts()) {
            CountedRows rows{group};
            hits.sweep(rows);
        } else if (writer_.sort.members) {
            write_sorted(hits, group);
        } else if (!writer_.shifts || !hits.may_be_shifted()) {
            write_words(hits, {group, hits.entries()});
        } else if (writer_.word_format) {
            make_words(hits);
            write_words(hits, {group, writer_.words});
        } else {
            look_up_shifts(hits);
            ShiftedRows rows{group};
            hits.sweep(rows);
        }
        writer_.placer.log({hits.entries(), hits.entries() + hits.members()});
        // Large groups check the entry limit at once, since a batch of them could take seconds.
        return hits.candidates() < 4096 || writer_.placer.report();
    }

  private:
    HWY_INLINE void write_words(GroupHits &hits, WordRows rows) const {
        const bool words_are_final = writer_.word_format ? !hits.row_wraps() : !writer_.shifts;
        if (!words_are_final || !writer_.placer.appends()) {
            hits.sweep(rows);
            return;
        }
        AppendedRows appended(rows);
        hits.sweep(appended);
        appended.close_group();
    }

    HWY_NOINLINE void write_sorted(GroupHits &hits, const GroupRows &group) const {
        const bool shifted = writer_.shifts && hits.may_be_shifted();
        if (shifted)
            look_up_shifts(hits);
        if (shifted && writer_.word_format)
            make_words(hits);
        SortedRows rows(group, !shifted              ? hits.entries()
                               : writer_.word_format ? writer_.words
                                                     : nullptr);
        hits.sweep(rows);
    }

    HWY_INLINE void look_up_shifts(const GroupHits &hits) const {
        Shift *shifts = writer_.shifts;
        const int32_t *entries = hits.entries();
        const Shift *wraps = hits.source_wraps();
        const int32_t base = writer_.placer.target().list.index_base;
        hits.each_image([&](int32_t begin, int32_t end, Shift image) {
            for (int32_t k = larger(begin, hits.first_source()); k < end; k++)
                shifts[k] = wraps ? image - wraps[entries[k] - base] : image;
        });
        if (const ListView &list = writer_.placer.target().list; list.images && !list.shifts)
            look_up_images(hits);
    }

    HWY_NOINLINE void look_up_images(const GroupHits &hits) const {
        const Shift *shifts = writer_.shifts;
        int32_t *steps = writer_.words;
        ShiftRange range;
        if (hits.source_wraps()) {
            for (int32_t k = hits.first_source(), count = hits.candidates(); k < count; k++) {
                range.add(shifts[k]);
                steps[k] = static_cast<int32_t>(image_step(shifts[k]));
            }
        } else {
            hits.each_image([&](int32_t begin, int32_t end, Shift image) {
                range.add(image);
                std::fill(steps + begin, steps + end, static_cast<int32_t>(image_step(image)));
            });
        }
        writer_.range = range;
    }

    HWY_INLINE void make_words(const GroupHits &hits) const {
        int32_t *words = writer_.words;
        const int32_t *entries = hits.entries();
        const WordFormat format = *writer_.word_format;
        hits.each_image([&](int32_t begin, int32_t end, Shift image) HWY_ATTR {
            const Ints word = hn::Set(ints, format.word_of(image));
            for (int32_t k = begin; k < end; k += lanes)
                hn::StoreU(hn::Add(hn::LoadU(ints, entries + k), word), ints, words + k);
        });
        const Shift *wraps = hits.source_wraps();
        const int32_t base = writer_.placer.target().list.index_base;
        for (int32_t k = hits.first_source(), count = wraps ? hits.candidates() : 0; k < count; k++)
            words[k] = wrapping_difference(words[k], format.word_of(wraps[entries[k] - base]));
    }

    ListWriter &writer_;
};
