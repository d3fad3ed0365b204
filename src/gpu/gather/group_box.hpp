// Describes a group as the sweep sees it, whichever index formed it.
#pragma once

#include "lib/index/tree_index.hpp"
#include "src/gpu/runtime/runtime.hpp"

namespace nbor::gpu {

// Holds a member or a candidate, in ticks from the group's centre.
struct Particle {
    Offset at;
    float extent; // This is as in CurveParticles, but 0 in cells, which reach to the largest r.
    int32_t index;
};

struct GroupBox {
    Offset half; // These are half the side lengths of the box.
    Reach reach;
    float slack; // This is Grid::slack.

    NBOR_KERNEL_CODE float gap_squared(const Particle &candidate) const {
        const float x = fmaxf(fabsf(candidate.at.x) - half.x, 0);
        const float y = fmaxf(fabsf(candidate.at.y) - half.y, 0);
        const float z = fmaxf(fabsf(candidate.at.z) - half.z, 0);
        return fmaf(x, x, fmaf(y, y, z * z));
    }

    // Bounds the error of the sweep's d2 - r2, for candidates within `distance` of the box.
    // docs/design.md derives it.
    NBOR_KERNEL_CODE float rounding_band(float distance) const {
        const float moved = slack + 0x1p-22F * (half.x + half.y + half.z + 2 * distance);
        const float corner2 = squared(half.x) + squared(half.y) + squared(half.z);
        return (1 + 0x1p-10F) * moved * (2 * distance + moved) +
               0x1p-24F * (48 * corner2 + 40 * squared(distance));
    }
};

struct WarpGroup {
    int32_t members;
    int32_t system;
    Particle own; // This is the lane's member, or the first member in lanes beyond the group.
    GroupBox box;
};

} // namespace nbor::gpu
