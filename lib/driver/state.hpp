// What the stages of a build tell each other. It lives beside the positions, so that on a GPU a
// whole update is queued at once, and each stage finds out for itself whether it has work.
#pragma once

#include "lib/index/topology.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/lists/list_view.hpp"
#include "lib/plan/plan.hpp"

namespace nbor {

// Only a stage that runs on one thread may open or close a gate. A fault closes them all.
struct Gates {
    int32_t checking;
    int32_t building;
    int32_t indexing; // closed in a search that keeps the index of an earlier one
    int32_t sorting;  // closed in a refit too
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

// Of the radii, or under cutoffs by type of the types' own r.
struct RadiusRange {
    double smallest = INFINITY;
    double largest = -INFINITY;

    NBOR_INLINE void merge(const RadiusRange &other) {
        smallest = smaller(smallest, other.smallest);
        largest = larger(largest, other.largest);
    }
    NBOR_INLINE RadiusRange or_one() const {
        return smallest > largest ? RadiusRange{1, 1} : *this;
    }
};

// The outer list, or the trimmed one.
struct ListState {
    Moves moves; // since it was made
    Totals totals;
    int32_t reusing;   // gate: it is kept
    int32_t rewriting; // gate: and some of its entries change
};

// Added up by the threads of one search.
struct SearchCounters {
    int64_t entries;
    int64_t candidates;
    int64_t slots;      // handed out to appended rows
    int64_t kept_bytes; // that a GPU's count needs to keep all its hits
};

struct State {
    nbor_status status;
    Fault fault;
    SharedFault reported; // by a parallel stage; it becomes the fault at the next serial one
    Gates gates;
    int32_t rebuilt;
    Frame frame; // unless the input is a batch
    RadiusRange radii, source_radii;
    Summary summary;
    Plan plan;
    Generations generations;
    int32_t has_index; // one that an earlier call completed, of the same systems
    int32_t refits_since_sort;
    SearchCounters counters;
    int64_t candidates;
    int64_t kept_bytes;
    int64_t slots; // up to the end of the last row, unless rows are pitched
    int64_t close_pairs;
    int32_t cube_levels;
    ListState outer, inner;
    int64_t builds, reuses, trims, index_builds, refits;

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
    PointSet sources;
    State *state;
    Frame *frames;
    int32_t *systems; // per particle of a batch
    Snapshot snapshot;
    bool inner; // the skin and the snapshot are the trimmed list's

    NBOR_INLINE Frame &frame_of(int64_t i) const { return frames[systems ? systems[i] : 0]; }
    NBOR_INLINE PointSet own_particles() const {
        return {input, snapshot.positions, systems, input.total, false};
    }
    NBOR_INLINE ListState &list_state() const { return inner ? state->inner : state->outer; }
    NBOR_INLINE Tracking &tracking(Frame &frame) const { return inner ? frame.inner : frame.outer; }

    NBOR_INLINE Fault in_system(int64_t system, Fault fault) const {
        fault.system = input.systems > 0 ? static_cast<int32_t>(system) : -1;
        return fault;
    }

    NBOR_INLINE ExactTest exact_test(Frame &frame) const {
        return {rule,       input,         snapshot.positions,  sources,
                frame.cell, frame.repeats, frame.domain.radius, frame.tightest_exclusion};
    }
};

// Ends a reduction over the particles of one system with the stage that a batch runs over all its
// systems, which spares a GPU a launch.
template <class Total, class Keep, class Map, class Finish>
struct KeepThenVisitSystem {
    Keep keep;
    Map map;
    Finish finish;

    template <class Kept>
    NBOR_HD void operator()(const Kept &kept) const {
        keep(kept);
        Total total{};
        map(0, total);
        finish(total);
    }
};

// One pass of a backend's search.
struct SearchJob {
    Scene scene;
    ListView list;
    Placement placement;
    int64_t entry_limit; // it may stop once counters.entries is past this
    bool with_shifts;    // known before the list has its arrays
};

} // namespace nbor
