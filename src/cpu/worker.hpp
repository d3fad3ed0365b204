// What one thread of the search works with.
#pragma once

#include "lib/screen.hpp"
#include "src/cpu/kernels.hpp"
#include "src/cpu/row_writer.hpp"

namespace nbor::cpu {

// Consecutive candidates that came through one periodic image.
struct ImageRun {
    int32_t end;
    Shift image; // in periods
};

// The candidates of one group, its own members first.
struct Candidates {
    int64_t capacity = 0;
    float *x, *y, *z; // ticks from the group's centre
    int32_t *entries;
    ImageRun *runs;
    int32_t *row;    // for a row that cannot be written in place
    float *offsets;  // of the present row, for a screened sweep
    int32_t *doubts; // of the present row

    // Only those that the Screen and the list need.
    Shift *shifts; // S, less the row's own wraps
    float *sizes;
    int32_t *types, *ranks, *bodies;
    int32_t *suspects, *keys; // those that some member may exclude

    void lay_out(Carver &carver, const SearchJob &job) {
        const Input &input = job.scene.input;
        const int64_t n = capacity + 2 * max_lanes;
        const auto take_if = [&]<class T>(bool needed, T *&array) {
            array = needed ? carver.take<T>(n) : nullptr;
        };
        for (float **array : {&x, &y, &z, &offsets})
            take_if(true, *array);
        for (int32_t **array : {&entries, &row, &doubts})
            take_if(true, *array);
        take_if(true, runs);
        take_if(job.list.stores_shifts(), shifts);
        take_if(bool(input.radii), sizes);
        take_if(bool(input.types), types);
        take_if(Screen::uses_ranks(job.scene.rule, input), ranks);
        take_if(bool(input.bodies), bodies);
        take_if(bool(input.exclusions), suspects);
        take_if(bool(input.exclusions), keys);
    }
};

struct Worker {
    const SearchJob &job;
    const CellIndex &index;
    Candidates candidates;
    RowWriter writer;
    int64_t needed_capacity = 0; // nonzero if a group did not fit, and was left out
};

} // namespace nbor::cpu
