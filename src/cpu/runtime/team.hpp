// The CPU's LaneTeam is one thread, with vectors in place of lanes.
#pragma once

#include "lib/search/hits.hpp"
#include "src/cpu/runtime/kernels.hpp"

namespace nbor {
struct Run;
}

namespace nbor::cpu {

struct Team {
    static constexpr int size = 1;
    static constexpr int lane = 0;
    static constexpr int most_votes = max_lanes;

    const Kernels *kernels;

    NBOR_INLINE static uint64_t ballot(bool vote) { return vote ? 1 : 0; }
    NBOR_INLINE static void sync() {}

    template <class T>
    NBOR_INLINE static T merged(const T &total) {
        return total;
    }

    // Callers ask for eight votes on doubles, or sixteen on floats. The loop vectorises if Bits is
    // as wide as that type.
    template <int most, class Vote>
    NBOR_INLINE static uint64_t votes(int count, const Vote &vote) {
        using Bits = std::conditional_t<most <= 8, uint64_t, uint32_t>;
        static constexpr Bits powers[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                          256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
        Bits bits = 0;
#pragma GCC unroll 1
        for (int64_t k = 0; k < most; k++)
            bits |= powers[k] & (vote(k) ? ~Bits{0} : 0);
        return bits & ((uint64_t{1} << count) - 1);
    }

    // A team of one lane supplies these in place of SortRows and select_nearest in lib/.
    void sort(const Run &run) const;
    void select_nearest(Found *found, int32_t count, int32_t wanted, Found *out) const;
};

} // namespace nbor::cpu
