// Stores KeptHits. Keeping hits only saves time, so it takes at most a quarter of the spare memory.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/lists/row_target.hpp"
#include "lib/plan/plan.hpp"
#include "src/gpu/sinks/kept_hits.hpp"

namespace nbor::gpu {

class HitStore {
  public:
    struct ListSize {
        int64_t rows;
        double entries;
        bool with_shifts;

        double bytes_per_entry() const {
            return with_shifts ? sizeof(Entry<true>) : sizeof(Entry<false>);
        }
    };

    HitStore(Pool &pool, int width) : pool_(pool), storage_(pool), width_(width) {}

    // Sizes the storage before the first count of a list whose rows are placed by their lengths.
    void reserve_by_guess(const Plan &plan, const ListSize &expected) {
        // A tree's groups are less full, and its candidates less well known.
        const double groups = static_cast<double>(divide_up(expected.rows, plan.group_size)) *
                              (plan.method == NBOR_TREE ? 2.5 : 1.25);
        const double bytes_per_candidate = width_ / 8.0 + expected.bytes_per_entry();
        reserve(expected, groups * (plan.candidates + 2 * width_) * bytes_per_candidate, 0);
    }

    // Growing loses the hits of the last count, which then are searched for again.
    void reserve(const ListSize &list, double record_bytes, double headroom) {
        // Records grow with the candidates, but memory use must stay in proportion to the list.
        record_bytes =
            smaller(record_bytes, 4 * list.bytes_per_entry() *
                                      (list.entries + width_ * static_cast<double>(list.rows)));
        const auto before = static_cast<double>(KeptHits::bytes_before_records(list.rows));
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

    // Frees the storage, and returns whether there was any.
    bool release() {
        const bool was_held = storage_.bytes() > 0;
        storage_.release();
        holds_last_count_ = false;
        return was_held;
    }

    // Returns the kept hits for a pass of the search that is about to be queued.
    KeptHits for_pass(const RowTarget &target) {
        const int64_t before = KeptHits::bytes_before_records(target.list.rows);
        const bool counts = target.only_counts();
        const bool usable = storage_.bytes() > before && (counts || holds_last_count_);
        holds_last_count_ = counts && usable;
        return {usable ? storage_.data() : nullptr, usable ? storage_.bytes() : 0, before,
                &target.counters->kept_bytes};
    }

  private:
    Pool &pool_;
    Buffer<char> storage_;
    int width_;
    bool holds_last_count_ = false;
};

} // namespace nbor::gpu
