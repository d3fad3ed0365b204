// Defines what each thread of the search works with.
#pragma once

#include <optional>

#include "src/cpu/gather/traits.hpp"
#include "src/cpu/runtime/kernels.hpp"
#include "src/cpu/runtime/stop_check.hpp"

namespace nbor::cpu {

// An ImageRun holds consecutive candidates that came through one periodic image.
struct ImageRun {
    int32_t end;
    Shift image; // The image is counted in the grid's periods.
};

// Holds the hash table in which exclusions are looked up among a group's candidates, and the flags
// that result. Each group numbers its candidates on from the last, which spares clearing the table.
struct LookupStore {
    int32_t *heads;
    int bits;         // The table has 2^bits buckets, or is not initialised while this is 0.
    int32_t numbered; // Numbers up to this one belong to earlier groups.
    // These have an element for each candidate. The last three count the candidates from 1.
    int32_t *buckets, *next, *highs, *twins;

    // This matrix has a row for each of some members.
    int8_t *flags;
    int64_t flag_bytes;

    // Few collisions make the branch on a chain predictable, while the table stays in cache.
    static int bits_for(int64_t candidates) {
        const int64_t numbers = 2 * (candidates + max_lanes);
        return highest_bit(larger(smaller<int64_t>(32 * candidates, 8192), numbers)) + 1;
    }

    static LookupStore in(Carver &carver, const Input &input, int64_t candidates) {
        LookupStore store{};
        store.flag_bytes = larger<int64_t>(with_overhang(candidates), input.exclusions ? 16384 : 0);
        store.flags = carver.take<int8_t>(store.flag_bytes + 4 * max_lanes);
        if (!input.exclusions)
            return store;
        if (bits_for(candidates) > 31)
            raise({FaultKind::row_too_long, 0, static_cast<double>(candidates)}, 0);
        store.heads = carver.take<int32_t>(int64_t{1} << bits_for(candidates));
        for (int32_t **array : {&store.buckets, &store.next, &store.highs, &store.twins})
            *array = carver.take<int32_t>(with_overhang(candidates));
        return store;
    }
};

// Holds the candidates as the defining formula takes them, for the ExactSweep.
struct ExactCandidates {
    static constexpr int64_t capacity = 8192;

    double *at[3];
    int32_t *a, *b, *c; // This is the shift S, before the row's own wraps are added.
    double *vectors[3]; // This is S times the cell.
    double *traits;     // These are radii, or one row's cutoffs by type.

    static ExactCandidates in(Carver &carver, int64_t candidates) {
        ExactCandidates all{};
        const int64_t n = with_overhang(smaller(candidates, capacity));
        for (int axis = 0; axis < 3; axis++)
            for (double **array : {all.at + axis, all.vectors + axis})
                *array = carver.take<double>(n);
        for (int32_t **array : {&all.a, &all.b, &all.c})
            *array = carver.take<int32_t>(n);
        all.traits = carver.take<double>(n);
        return all;
    }
};

// Holds one group's candidates, its own members first. A candidate's number is its position here.
struct Candidates : Traits {
    int64_t capacity = 0;
    float *x, *y, *z; // These are ticks from the group's centre.
    int32_t *entries; // These are the particles, counted from the caller's index_base.
    ImageRun *runs;

    // The RowScreen keeps these. Under NBOR_HALF_BY_INDEX, the entries serve as ranks.
    float *offsets;
    int32_t *ranks, *row_ranks;
    LookupStore lookup;

    // For each vector, these have the bits of a row's near pairs, and of those in doubt.
    char *masks, *doubt_masks;

    ExactCandidates exact;

    static Candidates in(Carver &carver, const SearchView &view, int64_t capacity) {
        Candidates all{};
        all.capacity = capacity;
        const int64_t n = with_overhang(capacity);
        for (float **array : {&all.x, &all.y, &all.z, &all.offsets})
            *array = carver.take<float>(n);
        for (int32_t **array : {&all.entries, &all.row_ranks})
            *array = carver.take<int32_t>(n);
        all.runs = carver.take<ImageRun>(n);
        all.exact = ExactCandidates::in(carver, capacity);
        all.ranks = view.rule.pairs == NBOR_HALF_BY_INDEX ? all.entries : carver.take<int32_t>(n);
        all.lookup = LookupStore::in(carver, view.input, capacity);
        for (char **array : {&all.masks, &all.doubt_masks})
            *array = carver.take<char>(2 * n);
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
    const StopCheck &stop;
    int part;                    // This is the thread's part of the work.
    int64_t needed_capacity = 0; // This is nonzero if a group did not fit and was left out.
    int64_t distance_tests = 0;
    int32_t exact_groups = 0; // This many more groups go straight to the ExactSweep.
    std::optional<bool> is_in_brick = std::nullopt; // No particle has wraps; the ExactSweep asks.

    // With few candidates in a group, the end of the batch is soon enough to ask.
    bool is_stopped(int64_t candidates) const {
        return candidates > 1 << 14 && !stop.goes_on(part);
    }
};

} // namespace nbor::cpu
