// What one warp of the search keeps in shared memory.
#pragma once

#include "lib/cell_index.hpp"
#include "lib/tree/walk.hpp"
#include "src/gpu/runtime.hpp"

namespace nbor::gpu {

// Ticks from the group's centre. Aligned, to be read from shared memory in one instruction.
struct alignas(16) Point {
    float x, y, z;
    int32_t particle;

    NBOR_KERNEL_CODE static Point at(Shift ticks, int32_t particle) {
        return {static_cast<float>(ticks.a), static_cast<float>(ticks.b),
                static_cast<float>(ticks.c), particle};
    }
};

struct alignas(16) SharedRange {
    int32_t end;
    uint32_t x, y, z;
};

inline constexpr int no_member = 255;

struct Origin {
    uint8_t image;  // its place in SweepScratch::images
    uint8_t member; // of the group, if that is what the candidate is
};

struct alignas(16) RowPlace {
    int64_t first;
    uint32_t room;
};

struct alignas(16) Traits {
    union {
        float size;
        int32_t type;
    };
    Shift wraps; // for a candidate, S less the row's own wraps
};

// What a sweep reads, whichever index the candidates came from.
template <int width, bool general>
struct SweepScratch {
    // Candidates per lane. More of them share the loading of a member, and cost registers.
    static constexpr int tiles = 128 / width;
    static constexpr int full = tiles * width;

    Point points[full + width];
    Point members[max_group_size];
    RowPlace rows[max_group_size];
    Traits traits[general ? max_group_size : 1];
    Point half_box;
    Shift images[width];
    Origin origins[full + width];
    float r2, band;
    bool has_ghost_rows;
};

template <int width, bool general>
struct CellScratch : SweepScratch<width, general> {
    SharedRange ranges[width];
    Group group;
    int64_t range_ends[width];
    bool is_home[width];
};

template <int width>
struct TreeScratch : SweepScratch<width, true> {
    TreeGroup group;
    SplitPoint centre; // of the group in the present image; in registers it makes gfx1030 spill
    WalkStack stack;
};

} // namespace nbor::gpu
