// Implements Space for the host's memory.
#pragma once

#include <array>
#include <chrono>

#include "lib/base/space.hpp"

namespace nbor::cpu {

class HostSpace : public Space {
  public:
    static constexpr bool queues = false;

    int32_t memory() const override { return NBOR_HOST; }
    void leave() noexcept override {}

    void *allocate(int64_t bytes) override;
    void deallocate(void *pointer) noexcept override;
    int64_t available_bytes() override;

    void copy(int32_t to_memory, void *to, int32_t from_memory, const void *from,
              int64_t bytes) override;
    void wait() override {}
    void wait_and_fetch(void *to, const void *from, int64_t bytes) override;

    void reset_phases(bool time_on_gpu);
    void begin_phase(int phase);
    void end_phases() { begin_phase(no_phase); }
    double phase_seconds(int phase) const { return seconds_.at(phase); }

  private:
    static constexpr int no_phase = -1;

    int phase_ = no_phase;
    std::chrono::steady_clock::time_point phase_start_;
    std::array<double, phase_count> seconds_{};
};

} // namespace nbor::cpu
