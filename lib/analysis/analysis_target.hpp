// Says where a sum over pairs goes. Every sink for counts, histograms and clusters writes here.
#pragma once

#include "lib/analysis/bins.hpp"
#include "lib/analysis/forest.hpp"
#include "lib/analysis/request.hpp"

namespace nbor {

struct AnalysisTarget {
    AnalysisKind kind;
    int64_t *results;
    int64_t result_count;

    Forest forest;

    Bins bins;
    int32_t type_count; // Without types this is 1, and both arrays are null.
    const int32_t *types, *source_types;
    int32_t index_base;

    // Each system has a histogram for each pair of types. Its number is the sum of these two.
    NBOR_INLINE int32_t histogram_of_row(int32_t i) const {
        return types ? (types[i] - index_base) * type_count : 0;
    }
    NBOR_INLINE int32_t histogram_of_source(int32_t j) const {
        return source_types ? source_types[j] - index_base : 0;
    }

    NBOR_INLINE int32_t bins_per_system() const { return squared(type_count) * bins.count; }
    NBOR_INLINE int64_t *bins_of(int32_t system) const {
        return results + int64_t{system} * bins_per_system();
    }

    // Many threads may call this at once, but a sink is faster if it has bins of its own.
    NBOR_INLINE void add_to_bin(int32_t system, int32_t histogram, int32_t rank) const {
        if (bins.is_bin(rank))
            atomic_add(bins_of(system) + histogram * bins.count + (rank - 1), int64_t{1});
    }
};

} // namespace nbor
