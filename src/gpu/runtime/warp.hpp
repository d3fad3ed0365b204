// What a kernel sees of its warp.
#pragma once

#include <type_traits>

#include "src/gpu/runtime/runtime.hpp"

namespace nbor::gpu {

// All lanes must reach ballot, the shuffles and sync together. Only sync orders their accesses to
// memory. Callers leave out the Site.
template <class Runtime>
struct Warp {
    using Mask = typename Runtime::Mask;
    using Site = typename Runtime::Site;

    static constexpr int size = Runtime::width;

    int lane;

    // Bit k is lane k's vote.
    NBOR_KERNEL_CODE Mask ballot(bool vote, Site site = {}) const {
        return Runtime::ballot(vote, site);
    }

    NBOR_KERNEL_CODE bool any(bool vote, Site site = {}) const { return ballot(vote, site) != 0; }

    NBOR_KERNEL_CODE Mask lanes_below() const { return (Mask{1} << lane) - 1; }

    // Returns how many of these lanes are below this one.
    NBOR_KERNEL_CODE int rank_among(Mask lanes) const { return popcount(lanes & lanes_below()); }

    // Clears the highest bit and returns its number. The mask must not be empty.
    static NBOR_KERNEL_CODE int take_highest(Mask &mask) {
        const int bit = size == 32 ? highest_bit32(static_cast<uint32_t>(mask)) : highest_bit(mask);
        mask ^= Mask{1} << bit;
        return bit;
    }

    static NBOR_KERNEL_CODE int popcount(Mask mask) { return Runtime::popcount(mask); }

    // Returns the value of lane `source`, which is below size and may differ from lane to lane.
    template <class T>
    NBOR_KERNEL_CODE T shuffle(T value, int source, Site site = {}) const {
        static_assert(std::is_trivially_copyable_v<T>);
        uint32_t words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof(T));
        Runtime::shuffle(words, source, site);
        __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
        return value;
    }

    // Returns the value of the lane `distance` below. The lowest lanes keep their own.
    template <class T>
    NBOR_KERNEL_CODE T shuffle_up(T value, int distance, Site site = {}) const {
        return shuffle(value, lane < distance ? lane : lane - distance, site);
    }

    template <class T>
    NBOR_KERNEL_CODE T shuffle_xor(T value, int bits, Site site = {}) const {
        if constexpr (std::is_same_v<T, uint32_t> &&
                      requires { Runtime::shuffle_xor(value, bits); })
            return Runtime::shuffle_xor(value, bits);
        else
            return shuffle(value, lane ^ bits, site);
    }

    NBOR_KERNEL_CODE int32_t largest(int32_t value, Site site = {}) const {
        if constexpr (requires { Runtime::largest(value); })
            value = Runtime::largest(value);
        else
            for (int bit = 1; bit < size; bit *= 2)
                value = larger(value, shuffle_xor(value, bit, site));
        return value;
    }

    NBOR_KERNEL_CODE int64_t sum(int64_t value, Site site = {}) const {
        for (int bit = 1; bit < size; bit *= 2)
            value += shuffle_xor(value, bit, site);
        return value;
    }

    // Returns the sum over this lane and those below it.
    NBOR_KERNEL_CODE int32_t running_sum(int32_t value, Site site = {}) const {
        for (int distance = 1; distance < size; distance *= 2) {
            const int32_t below = shuffle_up(value, distance, site);
            value += lane >= distance ? below : 0;
        }
        return value;
    }

    NBOR_KERNEL_CODE int32_t smallest(int32_t value, Site site = {}) const {
        return ~largest(~value, site);
    }

    // The values must not be negative, so that they are ordered as their bits are.
    NBOR_KERNEL_CODE float largest(float value, Site site = {}) const {
        return bits_as<float>(largest(bits_as<int32_t>(value), site));
    }

    NBOR_KERNEL_CODE void sync(Site site = {}) const { Runtime::sync_warp(site); }
};

// A warp as the team of lib/base/executor.hpp, whose ballots have 64 bits at any width.
template <class Runtime>
struct Team : Warp<Runtime> {
    static constexpr int most_votes = Runtime::width;

    template <int most, class Vote>
    NBOR_KERNEL_CODE uint64_t votes(int count, const Vote &vote) const {
        return ballot(this->lane < count && vote(this->lane));
    }

    // `lanes` is a power of two. Each run of that many lanes is merged on its own.
    template <class T>
    NBOR_KERNEL_CODE T merged(T total, int lanes = Runtime::width) const {
        for (int bit = 1; bit < lanes; bit *= 2)
            total.merge(this->shuffle_xor(total, bit));
        return total;
    }

    NBOR_KERNEL_CODE uint64_t ballot(bool vote, typename Runtime::Site site = {}) const {
        return Runtime::ballot(vote, site);
    }
};

} // namespace nbor::gpu
