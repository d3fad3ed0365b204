// The right list of a workload, from NBOR_CPU, in a form that is cheap to keep and compare.
#pragma once

#include <vector>

#include "digest.hpp"
#include "workloads.hpp"

namespace bench {

class Answer {
  public:
    explicit Answer(const Workload &workload);

    [[nodiscard]] int64_t entries() const { return entries_; }

    // The most that a search in float may find in a row.
    [[nodiscard]] int longest_row() const;

    // Both throw at the first wrong row. A search in float may decide either way on pairs within
    // its rounding of the radius; rows without such a pair must still be exact.
    void require_exact(const std::vector<RowDigest> &rows) const;
    void require_right_in_float(const std::vector<RowDigest> &rows) const;

  private:
    std::vector<RowDigest> exact_;
    std::vector<RowDigest> fewest_;
    std::vector<RowDigest> most_;
    int64_t entries_ = 0;
};

} // namespace bench
