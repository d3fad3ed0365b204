// Defines a pass of the search into a list or its draft, and what each of its threads holds.
#pragma once

#include "src/cpu/runtime/kernels.hpp"
#include "src/cpu/sinks/draft.hpp"
#include "src/cpu/sinks/member_bits.hpp"
#include "src/cpu/sinks/row_placer.hpp"

namespace nbor::cpu {

// These arrays serve SortedRows, and are null unless rows are sorted.
struct SortScratch : MemberBits {
    uint64_t *items, *spare;
    int32_t *values, *sorted_members;

    static SortScratch in(Carver &carver, int64_t candidates, bool with_marks) {
        const int64_t all = candidates + most_marked(candidates, with_marks);
        return {MemberBits::in(carver, candidates, with_marks), carver.take<uint64_t>(all),
                carver.take<uint64_t>(all), carver.take<int32_t>(all), carver.take<int32_t>(all)};
    }
};

// Bounds the shifts of a group's candidates, which spares testing each entry's against the table.
struct ShiftRange {
    Shift low{INT32_MAX, INT32_MAX, INT32_MAX}, high{INT32_MIN, INT32_MIN, INT32_MIN};

    NBOR_INLINE void add(Shift shift) {
        low = {smaller(low.a, shift.a), smaller(low.b, shift.b), smaller(low.c, shift.c)};
        high = {larger(high.a, shift.a), larger(high.b, shift.b), larger(high.c, shift.c)};
    }

    NBOR_INLINE bool has_images_with(Shift own) const {
        const auto fits = [&](int row) {
            return int64_t{low[row]} + own[row] >= -NBOR_IMAGE_MAX_SHIFT &&
                   int64_t{high[row]} + own[row] <= NBOR_IMAGE_MAX_SHIFT;
        };
        return fits(0) && fits(1) && fits(2);
    }
};

struct ListWriter {
    RowPlacer placer;
    const WordFormat *word_format; // The format is null unless the target is a draft.
    const Kernels &kernels;

    int32_t *row; // This holds a row that cannot be written in place.

    // Both arrays hold each candidate's shift, before the row's own wraps are added. For a draft,
    // `words` packs it together with the entry. With images alone, it is the image_step.
    Shift *shifts;
    int32_t *words;

    SortScratch sort;
    ShiftRange range{}; // This is kept only for a list with images and no shifts.

    bool search(Gatherer &gatherer, int32_t begin, int32_t end) {
        kernels.write_rows(gatherer, *this, begin, end);
        return placer.report();
    }
};

struct ListPass {
    RowTarget target;
    const WordFormat *word_format;
    const Kernels &kernels;

    bool wants_shifts() const { return target.with_shifts && !target.only_counts(); }

    // A candidate's number may share 32 bits with its marks, which can leave it as few as 29.
    int64_t most_candidates() const {
        return smaller<int64_t>(target.list.index_mask, max_row_entries) - 4 * max_lanes;
    }

    ListWriter for_thread(Carver &carver, int64_t candidates, int threads) const {
        const int64_t n = with_overhang(candidates);
        // Unaligned stores across a page are slow: a row that straddles one can add a fifth to a
        // build.
        return {RowPlacer(target, threads),
                word_format,
                kernels,
                carver.take_from_page_start<int32_t>(n),
                target.with_shifts ? carver.take<Shift>(n) : nullptr,
                target.with_shifts ? carver.take<int32_t>(n) : nullptr,
                target.list.sorted && !target.only_counts()
                    ? SortScratch::in(carver, n, target.list.index_mask != UINT32_MAX)
                    : SortScratch{}};
    }

    void restart() const { *target.counters = {}; }
};

} // namespace nbor::cpu
