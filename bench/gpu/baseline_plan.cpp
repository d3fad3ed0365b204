#include "baseline_plan.hpp"

#include <climits>
#include <stdexcept>

#include "context.hpp"

namespace bench {

std::string BaselineSetting::text() const {
    const std::string lanes = log2_lanes ? std::to_string(1 << log2_lanes) + " lanes, " : "";
    return lanes + "block " + std::to_string(block_size) + (column_major ? ", columns" : ", rows");
}

std::vector<BaselineSetting> baseline_settings(Design design, const Workload &workload) {
    const std::vector<int> teams =
        design == Design::thread_per_particle ? std::vector{0} : std::vector{1, 2, 3, 4, 5};
    std::vector<BaselineSetting> settings;
    for (const int log2_lanes : teams) {
        for (const int block_size : {64, 128, 256, 512}) {
            settings.push_back({log2_lanes, block_size, false});
            if (workload.layout == NBOR_ROWS)
                settings.push_back({log2_lanes, block_size, true});
        }
    }
    return settings;
}

BaselineViews plan_baseline(const Workload &workload, int longest_row) {
    constexpr int entries_per_sector = 8; // rows start on 32 bytes
    BaselineViews views{};
    views.count = workload.count();
    views.cells = static_cast<int>(workload.edge / workload.radius);
    views.edge = workload.edge;
    views.radius = static_cast<float>(workload.radius);
    views.rows_in_cell_order = workload.layout == NBOR_ROWS;
    views.width = (longest_row + entries_per_sector - 1) / entries_per_sector * entries_per_sector;
    if (views.cells < 3 || int64_t{3} * views.count * views.width > INT_MAX)
        throw std::runtime_error("the baselines need three cells per edge and 32-bit slots");
    return views;
}

BaselineViews with_layout(BaselineViews views, const BaselineSetting &setting) {
    views.row_step = setting.column_major ? 1 : views.width;
    views.entry_step = setting.column_major ? views.count : 1;
    return views;
}

nbor_list baseline_list(const BaselineViews &views) {
    auto list = sized<nbor_list>();
    list.rows = views.count;
    list.counts = views.counts;
    list.offsets = views.offsets;
    list.stride = views.entry_step;
    list.slots = slot_count(views);
    list.neighbors = views.neighbors;
    list.shifts = views.shifts;
    return list;
}

} // namespace bench
