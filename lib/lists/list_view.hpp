// The stages read and write a list's arrays through this view.
#pragma once

#include "lib/base/fault.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

inline constexpr int32_t image_side = 2 * NBOR_IMAGE_MAX_SHIFT + 1;

NBOR_INLINE Shift shift_of_image(int32_t image) {
    return {image % image_side - NBOR_IMAGE_MAX_SHIFT,
            image / image_side % image_side - NBOR_IMAGE_MAX_SHIFT,
            image / (image_side * image_side) - NBOR_IMAGE_MAX_SHIFT};
}

// Adding a shift adds this to an image's number, modulo 2^32.
NBOR_INLINE uint32_t image_step(Shift shift) {
    constexpr uint32_t side = image_side;
    return static_cast<uint32_t>(shift.a) +
           side * (static_cast<uint32_t>(shift.b) + side * static_cast<uint32_t>(shift.c));
}

// Wraps an array of floats or doubles.
struct Reals {
    void *data = nullptr;
    int32_t precision = NBOR_F64;

    NBOR_INLINE explicit operator bool() const { return data != nullptr; }

    NBOR_INLINE double get(int64_t k) const {
        return precision == NBOR_F64 ? static_cast<double *>(data)[k]
                                     : static_cast<float *>(data)[k];
    }
    NBOR_INLINE void set(int64_t k, double value) const {
        if (precision == NBOR_F64)
            static_cast<double *>(data)[k] = value;
        else
            static_cast<float *>(data)[k] = static_cast<float>(value);
    }
    NBOR_INLINE void set_vector(int64_t k, Vec3 value) const {
        set(3 * k, value.x);
        set(3 * k + 1, value.y);
        set(3 * k + 2, value.z);
    }
};

// Describes rows that follow each other both in a RowLog and in the list's slots.
struct RowStreak {
    uint32_t begin, end;
};

// A pass that appends rows notes their order here. One thread alone writes `order`. Several write
// chunks of `rows`, and `streaks`, which are sorted into `order` afterwards.
struct RowLog {
    int32_t *order = nullptr;
    int32_t *rows = nullptr;
    RowStreak *streaks = nullptr;

    // The threads' last chunks leave at most a quarter of the rows' number unused.
    static int64_t length_for(int64_t rows) { return rows + rows / 4; }
    static uint32_t chunk_for(int64_t rows, int threads) {
        return static_cast<uint32_t>(clamped<int64_t>(rows / threads / 4, 1, 2048));
    }
};

struct ListView {
    int64_t rows = 0;
    int32_t *counts = nullptr;
    // This has rows + 1 elements, and is the same array as counts unless entries are moved.
    int32_t *total_counts = nullptr;
    int64_t *offsets = nullptr; // This has rows + 1 elements.
    int64_t stride = 1;
    int64_t row_step = 0; // The offsets of pitched rows are this far apart.
    int64_t row_width = 0;
    int64_t capacity = 0;

    int32_t *neighbors = nullptr;
    Shift *shifts = nullptr;
    uint16_t *images = nullptr;
    int32_t *row_indices = nullptr;
    uint32_t *masks = nullptr; // Only tiles have these. Their rows and neighbors are clusters.
    Reals vectors, distances;

    int32_t index_base = 0;
    uint32_t index_mask = 0; // This mask removes the marks from an entry.
    uint32_t moved_bit = 0;
    bool sorted = false;
    const RowLog *log = nullptr; // This is in the host's memory, and null unless rows are appended.

    NBOR_INLINE bool stores_shifts() const { return shifts || images; }

    NBOR_INLINE int32_t entry_of(int32_t j, uint32_t bits) const {
        return static_cast<int32_t>(static_cast<uint32_t>(j + index_base) | bits);
    }
    NBOR_INLINE int32_t particle_of(int32_t entry) const {
        return static_cast<int32_t>(static_cast<uint32_t>(entry) & index_mask) - index_base;
    }
    NBOR_INLINE int32_t particle(int64_t slot) const { return particle_of(neighbors[slot]); }

    // Rows are sorted by this and then by the shift, so that flagged entries come last.
    NBOR_INLINE uint32_t sort_key(int32_t entry) const {
        return static_cast<uint32_t>(entry) & (index_mask | moved_bit);
    }

    NBOR_INLINE Shift shift(int64_t slot) const {
        return shifts ? shifts[slot] : images ? shift_of_image(images[slot]) : Shift{};
    }

    NBOR_INLINE void set_shift(int64_t slot, Shift shift, int32_t row, SharedFault &faults) const {
        if (shifts)
            shifts[slot] = shift;
        if (!images)
            return;
        const Shift digits = shift - shift_of_image(0);
        if (larger(larger(static_cast<uint32_t>(digits.a), static_cast<uint32_t>(digits.b)),
                   static_cast<uint32_t>(digits.c)) < image_side)
            images[slot] = static_cast<uint16_t>(image_step(digits));
        else
            faults.report(
                {FaultKind::image_out_of_range, row, largest_component(to_vector(shift))});
    }

    // Swaps the arrays that a sink writes. The other outputs are added once rows are in order.
    NBOR_INLINE void swap_entries(int64_t p, int64_t q) const {
        swap_in(neighbors, p, q);
        if (shifts)
            swap_in(shifts, p, q);
        if (images)
            swap_in(images, p, q);
    }

  private:
    template <class T>
    NBOR_INLINE static void swap_in(T *array, int64_t p, int64_t q) {
        const T kept = array[p];
        array[p] = array[q];
        array[q] = kept;
    }
};

// A Run is a range of consecutive entries in one row.
struct Run {
    const ListView &list;
    int64_t first;
    int64_t count;

    NBOR_INLINE int64_t slot(int64_t k) const { return first + k * list.stride; }
};

} // namespace nbor
