// What a search reads, and the little that it reports beside its hits. It sees no list.
#pragma once

#include "lib/driver/state.hpp"

namespace nbor {

struct SearchView {
    Rule rule;
    Input input;           // the particles that have rows
    const Vec3 *positions; // theirs
    PointSet sources;      // the particles that entries name
    const Frame *frames;
    const int32_t *systems; // of each particle, or null without a batch
    const Plan *plan;
    const int32_t *gate; // there is nothing to search while this is 0
    int32_t rows;

    static SearchView of(const Scene &scene, int64_t rows) {
        return {scene.rule,
                scene.input,
                scene.snapshot.positions,
                scene.sources,
                scene.frames,
                scene.systems,
                &scene.state->plan,
                &scene.state->gates.building,
                static_cast<int32_t>(rows)};
    }

    NBOR_INLINE int32_t system_of(int32_t i) const { return systems ? systems[i] : 0; }
    NBOR_INLINE bool has_two_sets() const { return sources.two_sets; }
};

class SearchReport {
  public:
    explicit SearchReport(const Scene &scene)
        : candidates_(&scene.state->counters.candidates), frames_(scene.frames) {}

    NBOR_INLINE void add_distance_tests(int64_t tests) const { atomic_add(candidates_, tests); }

    // The exact test lowers this for the rule that decides whether a list can be kept.
    NBOR_INLINE int32_t &tightest_exclusion(int32_t system) const {
        return frames_[system].tightest_exclusion;
    }

  private:
    int64_t *candidates_;
    Frame *frames_;
};

} // namespace nbor
