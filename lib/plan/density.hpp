// Estimates the density from a sample. Sums are integers, so the order of threads cannot matter.
#pragma once

#include "lib/geometry/vectors.hpp"

namespace nbor {

inline constexpr double unit_sphere = 4.19;

// Returns the k-th of a fixed sample of the particles, which takes them in turn if they are few.
NBOR_INLINE int64_t sampled_particle(int64_t k, int32_t samples, int32_t particles) {
    const auto number = static_cast<uint32_t>(particles > samples ? scrambled(k + 1) : k);
    return number % static_cast<uint32_t>(particles);
}

// Counts the pairs of sampled particles that share a cube of side r, 8 r, 64 r and so on.
struct ClosePairs {
    static constexpr int most_levels = 13;
    static constexpr double growth = 8;

    static constexpr double whole_volume = 0x1p36;

    int64_t pairs[most_levels] = {};
    int64_t in_one_body = 0; // This many of the closest pairs are within a body.
    int64_t volumes = 0;  // This sums the samples' own spheres, with the largest as whole_volume.
    int64_t occupied = 0; // The samples occupy this many cubes of side 8 r.

    NBOR_HD void merge(const ClosePairs &other) {
        for (int level = 0; level < most_levels; level++)
            pairs[level] += other.pairs[level];
        in_one_body += other.in_one_body;
        volumes += other.volumes;
        occupied += other.occupied;
    }

    NBOR_HD static double cube_volume(const Vec3 &thickness, double side) {
        const Vec3 cube = lower_corner(thickness, {side, side, side});
        return cube.x * cube.y * cube.z;
    }

    // Returns how many sizes of cube to count: up to the first that the mean density fills.
    NBOR_HD static int levels_for(const Vec3 &thickness, double particles) {
        const double per_particle = cube_volume(thickness, INFINITY) / particles;
        int levels = 1;
        for (double side = growth;
             levels < most_levels && cube_volume(thickness, side) < 16 * per_particle; levels++)
            side *= growth;
        return levels;
    }
};

// Returns the density where the particles are, which for a droplet in vacuum is far above the mean.
// The estimate comes from the smallest cubes that hold enough pairs.
NBOR_HD inline double local_density(const Vec3 &thickness, double particles, double samples,
                                    const ClosePairs &close) {
    const double mean = particles / (thickness.x * thickness.y * thickness.z);
    double side = 1;
    for (int level = 0; samples > 0 && level < ClosePairs::most_levels; level++) {
        const auto pairs = static_cast<double>(close.pairs[level]);
        if (pairs >= 8) {
            const double sampled = 2 * (pairs - sqrt(pairs)) * particles / squared(samples) /
                                   ClosePairs::cube_volume(thickness, side);
            return sampled > 1.5 * mean ? sampled : mean;
        }
        side *= ClosePairs::growth;
    }
    return mean;
}

// Returns the side of a cube that holds at most this many particles, to within a factor of 2.
NBOR_HD inline double side_holding(double particles, const Vec3 &thickness, double density) {
    double side = cbrt(particles / density);
    while (side < largest_component(thickness) &&
           density * ClosePairs::cube_volume(thickness, 2 * side) <= particles)
        side *= 2;
    return side;
}

} // namespace nbor
