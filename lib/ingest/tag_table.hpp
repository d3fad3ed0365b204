// An open-addressing hash table of the owned particles' tags.
#pragma once

#include "lib/rule/input.hpp"
#include "lib/rule/tag_keys.hpp"

namespace nbor {

struct TagTable {
    static constexpr int32_t empty = 0;

    PointSet own;
    int32_t *buckets;
    int32_t bits;

    static int32_t bits_for(int32_t owned) {
        return smaller(highest_bit(uint64_t{2} * owned + 1) + 1, 31);
    }

    // Each system of a batch has tags of its own.
    NBOR_INLINE static uint32_t key_offset(int32_t system) {
        return static_cast<uint32_t>(system) * mixing_word;
    }
    NBOR_INLINE static uint32_t key_of(int32_t system, int64_t tag) {
        return TagKey::of(tag).key + key_offset(system);
    }
    NBOR_INLINE uint32_t key_of_particle(int64_t i) const {
        return key_of(own.system_of(i), own.tag(i));
    }

    // A run of tags takes a run of buckets, as bonded particles tend to have close tags. Steps are
    // long, so that a run which meets another need not probe through it.
    NBOR_INLINE uint32_t home_of(uint32_t key) const { return key + (key >> bits) * golden_word; }
    NBOR_INLINE uint32_t step() const { return golden_word >> (32 - bits) | 1; }
    NBOR_INLINE uint32_t mask() const { return (1U << bits) - 1; }

    // Returns the value for this key that `matches`, or `empty`.
    template <class Matches>
    NBOR_INLINE int32_t find(uint32_t key, const Matches &matches) const {
        for (uint32_t bucket = home_of(key);; bucket += step())
            if (const int32_t value = buckets[bucket & mask()]; value == empty || matches(value))
                return value;
    }

    // Does nothing if a value that `matches` is there already.
    template <class Matches>
    NBOR_INLINE void insert(uint32_t key, int32_t value, const Matches &matches) const {
        for (uint32_t bucket = home_of(key);; bucket += step())
            if (const int32_t found = atomic_replace(&buckets[bucket & mask()], empty, value);
                found == empty || matches(found))
                return;
    }
};

} // namespace nbor
