// Hands out batches of work. Each thread starts on a contiguous share, the one that earlier static
// loops left in its cache, and then helps with the other threads' shares.
#pragma once

#include <array>

#include "lib/base/portable.hpp"

namespace nbor::cpu {

inline constexpr int max_parts = 256;

class WorkShares {
  public:
    WorkShares(int64_t batches, int parts) : parts_(parts) {
        for (int part = 0; part < parts; part++)
            shares_[part] = {batches * part / parts, batches * (part + 1) / parts};
    }

    // Calls work(batch) until none is left, or it returns false.
    template <class Work>
    void take(int part, const Work &work) {
        for (int visited = 0; visited < parts_; visited++) {
            Share &share = shares_[(part + visited) % parts_];
            while (atomic_read(&share.next) < share.end) {
                const int64_t batch = atomic_add<int64_t>(&share.next, 1);
                if (batch < share.end && !work(batch))
                    return;
            }
        }
    }

  private:
    struct alignas(64) Share {
        int64_t next, end;
    };

    int parts_;
    std::array<Share, max_parts> shares_;
};

} // namespace nbor::cpu
