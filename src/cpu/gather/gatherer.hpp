// What one thread of the search works with.
#pragma once

#include "lib/index/indexer.hpp"
#include "src/cpu/gather/traits.hpp"
#include "src/cpu/runtime/kernels.hpp"
#include "src/cpu/sinks/row_placer.hpp"

namespace nbor::cpu {

// Consecutive candidates that came through one periodic image.
struct ImageRun {
    int32_t end;
    Shift image; // in periods
};

// The candidates of one group, its own members first.
struct Candidates : Traits {
    int64_t capacity = 0;
    float *x, *y, *z; // ticks from the group's centre
    int32_t *entries;
    ImageRun *runs;
    int32_t *row;    // for a row that cannot be written in place
    float *offsets;  // of the present row, for a screened sweep
    int32_t *doubts; // of the present row

    Shift *shifts;     // S, less the row's own wraps; only if the list stores shifts
    int32_t *words;    // the same with the entry, for a draft
    int32_t *suspects; // those that some member may exclude; keys then holds theirs alone

    void lay_out(Carver &carver, const SearchJob &job) {
        const Scene &scene = job.scene;
        const int64_t n = capacity + 2 * int64_t{max_lanes};
        for (float **array : {&x, &y, &z, &offsets})
            *array = carver.take<float>(n);
        for (int32_t **array : {&entries, &row, &doubts})
            *array = carver.take<int32_t>(n);
        runs = carver.take<ImageRun>(n);
        shifts = job.with_shifts ? carver.take<Shift>(n) : nullptr;
        words = job.with_shifts ? carver.take<int32_t>(n) : nullptr;
        suspects = scene.input.exclusions ? carver.take<int32_t>(n) : nullptr;
        Traits::lay_out(carver, scene, n);
    }
};

struct Worker {
    const SearchJob &job;
    const SearchIndex &index;
    const Traits &row_traits, &traits; // by place
    Candidates candidates;
    RowWriter writer;
    const Draft *draft;          // if that is what the job's list is
    bool has_wraps;              // some particle may lie outside the brick
    int64_t needed_capacity = 0; // nonzero if a group did not fit, and was left out
};

} // namespace nbor::cpu
