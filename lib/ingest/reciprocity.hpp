// Under NBOR_HALF a pair is met from one side only, and which side differs between backends. So
// two owned particles must exclude each other alike, or the list would depend on the backend.
#pragma once

#include <bit>

#include "lib/driver/state.hpp"

namespace nbor {

// The owned particles by system and tag, in an open hash table.
struct TagTable {
    static constexpr int32_t empty = -1;

    Scene scene;
    int32_t *particles;
    uint64_t mask;

    static int64_t size_for(int32_t owned) {
        return static_cast<int64_t>(std::bit_ceil(uint64_t{2} * owned + 1));
    }

    // Consecutive tags share a cache line, as bonded particles tend to have them.
    NBOR_INLINE static uint64_t home_of(uint64_t system, int64_t tag) {
        return (scrambled(static_cast<uint64_t>(tag >> 3) + (system << 32)) << 3) +
               static_cast<uint64_t>(tag & 7);
    }

    NBOR_INLINE uint64_t system_of(int64_t i) const { return scene.systems ? scene.systems[i] : 0; }

    NBOR_INLINE bool matches(int32_t j, uint64_t system, int64_t tag) const {
        return scene.input.tag(j) == tag && system_of(j) == system;
    }

    NBOR_INLINE int32_t find(uint64_t system, int64_t tag) const {
        for (uint64_t bucket = home_of(system, tag);; bucket++) {
            const int32_t j = particles[bucket & mask];
            if (j == empty || matches(j, system, tag))
                return j;
        }
    }
};

struct ClearTags : TagTable {
    NBOR_INLINE void operator()(int64_t k) const {
        if (scene.state->gates.building)
            particles[k] = empty;
    }
};

struct InsertTags : TagTable {
    NBOR_INLINE void operator()(int64_t i) const {
        if (!scene.state->gates.building)
            return;
        const int64_t tag = scene.input.tag(i);
        for (uint64_t bucket = home_of(system_of(i), tag);; bucket++) {
            const int32_t found =
                atomic_replace(&particles[bucket & mask], empty, static_cast<int32_t>(i));
            if (found == empty || matches(found, system_of(i), tag))
                return;
        }
    }
};

struct FindOneSided : TagTable {
    static constexpr int weight = 2;

    NBOR_HD void operator()(int64_t i, Fault &fault) const {
        if (!scene.state->gates.building)
            return;
        const Input &input = scene.input;
        const Excluded row = input.exclusions.of(i);
        for (int64_t k = 0; k < row.count; k++) {
            const int64_t tag = row.tags.integer(k);
            const int32_t j = find(system_of(i), tag);
            if (j == empty)
                continue;
            const int32_t level = input.exclusions.of(j).level_of(input.tag(i));
            // If a tag is named twice, its first level holds.
            if (level != row.level(k) && level != row.level_of(tag))
                fault.merge({FaultKind::exclusion_one_sided, static_cast<int32_t>(i),
                             static_cast<double>(j)});
        }
    }
};

struct ReportFault {
    State *state;

    NBOR_HD void operator()(const Fault &fault) const { state->passes(fault); }
};

template <class Executor>
void queue_reciprocity_check(Executor &executor, const Scene &scene, int32_t *table) {
    const int32_t owned = scene.input.owned;
    const int64_t size = TagTable::size_for(owned);
    const TagTable tags{scene, table, static_cast<uint64_t>(size - 1)};
    executor.each(size, ClearTags{tags});
    executor.each(owned, InsertTags{tags});
    executor.template reduce<Fault>(owned, FindOneSided{tags}, ReportFault{scene.state});
}

} // namespace nbor
