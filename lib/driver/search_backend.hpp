// What a backend supplies beside its executor: the search, and its sinks.
#pragma once

#include "lib/analysis/analysis_target.hpp"
#include "lib/index/cell_store.hpp"
#include "lib/lists/tile_target.hpp"
#include "lib/search/view.hpp"

namespace nbor {

struct PassOutcome {
    int restarts = 0;           // The pass had to grow its own scratch this often.
    bool finished_rows = false; // The pass has done the work of FinishRow too.
};

template <class Search>
concept UsesIndex = requires(Search &search, CellStore &store, int32_t count,
                             const Binning &binning) {
    // A backend fills the table of cell starts itself. The stages in lib/index fill other indexes.
    search.reserve_dense_binning(store, count);
    search.bin_densely(store, binning);
    // This reserves the scratch of lib/search/nearest.hpp, for k neighbors and a number of rows.
    search.reserve_nearest(count, int64_t{count});
};

// Such a search keeps what a count finds, in a store like gpu::HitStore.
template <class Search>
concept KeepsHits = requires(Search &search) {
    search.kept_hits().release();
};

template <class Search, class Executor>
concept SearchBackend = std::constructible_from<Search, Executor &, Pool &> &&
    (!Search::uses_index ||
     UsesIndex<Search>)&&requires(Search &search, const nbor_options &options, const SearchJob &job,
                                  const RowTarget &target, const TileTarget &tiles,
                                  const AnalysisTarget &analysis, nbor_statistics &statistics) {
    // `appends` is true if the search offers Placement::appended.
    std::bool_constant<Search::appends>{};
    search.configure(options);
    { search.costs() } -> std::same_as<SearchCosts>;
    // Each of these queues one pass of the search, into the sink that suits the target.
    { search.write_rows(job, target) } -> std::same_as<PassOutcome>;
    { search.write_tiles(job, tiles) } -> std::same_as<PassOutcome>;
    { search.analyze(job, analysis) } -> std::same_as<PassOutcome>;
    search.describe(statistics);
};

} // namespace nbor
