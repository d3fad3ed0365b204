// Counts the pairs that share a cube. Among a sample they give the density, and among all particles
// they give a lower bound on the list's size.
#pragma once

#include <bit>

#include "lib/base/loops.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/plan/plan.hpp"

namespace nbor {

struct CubeCount {
    uint64_t key; // A key of 0 marks a free bucket.
    int64_t particles;
};

// Holds a hash table of the occupied cubes for each level, that is, for each size of cube.
struct CubeTables {
    CubeCount *entries;
    int64_t size; // Each table has this many buckets, a power of two.
    int32_t most_levels;
    const int32_t *useful_levels;

    static int64_t size_for(int32_t particles) {
        return static_cast<int64_t>(std::bit_ceil(uint64_t{3} * particles / 2 + 1));
    }

    NBOR_INLINE int levels() const { return smaller(most_levels, *useful_levels); }

    // Adds a particle to a cube, and returns how many the cube held before.
    NBOR_HD int64_t insert(int level, int32_t system, Vec3 cube) const {
        const uint64_t key = key_of(system, cube);
        for (uint64_t step = 0;; step++) {
            CubeCount &entry = probe(level, key, step);
            const auto found = atomic_replace<uint64_t>(&entry.key, 0, key);
            if (found == 0 || found == key)
                return atomic_add<int64_t>(&entry.particles, 1);
        }
    }

    // Returns the number of particles in a cube. All insertions must have finished.
    NBOR_HD int64_t count(int level, int32_t system, Vec3 cube) const {
        const uint64_t key = key_of(system, cube);
        for (uint64_t step = 0;; step++)
            if (const CubeCount &entry = probe(level, key, step);
                entry.key == 0 || entry.key == key)
                return entry.particles;
    }

    NBOR_INLINE static uint64_t key_of(int32_t system, Vec3 cube) {
        uint64_t key = scrambled(static_cast<uint64_t>(system)) + 1;
        for (int axis = 0; axis < 3; axis++)
            key = scrambled(key + static_cast<uint64_t>(static_cast<int64_t>(cube[axis])));
        return key | 1;
    }

    NBOR_INLINE CubeCount &probe(int level, uint64_t key, uint64_t step) const {
        return entries[level * size + (((key >> 1) + step) & static_cast<uint64_t>(size - 1))];
    }
};

struct ClearCubes : CubeTables {
    static constexpr int64_t few_items = 4096;

    NBOR_INLINE void operator()(int64_t k) const {
        for (int level = 0; level < levels(); level++)
            entries[level * size + k] = {};
    }
};

inline EachLoop<ClearCubes> clear_cubes(const CubeTables &tables, Gate gate) {
    return each(tables.size, ClearCubes{tables}, gate);
}

// The totals do not depend on the order of insertion.
struct CountClosePairs : CubeTables {
    static constexpr int weight = 2;

    Rule rule;
    PointSet sources;
    const Frame *frames;
    int32_t particles; // Only this many of the sources, from the first on, are sampled.
    double cubes_per_radius;

    // This many samples give a few hundred close pairs in a liquid. Small systems take none, since
    // they are cheap with any grid.
    static int32_t samples_for(int32_t particles) {
        return particles < 1024 ? 0 : static_cast<int32_t>(4 * sqrt(particles));
    }

    // Returns the k-th particle of a fixed shuffle. Evenly spaced samples of sorted input would
    // never be close to each other.
    NBOR_INLINE uint64_t sampled(uint64_t k) const {
        const int bits = ilogb(static_cast<double>(particles)) + 1;
        const uint64_t mask = (uint64_t{1} << bits) - 1;
        do {
            for (int round = 0; round < 3; round++) {
                k = (k * 0x9E3779B1 + 0x7F4A7C15) & mask;
                k ^= k >> (bits / 2 + 1);
            }
        } while (k >= static_cast<uint64_t>(particles));
        return k;
    }

    NBOR_HD void operator()(int64_t k, ClosePairs &close) const {
        add(static_cast<int32_t>(sampled(k)), close);
    }

    NBOR_HD void add(int32_t i, ClosePairs &close) const {
        const int32_t system = sources.system_of(i);
        const Domain &domain = frames[system].domain;
        Vec3 cube = cubes_per_radius / domain.radius * (sources.positions[i] - domain.origin);
        for (int level = 0; level < levels(); level++, cube = 1 / ClosePairs::growth * cube) {
            const int64_t before = insert(level, system, cube);
            close.pairs[level] += before;
            close.occupied += level == 1 && before == 0 ? 1 : 0;
        }
        if (rule.is_uniform())
            return;
        // The radii of query points are not sampled, so they count as the largest.
        const bool unknown = rule.two_sets && rule.ignores_source_radii();
        const double r =
            unknown ? 1 : clamped(rule.own_radius(sources, i) / domain.radius, 0.0, 1.0);
        close.volumes += static_cast<int64_t>(r * r * r * ClosePairs::whole_volume);
    }
};

// Counts the entries that each query point has with the sources in its cube, and with their nearest
// images. The tables must already hold all sources.
struct CountSourcesAround : CubeTables {
    PointSet points;
    const Frame *frames;
    double cubes_per_radius;

    NBOR_HD void operator()(int64_t i, ClosePairs &close) const {
        const int32_t system = points.system_of(i);
        const Domain &domain = frames[system].domain;
        const Vec3 cube = cubes_per_radius / domain.radius * (points.positions[i] - domain.origin);
        // At least this much of r is left beyond a cube's diagonal.
        const double spare = 0.05 * domain.radius / cubes_per_radius;
        const double found =
            static_cast<double>(count(0, system, cube)) * fewest_own_images(domain.lattice, spare);
        close.pairs[0] += static_cast<int64_t>(smaller<double>(found, max_row_entries));
    }
};

struct KeepClosePairs {
    PlanState *state;

    NBOR_HD void operator()(const ClosePairs &close) const { state->close_pairs = close; }
};

} // namespace nbor
