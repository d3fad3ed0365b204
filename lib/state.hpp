// What the stages of a build tell each other. It lives beside the positions, so that on a GPU a
// whole update is queued at once, and each stage finds out for itself whether it has work.
#pragma once

#include "lib/list_view.hpp"
#include "lib/motion.hpp"
#include "lib/pair_rule.hpp"
#include "lib/plan.hpp"

namespace nbor {

// Only a stage that runs on one thread may open or close a gate. A fault closes them all.
struct Gates {
    int32_t checking;
    int32_t building;
    int32_t trimming;
    int32_t tabulating; // the image vectors
};

struct Totals {
    int64_t entries = 0;
    int64_t longest_row = 0;

    NBOR_INLINE void merge(const Totals &other) {
        entries += other.entries;
        longest_row = larger(longest_row, other.longest_row);
    }
};

// The outer list, or the trimmed one.
struct ListState {
    Mat3 cell; // when it was made
    Coverage coverage;
    Motion motion; // since then
    double farthest_move;
    Totals totals;
    int32_t reusing;   // gate: it is kept
    int32_t rewriting; // gate: and some of its entries change
};

// Added up by the threads of one search.
struct SearchCounters {
    int64_t entries;
    int64_t candidates;
    int64_t slots; // handed out to appended rows
};

struct State {
    nbor_status status;
    Fault fault;
    SharedFault reported; // by a parallel stage; it becomes the fault at the next serial one
    Gates gates;
    int32_t rebuilt;
    Mat3 cell; // of this call
    Domain domain;
    Lattice repeats;
    Plan plan;
    SearchCounters counters;
    int64_t candidates;
    int64_t slots; // up to the end of the last row, unless rows are pitched
    int64_t close_pairs;
    int32_t cube_levels;
    int32_t tightest_exclusion;
    ListState outer, inner;
    int64_t builds, reuses, trims;

    NBOR_HD void close_gates() {
        gates = {};
        outer.reusing = outer.rewriting = inner.reusing = inner.rewriting = 0;
    }

    // False if there is a fault, this one or an earlier.
    NBOR_HD bool passes(const Fault &found = {}) {
        if (!fault)
            fault = reported.taken ? reported.fault : found;
        if (fault) {
            status = fault.status();
            close_gates();
        }
        return !fault;
    }
};

// The particles as they were when a list was made.
struct Snapshot {
    Vec3 *positions = nullptr;
    double *radii = nullptr;
    Shift *wraps = nullptr;           // since then, as far as the list's shifts know of them
    Shift *new_wraps = nullptr;       // which they are about to learn
    uint8_t *has_new_wraps = nullptr; // few do, and these stay in cache
    Vec3 *current = nullptr;          // the present positions, if vectors or distances are kept
};

// What nearly every stage needs.
struct Scene {
    Rule rule;
    Input input;
    State *state;
    Snapshot snapshot;

    NBOR_INLINE Judge judge() const {
        return {rule,
                input,
                snapshot.positions,
                state->cell,
                state->repeats,
                state->domain.radius,
                state->tightest_exclusion};
    }
};

// One pass of a backend's search.
struct SearchJob {
    Scene scene;
    ListView list;
    Placement placement;
    int64_t entry_limit; // it may stop once counters.entries is past this
};

} // namespace nbor
