// Defines what each thread of the search works with.
#pragma once

#include "src/cpu/gather/traits.hpp"
#include "src/cpu/runtime/kernels.hpp"

namespace nbor::cpu {

// An ImageRun holds consecutive candidates that came through one periodic image.
struct ImageRun {
    int32_t end;
    Shift image; // The image is counted in the grid's periods.
};

// Holds one group's candidates, its own members first. A candidate's number is its position here.
struct Candidates : Traits {
    int64_t capacity = 0;
    float *x, *y, *z; // These are ticks from the group's centre.
    int32_t *entries; // These are the particles, counted from the caller's index_base.
    ImageRun *runs;

    // The RowScreen keeps these two arrays for the row that is being swept.
    float *offsets;
    int32_t *doubts;

    int32_t *excludable; // Some member may exclude these candidates. `keys` is packed to match.

    static Candidates in(Carver &carver, const SearchView &view, int64_t capacity) {
        Candidates all{};
        all.capacity = capacity;
        const int64_t n = with_overhang(capacity);
        for (float **array : {&all.x, &all.y, &all.z, &all.offsets})
            *array = carver.take<float>(n);
        for (int32_t **array : {&all.entries, &all.doubts})
            *array = carver.take<int32_t>(n);
        all.runs = carver.take<ImageRun>(n);
        all.excludable = view.input.exclusions ? carver.take<int32_t>(n) : nullptr;
        all.lay_out(carver, view, n);
        return all;
    }
};

struct Gatherer {
    const SearchView &view;
    const SearchReport &report;
    const SearchIndex &index;
    const Traits &row_traits, &traits; // The traits are in sorted order.
    Candidates candidates;
    bool has_wraps; // The sink wants shifts, and some particle may lie outside the cell.
    int64_t needed_capacity = 0; // This is nonzero if a group did not fit and was left out.
    int64_t distance_tests = 0;
};

} // namespace nbor::cpu
