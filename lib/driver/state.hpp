// All that the stages of a context keep beside the positions, so that one copy shows it to the
// host. Each part has an owner, and only the driver sees the whole.
#pragma once

#include "lib/index/topology.hpp"
#include "lib/lists/tracked_list.hpp"
#include "lib/plan/plan.hpp"

namespace nbor {

// Holds what nbor_statistics counts over a context's life.
struct Tally {
    int64_t builds, reuses, trims, index_builds, refits;
    int32_t rebuilt; // The last call has built.
};

struct State {
    CallState call;
    IngestState ingest;
    PlanState planned;
    Generations generations;
    PassState pass;
    ListState outer, inner;
    Tally tally;
    int64_t lacks_images; // Some image vectors are not those of the present cell.
};

} // namespace nbor
