// Counts the particles that share a cube. Among a sample, their pairs give the density.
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

    // With bodies, a particle is also counted among those of its body in the cube.
    static int64_t size_for(int32_t particles, bool with_bodies) {
        return static_cast<int64_t>(
            std::bit_ceil(uint64_t{with_bodies ? 6U : 3U} * particles / 2 + 1));
    }

    NBOR_INLINE int levels() const { return smaller(most_levels, *useful_levels); }

    // Adds a particle to a cube, and returns how many the cube held before.
    NBOR_HD int64_t insert(int level, uint64_t key) const {
        for (uint64_t step = 0;; step++) {
            CubeCount &entry = probe(level, key, step);
            const auto found = atomic_replace<uint64_t>(&entry.key, 0, key);
            if (found == 0 || found == key)
                return atomic_add<int64_t>(&entry.particles, 1);
        }
    }

    // Returns the number of particles in a cube. All insertions must have finished.
    NBOR_HD int64_t count(int level, uint64_t key) const {
        for (uint64_t step = 0;; step++)
            if (const CubeCount &entry = probe(level, key, step);
                entry.key == 0 || entry.key == key)
                return entry.particles;
    }

    // A label other than -1 names a part of the cube's particles, such as those of a body.
    NBOR_INLINE static uint64_t key_of(int32_t system, Vec3 cube, int32_t label = -1) {
        uint64_t key = scrambled(static_cast<uint64_t>(system) + ((label + uint64_t{1}) << 32)) + 1;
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
    const Domain *domain; // A batch takes no sample.
    bool with_bodies;

    // This many samples give a few hundred close pairs in a liquid. Small systems take none, since
    // they are cheap with any grid.
    static int32_t samples_for(int32_t particles) {
        return particles < 1024 ? 0 : static_cast<int32_t>(4 * sqrt(particles));
    }

    // Returns the k-th particle of a fixed shuffle. Evenly spaced samples of sorted input would
    // never be close to each other.
    NBOR_INLINE uint64_t sampled(uint64_t k) const {
        const int bits = ilogb(static_cast<double>(sources.count)) + 1;
        const uint64_t mask = (uint64_t{1} << bits) - 1;
        do {
            for (int round = 0; round < 3; round++) {
                k = (k * 0x9E3779B1 + 0x7F4A7C15) & mask;
                k ^= k >> (bits / 2 + 1);
            }
        } while (k >= static_cast<uint64_t>(sources.count));
        return k;
    }

    NBOR_HD void operator()(int64_t k, ClosePairs &close) const {
        add(static_cast<int32_t>(sampled(k)), close);
    }

    NBOR_HD void add(int32_t i, ClosePairs &close) const {
        Vec3 cube = 1 / domain->radius * (sources.positions[i] - domain->origin);
        if (const int32_t body = with_bodies ? sources.body(i) : -1; body >= 0)
            close.in_one_body += insert(0, key_of(0, cube, body));
        for (int level = 0; level < levels(); level++, cube = 1 / ClosePairs::growth * cube) {
            const int64_t before = insert(level, key_of(0, cube));
            close.pairs[level] += before;
            close.occupied += level == 1 && before == 0 ? 1 : 0;
        }
        if (rule.is_uniform())
            return;
        // The radii of query points are not sampled, so they count as the largest.
        const bool unknown = rule.two_sets && rule.ignores_source_radii();
        const double r = unknown ? 1 : clamped(typical_radius(i) / domain->radius, 0.0, 1.0);
        close.volumes += static_cast<int64_t>(r * r * r * ClosePairs::whole_volume);
    }

    // A type has no r of its own, so it is paired with another sample.
    NBOR_HD double typical_radius(int32_t i) const {
        if (rule.uses_radii())
            return rule.own_radius(sources, i);
        return rule.list_radius(sources, i, sources,
                                static_cast<int32_t>(sampled_particle(i, 0, sources.count)));
    }
};

struct KeepClosePairs {
    PlanState *state;

    NBOR_HD void operator()(const ClosePairs &close) const { state->close_pairs = close; }
};

} // namespace nbor
