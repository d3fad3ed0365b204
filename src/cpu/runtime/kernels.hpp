// The loops that are compiled once per instruction set.
#pragma once

#include "lib/index/cell_store.hpp"
#include "lib/index/tree_store.hpp"
#include "lib/ingest/copy_particles.hpp"
#include "lib/search/nearest.hpp"
#include "src/cpu/sinks/draft.hpp"

namespace nbor::cpu {

inline constexpr int max_lanes = 16;

struct Worker;

// Per particle, in the caller's order.
struct Located {
    int32_t *cells;
    uint32_t *x, *y, *z;
};

struct Kernels {
    int32_t instruction_set;
    SearchCosts costs;

    // Does whole vectors, and returns how many positions that was; 0 if one is not finite.
    int64_t (*copy_and_bound)(const Vec3 *from, Vec3 *to, int64_t count, Bounds &bounds);

    // Lists the particles whose squared move, wraps included, is not known to be within the limit.
    int64_t (*find_movers)(const Motion &motion, const Vec3 *before, const Vec3 *now, int64_t count,
                           double limit, int32_t *movers);

    void (*locate)(const Binning &binning, int64_t begin, int64_t end, const Located &out);

    // The stages of lib/, for keys of one word.
    void (*locate_sparse)(const LocateSparse &stage, int64_t begin, int64_t end);
    void (*locate_on_curve)(const LocateOnCurve &stage, int64_t begin, int64_t end);

    // Each makes the rows of these places.
    void (*search_cells)(Worker &worker, int32_t begin, int32_t end);
    void (*search_tree)(Worker &worker, int32_t begin, int32_t end);
    void (*search_nearest)(const SearchJob &job, const TreeIndex &tree, NearestScratch scratch,
                           const Kernels &kernels, int32_t begin, int32_t end);

    // For these slots of the list.
    void (*write_csr)(const CsrJob &job, int64_t begin, int64_t end);

    // Both arrays have room for max_lanes more.
    void (*count_smaller)(int32_t *values, int32_t count, int32_t *smaller_ones);
};

// 0 gives the best that this processor has. Throws NBOR_UNSUPPORTED.
const Kernels &kernels_for(int32_t instruction_set);

} // namespace nbor::cpu
