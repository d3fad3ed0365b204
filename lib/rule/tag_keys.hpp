// Reduces a tag to words of 32 bits, which are compared and hashed many at a time.
#pragma once

#include "lib/base/portable.hpp"

namespace nbor {

inline constexpr uint32_t golden_word = 0x9E3779B1;
inline constexpr uint32_t mixing_word = 0x85EBCA6B;

// Two tags are equal exactly if their keys and their high words are. A tag that fits 32 bits is its
// own key, and its high word is 0.
struct TagKey {
    uint32_t key, high;

    NBOR_INLINE static TagKey of(int64_t tag) {
        const auto high = static_cast<uint32_t>((static_cast<uint64_t>(tag) + (1U << 31)) >> 32);
        return {static_cast<uint32_t>(tag) + high * golden_word, high};
    }
};

// Returns an odd number that depends on all bits of the key.
NBOR_INLINE uint32_t hash_of_key(uint32_t key) {
    const uint32_t word = key * golden_word;
    return (word ^ word >> 15) * mixing_word | 1;
}

} // namespace nbor
