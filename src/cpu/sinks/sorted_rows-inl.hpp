// This RowSink makes sorted rows without sorting any row. kernels.cpp includes this file once per
// instruction set.
//
// The members of a group share their candidates. The sweep leaves a word for each candidate, with a
// bit for each of up to 32 members. The candidates that have any bit are sorted once, and each row
// is then packed from them in that order.

class SortedRows {
  public:
    // Without `words`, the rows get the writer's shifts.
    HWY_INLINE SortedRows(const GroupRows &group, const int32_t *words)
        : group_(group), words_(words), scratch_(&group.writer->sort) {
        scratch_->candidates = group.hits->candidates();
        clear();
    }

    HWY_INLINE BitCursor open_row(int32_t member) const {
        return {scratch_->members, bit_of(member), scratch_, marked_};
    }

    HWY_INLINE void close_row(int32_t member, BitCursor row) {
        row.begin();
        scratch_->has_row_bits = false;
        marked_ = row.marked_count;
        if (member + 1 - first_member_ == 32 || member + 1 == group_.hits->members() ||
            marked_ > group_.hits->candidates())
            write_rows(member + 1);
    }

  private:
    HWY_INLINE static int32_t bit_of(int32_t member) {
        return static_cast<int32_t>(1U << member % 32);
    }

    HWY_INLINE void clear() {
        std::fill_n(scratch_->members, group_.hits->candidates() + 4 * lanes, 0);
        marked_ = 0;
    }

    HWY_NOINLINE void write_rows(int32_t end) {
        const int64_t count = sort_candidates();
        const SortScratch &scratch = *scratch_;
        for (int32_t member = first_member_; member < end; member++)
            if (words_)
                pack(WordRows{group_, scratch.values}, member, count);
            else
                pack(ShiftedRows{group_}, member, count);
        first_member_ = end;
        if (end < group_.hits->members())
            clear();
    }

    template <class Rows>
    HWY_INLINE void pack(const Rows &rows, int32_t member, int64_t count) const {
        auto row = rows.open_row(member);
        ValueCursor cursor{{scratch_->values}, row.out};
        const int32_t *members = scratch_->sorted_members;
        const Ints bit = hn::Set(ints, bit_of(member));
        const auto hits = [&](int64_t k) HWY_ATTR {
            return VectorHits<Mask>{k, hn::TestBit(hn::Load(ints, members + k), bit),
                                    hn::Zero(ints)};
        };
        int64_t k = 0;
        for (; k + 3 * lanes < count; k += 4 * lanes)
            cursor.take(hits(k), hits(k + lanes), hits(k + 2 * lanes), hits(k + 3 * lanes));
        for (; k < count; k += lanes)
            cursor.take(hits(k));
        row.count = cursor.count;
        rows.close_row(member, row);
    }

    // Fills the scratch's values and sorted members, and returns how many there are.
    HWY_INLINE int64_t sort_candidates() const {
        const SortScratch scratch = *scratch_;
        const ListView list = group_.target().list;
        const int32_t *entries = group_.hits->entries();
        const int32_t candidates = group_.hits->candidates();
        int64_t count = 0;
        for (int32_t k = 0; k < candidates; k++) {
            scratch.items[count] = sort_item(static_cast<uint32_t>(entries[k]), k);
            count += scratch.members[k] != 0 ? 1 : 0;
        }
        for (int64_t k = 0; k < marked_; k++) {
            const SortScratch::Marked &hit = scratch.marked[k];
            scratch.items[count++] =
                sort_item(list.sort_key(entries[hit.candidate] | hit.marks), candidates + k);
        }
        uint64_t *items = sort_by_key(group_.writer->kernels, scratch.items, scratch.spare, count);
        const auto hit_of = [&](int64_t number) {
            return number < candidates ? SortScratch::Marked{static_cast<int32_t>(number), 0,
                                                             scratch.members[number]}
                                       : scratch.marked[number - candidates];
        };
        if (group_.writer->shifts && group_.hits->may_be_shifted())
            order_images(items, count, [&](int64_t number) {
                return group_.writer->shifts[hit_of(number).candidate];
            });
        const int32_t *words = words_;
        for (int64_t k = 0; k < count; k++) {
            const SortScratch::Marked hit = hit_of(static_cast<uint32_t>(items[k]));
            scratch.values[k] = (words ? words[hit.candidate] : hit.candidate) | hit.marks;
            scratch.sorted_members[k] = hit.members;
        }
        hn::StoreU(hn::Zero(ints), ints, scratch.values + count);
        hn::StoreU(hn::Zero(ints), ints, scratch.sorted_members + count);
        return count;
    }

    GroupRows group_;
    const int32_t *words_;
    SortScratch *scratch_;
    int32_t first_member_ = 0;
    int64_t marked_ = 0;
};
