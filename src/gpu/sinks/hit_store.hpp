// The storage of KeptHits. It only saves time, so it takes no more than a part of what is spare.
#pragma once

#include "lib/state.hpp"
#include "lib/storage.hpp"
#include "src/gpu/sinks/kept_hits.hpp"

namespace nbor::gpu {

class HitStore {
  public:
    HitStore(Pool &pool, int width) : pool_(pool), storage_(pool), width_(width) {}

    // Before the first count of a list whose rows will be placed by their lengths.
    void reserve_by_guess(const Plan &plan, int64_t rows, bool with_shifts) {
        // A tree's groups are less full, and its candidates less well known.
        const double groups = static_cast<double>(divide_up(rows, plan.group_size)) *
                              (plan.method == NBOR_TREE ? 2.5 : 1.25);
        const double bytes_per_candidate = width_ / 8.0 + (with_shifts ? 16 : 4);
        reserve(rows, groups * (plan.candidates + 2 * width_) * bytes_per_candidate, 0);
    }

    // Growing loses the hits of the last count, which then are searched for again.
    void reserve(int64_t rows, double record_bytes, double headroom) {
        const auto before = static_cast<double>(KeptHits::bytes_before_records(rows));
        if (before + record_bytes <= static_cast<double>(storage_.bytes()))
            return;
        const double wanted = smaller(before + record_bytes * (1 + headroom), 0x1p55);
        const int64_t spare = pool_.room(4 * static_cast<int64_t>(wanted)) + storage_.bytes();
        const int64_t bytes = smaller(static_cast<int64_t>(wanted), spare / 4);
        if (bytes <= 2 * static_cast<int64_t>(before) || bytes <= storage_.bytes())
            return;
        release();
        storage_.reserve(bytes, bytes);
    }

    void release() {
        storage_.release();
        holds_last_count_ = false;
    }

    // For a pass of the search that is about to be queued.
    KeptHits for_pass(const SearchJob &job) {
        const int64_t before = KeptHits::bytes_before_records(job.list.rows);
        const bool counts = job.placement == Placement::nowhere;
        const bool usable = storage_.bytes() > before && (counts || holds_last_count_);
        holds_last_count_ = counts && usable;
        return {usable ? storage_.data() : nullptr, usable ? storage_.bytes() : 0, before,
                &job.scene.state->counters.kept_bytes};
    }

  private:
    Pool &pool_;
    Buffer<char> storage_;
    int width_;
    bool holds_last_count_ = false;
};

} // namespace nbor::gpu
