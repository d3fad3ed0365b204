// Estimates the density from a sample. Sums are integers, so the order of threads cannot matter.
#pragma once

#include "lib/geometry/vectors.hpp"

namespace nbor {

inline constexpr double unit_sphere = 4.19;

// Counts the pairs of sampled particles that share a cube of side r, 8 r, 64 r and so on.
struct ClosePairs {
    static constexpr int most_levels = 14;
    static constexpr double growth = 8;

    static constexpr double whole_volume = 0x1p36;

    int64_t pairs[most_levels] = {};
    int64_t volumes = 0;  // This sums the samples' own spheres, with the largest as whole_volume.
    int64_t occupied = 0; // The samples occupy this many cubes of side 8 r.

    NBOR_HD void merge(const ClosePairs &other) {
        for (int level = 0; level < most_levels; level++)
            pairs[level] += other.pairs[level];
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

} // namespace nbor
