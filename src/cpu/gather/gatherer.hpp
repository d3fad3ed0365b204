// What one thread of the search works with.
#pragma once

#include "src/cpu/gather/traits.hpp"
#include "src/cpu/runtime/kernels.hpp"

namespace nbor::cpu {

// Consecutive candidates that came through one periodic image.
struct ImageRun {
    int32_t end;
    Shift image; // in periods
};

// The candidates of one group, its own members first. A candidate's number is its position here.
struct Candidates : Traits {
    int64_t capacity = 0;
    float *x, *y, *z; // These are ticks from the group's centre.
    int32_t *entries; // These are the particles, counted from the caller's index_base.
    ImageRun *runs;

    // A screened sweep keeps these for its present row.
    float *offsets;
    int32_t *doubts;

    int32_t *suspects; // Some member may exclude these. Only their keys are then kept.

    static Candidates in(Carver &carver, const SearchView &view, int64_t capacity) {
        Candidates all{};
        all.capacity = capacity;
        const int64_t n = with_overhang(capacity);
        for (float **array : {&all.x, &all.y, &all.z, &all.offsets})
            *array = carver.take<float>(n);
        for (int32_t **array : {&all.entries, &all.doubts})
            *array = carver.take<int32_t>(n);
        all.runs = carver.take<ImageRun>(n);
        all.suspects = view.input.exclusions ? carver.take<int32_t>(n) : nullptr;
        all.lay_out(carver, view, n);
        return all;
    }
};

struct Gatherer {
    const SearchView &view;
    const SearchReport &report;
    const SearchIndex &index;
    const Traits &row_traits, &traits; // These are in the order of the places.
    Candidates candidates;
    bool has_wraps; // The sink wants shifts, and some particle may lie outside the cell.
    int64_t needed_capacity = 0; // It is not 0 if a group did not fit, and was left out.
    int64_t distance_tests = 0;
};

} // namespace nbor::cpu
