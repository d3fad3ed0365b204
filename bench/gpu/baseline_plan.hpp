// The sizes and settings of a baseline, apart from the memory and the launches.
#pragma once

#include <string>
#include <vector>

#include "baseline_kernels.hpp"
#include "workloads.hpp"

namespace bench {

enum class Design { thread_per_particle, lanes_per_particle };

struct BaselineSetting {
    int log2_lanes = 0; // 0 is the thread-per-particle kernel
    int block_size = 0;
    bool column_major = false;

    [[nodiscard]] std::string text() const;
};

// All that the design allows. Unless the workload asks for a padded list, it may choose its layout.
std::vector<BaselineSetting> baseline_settings(Design design, const Workload &workload);

// Views with their sizes and no arrays.
BaselineViews plan_baseline(const Workload &workload, int longest_row);

BaselineViews with_layout(BaselineViews views, const BaselineSetting &setting);

inline int cell_table_size(const BaselineViews &views) {
    return views.cells * views.cells * views.cells + 1;
}

inline int slot_count(const BaselineViews &views) {
    return views.count * views.width;
}

// The list that the views point to.
nbor_list baseline_list(const BaselineViews &views);

} // namespace bench
