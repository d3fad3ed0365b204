// Checks and times one device at a time, and prints what it finds.
#pragma once

#include "context.hpp"

namespace check {

class Examiner {
  public:
    explicit Examiner(int64_t timed_particles) : timed_(uniform_cube(timed_particles)) {}

    // Returns whether the device works. A failed call is printed, not thrown.
    bool examine(Device device) const;

  private:
    bool time_build(Device device) const;

    std::vector<Sample> small_ = small_samples();
    Sample timed_;
};

} // namespace check
