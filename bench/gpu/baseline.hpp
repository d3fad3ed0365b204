// A baseline's whole build on the GPU: a counting sort into cells, then the search.
#pragma once

#include "baseline_plan.hpp"
#include "device.hpp"

namespace bench {

class Baseline {
  public:
    // It is told the longest row, as an engine learns it in its first build.
    Baseline(const Workload &workload, const float *device_positions, int longest_row);

    void choose(const BaselineSetting &setting);
    [[nodiscard]] const BaselineSetting &setting() const { return setting_; }

    void enqueue() const;

    // Like nbor_build, it waits once, to learn whether the list fitted.
    void build() const;

    // Builds over a spoiled list, so that no entry of another setting can pass a check.
    [[nodiscard]] nbor_list fresh_list() const;

  private:
    DeviceArena arena_;
    BaselineViews views_;
    BaselineSetting setting_;
    void *scan_scratch_ = nullptr;
    size_t scan_bytes_ = 0;
    std::unique_ptr<int, decltype(&cudaFreeHost)> overflowed_{nullptr, cudaFreeHost};
};

} // namespace bench
