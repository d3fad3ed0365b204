// Copies a list into the caller's arrays, in another layout or with wider integers.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/lists/reverse_entries.hpp"

namespace nbor {

// Copies one row, one array at a time. A slot may hold several numbers. Null targets are skipped.
template <class Team>
struct RowCopy {
    const Team &team;
    int64_t from, from_stride;
    int64_t to, to_stride;
    int64_t count, width, leading;

    template <int numbers, class From, class To>
    NBOR_INLINE void values(const From *source, To *target, To fill) const {
        if (!target)
            return;
        const From *__restrict in = source + numbers * from;
        To *__restrict out = target + numbers * to;
        const int64_t end = numbers * count;
        if (from_stride == 1 && to_stride == 1)
            for (int64_t k = team.lane; k < end; k += Team::size)
                out[k] = static_cast<To>(in[k]);
        else
            for (int64_t k = team.lane; k < count; k += Team::size)
                for (int number = 0; number < numbers; number++)
                    out[numbers * k * to_stride + number] =
                        static_cast<To>(in[numbers * k * from_stride + number]);
        fill_unused<numbers>(out, fill);
    }

    template <class To>
    NBOR_INLINE void constant(To value, To *target, To fill) const {
        if (!target)
            return;
        for (int64_t k = team.lane, end = count, step = to_stride, first = to; k < end;
             k += Team::size)
            target[first + k * step] = value;
        fill_unused<1>(target + to, fill);
    }

    template <int numbers, class To>
    NBOR_INLINE void fill_unused(To *out, To fill) const {
        for (int number = 0; number < numbers; number++) {
            for (int64_t k = count + team.lane; k < width; k += Team::size)
                out[numbers * k * to_stride + number] = fill;
            for (int64_t k = team.lane; k < leading; k += Team::size)
                out[numbers * (-1 - k) + number] = fill;
        }
    }
};

// Says what row_indices holds in the unused slots of a matrix.
enum class UnusedRowIndex { fill, own };

struct ExportRow {
    ExportedRows rows;
    UnusedRowIndex unused_row_index;

    template <class Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        const nbor_list &list = rows.list;
        const nbor_export_target &target = rows.target;
        const ExportedRow row = rows[i];
        const RowCopy<Team> copy{team,       list.offsets[i], list.stride, row.first,
                                 row.stride, row.kept,        row.width,   target.leading_words};
        if (target.index_bytes == 8)
            copy_indices<int64_t>(i, copy);
        else
            copy_indices<int32_t>(i, copy);
        if (list.precision == NBOR_F64)
            copy_reals<double>(copy);
        else
            copy_reals<float>(copy);
        if (team.lane != 0)
            return;
        rows.integers(target.counts).set(i, list.counts[i]);
        rows.integers(target.total_counts).set(i, row.count);
        if (target.offsets && target.layout != NBOR_CSR)
            target.offsets[i] = row.first;
    }

    template <class Index, class Team>
    NBOR_INLINE void copy_indices(int64_t i, const RowCopy<Team> &copy) const {
        const nbor_list &list = rows.list;
        const nbor_export_target &target = rows.target;
        const auto fill = static_cast<Index>(target.fill);
        const auto row_index = static_cast<Index>(i + rows.index_base);
        auto *neighbors = static_cast<Index *>(target.neighbors);
        // Marks can set an entry's top bit, which must not be extended as a sign.
        copy.template values<1>(reinterpret_cast<const uint32_t *>(list.neighbors), neighbors,
                                fill);
        copy.template values<3>(list.shifts, static_cast<Index *>(target.shifts), Index{0});
        copy.constant(row_index, static_cast<Index *>(target.row_indices),
                      unused_row_index == UnusedRowIndex::own ? row_index : fill);
        // Each leading word is written by the lane that filled it above, so no sync is needed.
        for (int64_t k = copy.team.lane; neighbors && k < copy.leading; k += Team::size)
            neighbors[copy.to - 1 - k] = static_cast<Index>(k == 0 ? list.counts[i] : copy.count);
    }

    template <class Real, class Team>
    NBOR_INLINE void copy_reals(const RowCopy<Team> &copy) const {
        copy.template values<3>(static_cast<const Real *>(rows.list.vectors),
                                static_cast<Real *>(rows.target.vectors), Real{0});
        copy.template values<1>(static_cast<const Real *>(rows.list.distances),
                                static_cast<Real *>(rows.target.distances), Real{0});
    }
};

// Returns the rows with their sums.
template <class Executor>
ExportedRows queue_export(Executor &executor, Buffer<char> &storage, ExportedRows rows,
                          UnusedRowIndex unused_row_index) {
    const nbor_export_target &target = rows.target;
    const int64_t count = rows.list.rows;
    if (target.layout == NBOR_CSR) {
        int64_t *sums = nullptr;
        ScratchSpan scratch;
        carve(storage, [&](Carver &carver) {
            sums = carver.take<int64_t>(count + 1);
            scratch = carver.take_scratch(executor.scan_bytes(count + 1));
        });
        rows.sums = sums = target.offsets ? target.offsets : sums;
        executor.scan(rows.list.total_counts, sums, count + 1, scratch);
    }
    executor.run(each_row(count, ExportRow{rows, unused_row_index}));
    if (target.reverse)
        executor.run(each_row(count, ReverseRow{rows}));
    return rows;
}

} // namespace nbor
