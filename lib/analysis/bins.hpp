// Finds the bin of a squared distance, by the same comparison that decides a cutoff.
#pragma once

#include <span>
#include <vector>

#include "lib/base/portable.hpp"

namespace nbor {

// A rank is the number of edges that a distance has passed. Bin b has rank b + 1, so the ranks 0
// and count + 1 are those of distances outside all bins.
struct Bins {
    int32_t count = 0;
    // A d2 at or above limit k has passed edge k. After the last edge come two infinite limits.
    const double *limits = nullptr;
    // The range of d2 is cut into equal steps. This has the lowest rank in each, and then one more.
    const int32_t *lowest_ranks = nullptr;
    double steps_per_d2 = 0;
    double last_step = 0;

    NBOR_INLINE int32_t step_of(double d2) const {
        return static_cast<int32_t>(smaller(d2 * steps_per_d2, last_step));
    }

    NBOR_INLINE int32_t rank_of(double d2) const { return rank_in_step(d2, step_of(d2)); }

    // Most steps hold at most one edge, and then need no branch that could be mispredicted.
    NBOR_INLINE int32_t rank_in_step(double d2, int32_t step) const {
        int32_t rank = lowest_ranks[step];
        if (__builtin_expect(d2 < limits[rank + 1], 1))
            return rank + (d2 >= limits[rank] ? 1 : 0);
        for (int32_t left = lowest_ranks[step + 1] - rank; left > 0; left /= 2)
            rank += d2 >= limits[rank + left / 2] ? left - left / 2 : 0;
        return rank;
    }

    NBOR_INLINE bool is_bin(int32_t rank) const { return rank > 0 && rank <= count; }
};

// Holds the arrays of Bins on the host.
struct BinTables {
    BinTables(std::span<const double> edges, bool inclusive) {
        for (const double edge : edges)
            limits.push_back(inclusive && edge > 0 ? std::nextafter(edge * edge, INFINITY)
                                                   : edge * edge);
        bins.count = static_cast<int32_t>(edges.size() - 1);
        const auto steps = clamped<int64_t>(8 * int64_t{bins.count}, 256, 1 << 20);
        bins.last_step = static_cast<double>(steps);
        bins.steps_per_d2 = bins.last_step / limits.back();
        // step_of never falls, so a limit in an earlier step is below every d2 of this one.
        for (int32_t step = 0, rank = 0; step <= steps + 1; step++) {
            while (rank <= bins.count && bins.step_of(limits[rank]) < step)
                rank++;
            lowest_ranks.push_back(rank);
        }
        limits.insert(limits.end(), 2, INFINITY);
    }

    Bins bins; // Its pointers are null.
    std::vector<double> limits;
    std::vector<int32_t> lowest_ranks;
};

} // namespace nbor
