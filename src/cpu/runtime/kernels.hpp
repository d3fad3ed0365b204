// The loops that are compiled once per instruction set.
#pragma once

#include "lib/geometry/motion.hpp"
#include "lib/index/cell_store.hpp"
#include "lib/index/tree_store.hpp"
#include "lib/ingest/copy_particles.hpp"
#include "lib/search/nearest.hpp"

namespace nbor {
struct RowTarget;
}

namespace nbor::cpu {

inline constexpr int max_lanes = 16;

// An array for so many candidates needs this length, since whole vectors are stored past its end.
inline int64_t with_overhang(int64_t candidates) {
    return candidates + 2 * int64_t{max_lanes};
}

struct CsrJob;
struct Gatherer;
struct ListWriter;

// Each array has an element for each particle, in the caller's order.
struct Located {
    int32_t *cells;
    uint32_t *x, *y, *z;
};

struct Kernels {
    int32_t instruction_set;
    SearchCosts costs;

    // It copies whole vectors, and returns how many positions that was, or 0 if one is not finite.
    int64_t (*copy_and_bound)(const Vec3 *from, Vec3 *to, int64_t count, Bounds &bounds);

    // It lists the particles whose squared move, wraps included, is not known to be within the
    // limit.
    int64_t (*find_movers)(const Motion &motion, const Vec3 *before, const Vec3 *now, int64_t count,
                           double limit, int32_t *movers);

    void (*locate)(const Binning &binning, int64_t begin, int64_t end, const Located &out);

    // These are the stages of lib/index, for keys of one word.
    void (*locate_sparse)(const LocateSparse &stage, int64_t begin, int64_t end);
    void (*locate_on_curve)(const LocateOnCurve &stage, int64_t begin, int64_t end);

    // Each joins a search with a sink, for the rows of these places.
    void (*write_rows)(Gatherer &gatherer, ListWriter &writer, int32_t begin, int32_t end);
    void (*write_nearest)(const SearchJob &job, const RowTarget &target, NearestScratch scratch,
                          const Kernels &kernels, int32_t begin, int32_t end);

    // It fills these slots of a CSR list from its draft.
    void (*write_csr)(const CsrJob &job, int64_t begin, int64_t end);

    // Both arrays have room for max_lanes more.
    void (*count_smaller)(int32_t *values, int32_t count, int32_t *smaller_ones);
};

// Returns the best that this processor has for 0. Throws NBOR_UNSUPPORTED.
const Kernels &kernels_for(int32_t instruction_set);

} // namespace nbor::cpu
