// The owned positions of a system, readable on the host. Plans are made there.
#pragma once

#include <cmath>
#include <cstring>

#include "frame.hpp"

namespace nbor::mpi {

class Positions {
  public:
    // Host arrays are read in place, and device arrays copied.
    Positions(const nbor_system &system, const Cell &cell, const Memory &memory);

    int32_t count() const { return count_; }
    int32_t precision() const { return precision_; }

    // Refuses what is not finite.
    Vector operator[](int32_t particle) const {
        Vector x{};
        for (int k = 0; k < dimensions_; ++k) {
            const char *address = components_[k] + particle * stride_;
            x[k] = precision_ == NBOR_F32 ? load<float>(address) : load<double>(address);
        }
        if (!(std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]) < 1e150))
            refuse_position(particle, x);
        return x;
    }

  private:
    template <class Real>
    static double load(const char *address) {
        Real value;
        std::memcpy(&value, address, sizeof value);
        return value;
    }
    [[noreturn]] static void refuse_position(int32_t particle, Vector x);

    void copy_to_host(const Memory &memory, int64_t component_bytes);

    int32_t count_ = 0;
    int32_t precision_;
    int dimensions_;
    std::array<const char *, 3> components_{};
    int64_t stride_ = 0;
    Buffer copy_;
};

} // namespace nbor::mpi
