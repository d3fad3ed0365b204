// Defines what a search reads, and the little that it reports beside its hits. It sees no list.
#pragma once

#include "lib/base/loops.hpp"
#include "lib/index/search_index.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/rule/exact_test.hpp"

namespace nbor {

struct SearchView {
    Rule rule;
    Input input;           // These particles have the rows.
    const Vec3 *positions; // These are the input's positions, as ingest copied them.
    PointSet sources;      // The entries name these particles.
    const Frame *frames;
    const int32_t *systems; // This gives each particle's system in a batch, and is null otherwise.
    const Survey *surveys;  // This may be null in a batch.
    const Plan *plan;
    Gate gate; // There is nothing to search while this gate is closed.
    int32_t rows;

    NBOR_INLINE int32_t system_of(int32_t i) const { return systems ? systems[i] : 0; }
    NBOR_INLINE const Frame &frame_of(int32_t i) const { return frames[system_of(i)]; }
    NBOR_INLINE ParticleRange sources_of(int32_t system) const {
        return surveys ? surveys[system].sources : frames[system].particles;
    }
    // Only a search of cells has this grid.
    NBOR_INLINE const Grid &cell_grid() const { return SoleFrame::of(*frames).grid; }
    NBOR_INLINE PointSet own() const { return {input, positions, systems, input.total}; }
};

class SearchReport {
  public:
    SearchReport(int64_t *distance_tests, Survey *surveys, SharedFault *faults)
        : distance_tests_(distance_tests), surveys_(surveys), faults_(faults) {}

    NBOR_INLINE void add_distance_tests(int64_t tests) const { atomic_add(distance_tests_, tests); }

    NBOR_INLINE SharedFault &faults() const { return *faults_; }

    // The test reports how near an excluded pair comes to changing its image, for the reuse rule.
    NBOR_INLINE ExactTest exact_test(const SearchView &view, int32_t system) const {
        const Frame &frame = view.frames[system];
        return {view.rule,
                view.input,
                view.positions,
                view.sources,
                frame.cell,
                frame.measures.radius,
                surveys_ ? &surveys_[system].images : nullptr};
    }

  private:
    int64_t *distance_tests_;
    Survey *surveys_;
    SharedFault *faults_;
};

// The host gives a backend one job for each search.
struct SearchJob {
    SearchView view;
    SearchReport report;
    const SearchIndex &index;
    const PlanState &planned; // On a GPU this may be an earlier call's, so it only sizes launches.
};

} // namespace nbor
