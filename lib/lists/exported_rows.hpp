// Says where each row of a list goes in the caller's arrays, and how much of it fits.
#pragma once

#include "lib/lists/list_view.hpp"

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

struct ExportedRow {
    int64_t first, stride;
    int64_t count; // The list has this many entries,
    int64_t kept;  // of which this many fit
    int64_t width; // into the row's slots.

    NBOR_INLINE int64_t slot(int64_t k) const { return first + k * stride; }
};

// The target has its defaults filled in, and a matrix is known to fit its capacity.
struct ExportedRows {
    nbor_list list;
    nbor_export_target target;
    const int64_t *sums; // For NBOR_CSR, these count the entries before each row.
    int32_t index_base;

    NBOR_INLINE ExportedRow operator[](int64_t i) const {
        const int64_t count = list.total_counts[i];
        if (target.layout == NBOR_CSR) {
            const int64_t kept = clamped<int64_t>(target.capacity - sums[i], 0, count);
            return {sums[i], 1, count, kept, kept};
        }
        const bool padded = target.layout == NBOR_PADDED;
        const int64_t width =
            padded ? target.pitch - target.leading_words : target.capacity / target.pitch;
        return {padded ? i * target.pitch + target.leading_words : i, padded ? 1 : target.pitch,
                count, smaller(count, width), width};
    }

    NBOR_INLINE Integers integers(void *data) const { return {data, target.index_bytes}; }
};

} // namespace nbor
