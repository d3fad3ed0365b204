// Declares the loops that are compiled once per instruction set.
#pragma once

#include "lib/geometry/motion.hpp"
#include "lib/index/cell_store.hpp"
#include "lib/index/tree_store.hpp"
#include "lib/ingest/copy_particles.hpp"
#include "lib/ingest/exclusion_sums.hpp"
#include "lib/search/nearest.hpp"

namespace nbor {
struct FinishRow;
struct OrderBlock;
struct RefreshRow;
struct RowTarget;
struct Trim;
} // namespace nbor

namespace nbor::cpu {

inline constexpr int max_lanes = 16;

// An array for so many candidates needs this length, since whole vectors are stored past its end.
inline int64_t with_overhang(int64_t candidates) {
    return candidates + 2 * int64_t{max_lanes};
}

struct AnalysisWriter;
struct CsrJob;
struct Gatherer;
struct ListWriter;
struct TileWriter;

// A stage that visits a list's rows takes them in the order in which they lie in memory.
template <class Stage>
struct RowJob {
    Stage stage;
    const int32_t *row_order;
};

// Each array has an element for each particle, in the caller's order.
struct Located {
    int32_t *cells;
    uint32_t *x, *y, *z;
};

struct Kernels {
    int32_t instruction_set;
    SearchCosts costs;

    // Copies whole vectors of positions. Returns how many positions, or 0 if one is not finite.
    int64_t (*copy_and_bound)(const Vec3 *from, Vec3 *to, int64_t count, Bounds &bounds);

    // Lists the particles whose squared move, wraps included, is not known to be within the limit.
    int64_t (*find_movers)(const Motion &motion, const Vec3 *before, const Vec3 *now, int64_t count,
                           double limit, int32_t *movers);

    void (*locate)(const Binning &binning, int64_t begin, int64_t end, const Located &out);

    // These two run the stages of lib/index with the same names, for keys of up to 64 bits.
    void (*locate_sparse)(const LocateSparse &stage, int64_t begin, int64_t end);
    void (*locate_on_curve)(const LocateOnCurve &stage, int64_t begin, int64_t end);

    void (*order_blocks)(const OrderBlock &stage, int64_t begin, int64_t end);

    // These four each join a search with a sink, for the rows of the places from `begin` to `end`.
    void (*write_rows)(Gatherer &gatherer, ListWriter &writer, int32_t begin, int32_t end);
    void (*write_tiles)(Gatherer &gatherer, TileWriter &writer, int32_t begin, int32_t end);
    void (*analyze)(Gatherer &gatherer, AnalysisWriter &writer, int32_t begin, int32_t end);
    void (*write_nearest)(const SearchJob &job, const RowTarget &target, NearestScratch scratch,
                          const Kernels &kernels, int32_t begin, int32_t end);

    // Fills the slots from `begin` to `end` of a CSR list from its draft.
    void (*write_csr)(const CsrJob &job, int64_t begin, int64_t end);

    // These three run a stage of lib/lists, for the places from `begin` to `end` of the row order.
    void (*finish_rows)(const RowJob<FinishRow> &job, int64_t begin, int64_t end);
    void (*refresh_rows)(const RowJob<RefreshRow> &job, int64_t begin, int64_t end);
    void (*trim_rows)(const RowJob<Trim> &job, int64_t begin, int64_t end);

    // Counts the smaller values for each value. Both arrays need room for max_lanes more elements.
    void (*count_smaller)(int32_t *values, int32_t count, int32_t *smaller_ones);

    void (*sum_exclusions)(const SumExclusions &stage, int64_t begin, int64_t end, Balance &total);
};

// Returns the kernels of an instruction set, or for 0 the best ones that this processor can run.
// Throws NBOR_UNSUPPORTED if the set is not available.
const Kernels &kernels_for(int32_t instruction_set);

} // namespace nbor::cpu
