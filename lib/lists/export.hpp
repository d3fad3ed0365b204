// Copies a list into the caller's arrays, in another layout or with wider integers.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/lists/list_view.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

// Wraps an array of 32-bit or 64-bit integers, which may be null.
struct Integers {
    void *data;
    int32_t bytes;

    NBOR_INLINE void set(int64_t k, int64_t value) const {
        if (data && bytes == 8)
            static_cast<int64_t *>(data)[k] = value;
        else if (data)
            static_cast<int32_t *>(data)[k] = static_cast<int32_t>(value);
    }
};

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

// The target has its defaults filled in, and is known to be large enough.
struct ExportRow {
    nbor_list list;
    nbor_export_target target;
    const int64_t *sums; // For NBOR_CSR, these count the entries before each row.
    int32_t index_base;

    template <class Team>
    NBOR_HD void operator()(int64_t i, const Team &team) const {
        const bool padded = target.layout == NBOR_PADDED;
        const bool transposed = target.layout == NBOR_TRANSPOSED;
        const int64_t first = padded       ? i * target.pitch + target.leading_words
                              : transposed ? i
                                           : sums[i];
        const int64_t stride = transposed ? target.pitch : 1;
        const int64_t count = list.total_counts[i];
        const int64_t width = padded       ? target.pitch - target.leading_words
                              : transposed ? target.capacity / target.pitch
                                           : count;
        const RowCopy<Team> copy{team,   list.offsets[i], list.stride, first,
                                 stride, count,           width,       target.leading_words};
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
        integers(target.counts).set(i, list.counts[i]);
        integers(target.total_counts).set(i, count);
        if (target.offsets)
            target.offsets[i] = first;
    }

    NBOR_INLINE Integers integers(void *data) const { return {data, target.index_bytes}; }

    template <class Index, class Team>
    NBOR_INLINE void copy_indices(int64_t i, const RowCopy<Team> &copy) const {
        const auto fill = static_cast<Index>(target.fill);
        auto *neighbors = static_cast<Index *>(target.neighbors);
        // Marks can set an entry's top bit, which must not be extended as a sign.
        copy.template values<1>(reinterpret_cast<const uint32_t *>(list.neighbors), neighbors,
                                fill);
        copy.template values<3>(list.shifts, static_cast<Index *>(target.shifts), Index{0});
        copy.constant(static_cast<Index>(i + index_base), static_cast<Index *>(target.row_indices),
                      fill);
        // Each leading word is written by the lane that filled it above, so no sync is needed.
        for (int64_t k = copy.team.lane; neighbors && k < copy.leading; k += Team::size)
            neighbors[copy.to - 1 - k] = static_cast<Index>(k == 0 ? list.counts[i] : copy.count);
    }

    template <class Real, class Team>
    NBOR_INLINE void copy_reals(const RowCopy<Team> &copy) const {
        copy.template values<3>(static_cast<const Real *>(list.vectors),
                                static_cast<Real *>(target.vectors), Real{0});
        copy.template values<1>(static_cast<const Real *>(list.distances),
                                static_cast<Real *>(target.distances), Real{0});
    }
};

template <class Executor>
void queue_export(Executor &executor, Buffer<char> &storage, const nbor_list &list,
                  const nbor_export_target &target, int32_t index_base) {
    int64_t *sums = nullptr;
    if (target.layout == NBOR_CSR) {
        ScratchSpan scratch;
        carve(storage, [&](Carver &carver) {
            sums = carver.take<int64_t>(list.rows + 1);
            scratch = carver.take_scratch(executor.scan_bytes(list.rows + 1));
        });
        sums = target.offsets ? target.offsets : sums;
        executor.scan(list.total_counts, sums, list.rows + 1, scratch);
    }
    nbor_export_target rest = target;
    rest.offsets = sums ? nullptr : target.offsets;
    executor.run(each_row(list.rows, ExportRow{list, rest, sums, index_base}));
}

} // namespace nbor
