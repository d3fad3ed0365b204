// Packs the candidates within reach of a group into shared memory. They are taken out in words. A
// word is as many candidates as the warp has lanes, so that one mask has a bit for each.
#pragma once

#include "src/gpu/gather/group_box.hpp"
#include "src/gpu/gather/ranges.hpp"

namespace nbor::gpu {

// The alignment lets a point be read in one instruction.
struct alignas(16) Point {
    float x, y, z;
    float length2;
};

template <int width, bool has_extents>
struct StagingRing {
    Point points[2 * width];
    int32_t particles[2 * width];
    uint8_t ranges[2 * width]; // Each candidate's range tells its periodic image.
};

template <int width>
struct StagingRing<width, true> : StagingRing<width, false> {
    float extents[2 * width];
};

struct CandidateWord {
    Point *points;
    const int32_t *particles;
    const uint8_t *ranges;
    const float *extents = nullptr; // Only the tree has these.
};

template <class Runtime, bool has_extents>
class Staging {
  public:
    static constexpr int width = Runtime::width;
    using Ring = StagingRing<width, has_extents>;

    NBOR_KERNEL_CODE Staging(Ring &ring, const Warp<Runtime> &warp) : ring_(ring), warp_(warp) {}

    NBOR_KERNEL_CODE int count() const { return static_cast<int>(added_ - taken_); }
    NBOR_KERNEL_CODE bool has_word() const { return count() >= width; }

    // Adds the candidates of the lanes that set `wanted`. At most one word may be waiting.
    NBOR_KERNEL_CODE void add(bool wanted, const Particle &candidate, int range) {
        const auto lanes = warp_.ballot(wanted);
        const Offset at = candidate.at;
        if (wanted)
            put(opaque((added_ + warp_.rank_among(lanes)) % (2 * width)),
                {at.x, at.y, at.z, fmaf(at.x, at.x, fmaf(at.y, at.y, at.z * at.z))},
                candidate.extent, candidate.index, range);
        added_ += warp_.popcount(lanes);
    }

    // Completes the last word with infinitely distant candidates, and returns how many it added.
    NBOR_KERNEL_CODE int pad() {
        const int missing = width - count();
        if (warp_.lane < missing)
            put(added_ % (2 * width) + warp_.lane, {0, 0, 0, INFINITY}, 0, 0, range_of_members);
        added_ += missing;
        return missing;
    }

    // Calls use(word) on the oldest candidates, and drops them.
    template <class Use>
    NBOR_KERNEL_CODE void take_word(const Use &use) {
        const uint32_t first = opaque(taken_ & width);
        CandidateWord word{ring_.points + first, ring_.particles + first, ring_.ranges + first};
        if constexpr (has_extents)
            word.extents = ring_.extents + first;
        warp_.sync();
        use(word);
        warp_.sync();
        taken_ += width;
    }

    // Returns how many candidates have been taken, padding included, modulo 2^32.
    NBOR_KERNEL_CODE uint32_t taken() const { return taken_; }

  private:
    NBOR_KERNEL_CODE void put(uint32_t in_ring, Point point, float extent, int32_t particle,
                              int range) {
        ring_.points[in_ring] = point;
        ring_.particles[in_ring] = particle;
        ring_.ranges[in_ring] = static_cast<uint8_t>(range);
        if constexpr (has_extents)
            ring_.extents[in_ring] = extent;
    }

    Ring &ring_;
    const Warp<Runtime> &warp_;
    uint32_t added_ = 0;
    uint32_t taken_ = 0;
};

} // namespace nbor::gpu
