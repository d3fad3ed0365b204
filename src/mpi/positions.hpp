// This makes a system's owned positions readable on the host, where all plans are made.
#pragma once

#include <cmath>
#include <cstring>

#include "coordinate_frame.hpp"

namespace nbor::mpi {

class Positions {
  public:
    // Host arrays are read in place, and device arrays are copied.
    Positions(const nbor_system &system, const Cell &cell, const Memory &memory);

    int32_t count() const { return count_; }
    int32_t precision() const { return precision_; }

    // Calls visit(particle, x) for each particle in turn, and fails on a position that is not
    // finite.
    template <class Visit>
    void for_each(Visit visit) const {
        if (precision_ == NBOR_F32)
            read_all<float>(visit);
        else
            read_all<double>(visit);
    }

  private:
    // `visit` is inlined, because a call for each particle would pass x through memory and take
    // twice the time.
    template <class Real, class Visit>
    [[gnu::flatten]] void read_all(Visit &visit) const {
        for (int32_t particle = 0; particle < count_; ++particle) {
            const auto load = [&](int k) -> double {
                Real value = 0;
                if (k < dimensions_)
                    std::memcpy(&value, components_[k] + particle * stride_, sizeof value);
                return value;
            };
            const Vector x{load(0), load(1), load(2)};
            if (!(std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]) < 1e150))
                fail_on_position(particle, x[0], x[1], x[2]);
            visit(particle, x);
        }
    }
    [[noreturn]] static void fail_on_position(int32_t particle, double x, double y, double z);

    void copy_to_host(const Memory &memory, int64_t component_bytes);

    int32_t count_ = 0;
    int32_t precision_;
    int dimensions_;
    std::array<const char *, 3> components_{};
    int64_t stride_ = 0;
    Buffer copy_;
};

} // namespace nbor::mpi
