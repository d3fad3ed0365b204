// Defines the particles along the Morton curve, the nodes over them, and the groups that search
// them. Lengths are in the grid's ticks.
#pragma once

#include "lib/index/curve.hpp"
#include "lib/index/sorted_particles.hpp"
#include "lib/index/topology.hpp"
#include "lib/index/type_census.hpp"

namespace nbor {

template <class T>
struct PerAxis {
    T x, y, z;
};

using Offset = PerAxis<float>;

// Stores each coordinate as a sum of two floats. Subtracting part from part gives an offset whose
// error is relative to its own size, however far from the origin the two points are.
struct SplitPoint {
    Offset high, low;

    NBOR_INLINE static SplitPoint of(Vec3 point) {
        const Vec3 high{shortened(point.x, 23), shortened(point.y, 23), shortened(point.z, 23)};
        return {narrowed(high), narrowed(point - high)};
    }

    NBOR_INLINE static Offset narrowed(Vec3 v) {
        return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
    }
    NBOR_INLINE static Vec3 widened(Offset v) { return {v.x, v.y, v.z}; }

    NBOR_INLINE Vec3 whole() const { return widened(high) + widened(low); }

    NBOR_INLINE Offset from(const SplitPoint &origin) const {
        return {(high.x - origin.high.x) + (low.x - origin.low.x),
                (high.y - origin.high.y) + (low.y - origin.low.y),
                (high.z - origin.high.z) + (low.z - origin.low.z)};
    }
};

// Holds the defining formula's inputs in sorted order, for searches that use it on most candidates.
struct Exact {
    Vec3 position;
    Shift wraps;
    int32_t particle;
};

// A GPU's search loads this record of a sorted particle in two instructions.
struct alignas(32) CurveRecord {
    SplitPoint point;
    float extent;
    int32_t particle;
};

inline constexpr int32_t no_body = -1;

NBOR_INLINE int32_t common_body(const int32_t *bodies, int32_t count) {
    for (int32_t k = 1; k < count; k++)
        if (bodies[k] != bodies[0])
            return no_body;
    return count > 0 ? bodies[0] : no_body;
}

struct CurveParticles : SortedParticles {
    // The sorted points are an array for each part on the host, and records on a GPU.
    PerAxis<float *> high{}, low{};
    CurveRecord *records = nullptr;
    float *extents = nullptr;  // Each is Cutoff::extent, at least 0. A uniform cutoff has none.
    Exact *exact = nullptr;    // Only a search for nearest neighbors has this array.
    int32_t *bodies = nullptr; // This array is there only if the sources have bodies.
    Splits splits{};

    NBOR_INLINE SplitPoint point(int64_t place) const {
        return records ? records[place].point : point_in_arrays(place);
    }
    NBOR_INLINE SplitPoint point_in_arrays(int64_t place) const {
        return {{high.x[place], high.y[place], high.z[place]},
                {low.x[place], low.y[place], low.z[place]}};
    }
    NBOR_INLINE void store(int64_t place, const CurveRecord &record) const {
        if (extents)
            extents[place] = record.extent;
        if (records) {
            records[place] = record;
            return;
        }
        const SplitPoint &point = record.point;
        high.x[place] = point.high.x;
        high.y[place] = point.high.y;
        high.z[place] = point.high.z;
        low.x[place] = point.low.x;
        low.y[place] = point.low.y;
        low.z[place] = point.low.z;
    }
    NBOR_INLINE float extent(int64_t place) const { return extents ? extents[place] : 0; }
    NBOR_INLINE int32_t body(int64_t place) const { return bodies ? bodies[place] : no_body; }
};

// The first nodes are the roots: one per system, or one each for owned particles and ghosts.
struct TreeNodes : Topology {
    PerAxis<double *> low, high; // Each node's box fits its particles tightly.
    double *extents;             // This is the largest extent of each node's particles.
    uint8_t *branches;           // Bit k is set if child k has children.
    // The arrays below are null unless the search needs them.
    int32_t *bodies;     // This is the body of all the node's particles, or else no_body.
    uint8_t *coincident; // This flags a leaf whose particles share one position, in order of index.
    KindRange *kinds;

    NBOR_INLINE Box box(int64_t node) const {
        return {{low.x[node], low.y[node], low.z[node]},
                {high.x[node], high.y[node], high.z[node]}};
    }
};

struct TreeIndex {
    CurveParticles rows, sources; // The two differ only with two point sets.
    TreeNodes nodes;
    const TypeFacts *types; // These are null if there was no census.
    int32_t leaf_size;
};

// Bounds how far from a group's box a neighbor of a given extent can be, rounding included.
struct Reach {
    static constexpr float widening = 1 + 0x1p-19F;

    float own;
    // These factors are 1 if a candidate's extent is added to `own`, or counts alone, and else 0.
    float added, alone;
    float margin;

    // `size` is the sum of the half sides of the group's box.
    NBOR_INLINE static Reach of_group(const Cutoff &rule, const Tiling &tiling, float extent,
                                      double size) {
        return {rule.is_uniform() ? static_cast<float>(tiling.radius) : extent,
                rule.averages() ? 1.0F : 0.0F, rule.takes_larger_radius() ? 1.0F : 0.0F,
                static_cast<float>(2 * tiling.slack + 0x1p-20 * size)};
    }

    template <class Real>
    NBOR_INLINE Real widened(Real length) const {
        return length * widening + margin;
    }
    template <class Real>
    NBOR_INLINE Real to(Real extent) const {
        return widened(larger<Real>(own + added * extent, alone * extent));
    }
};

// A group is a run of consecutive places under one root. Its members share one list of candidates.
struct TreeGroup {
    int32_t begin, end;
    Vec3 centre, half; // These are the centre and the half sides of the members' box.
    Reach reach;
    int32_t body = no_body; // This is the body of all members, if they share one.

    // Sets the box from the members' extreme offsets from `first`, and their largest extent.
    NBOR_INLINE void set_box(Vec3 first, Offset low, Offset high, float extent, const Cutoff &rule,
                             const Tiling &tiling) {
        centre = first + 0.5 * (SplitPoint::widened(low) + SplitPoint::widened(high));
        half = 0.5 * (SplitPoint::widened(high) - SplitPoint::widened(low));
        reach = Reach::of_group(rule, tiling, extent, half.x + half.y + half.z);
    }

    // Returns whether the box is so long that its rounding alone would reach through many periods.
    // The first member then forms a group of its own.
    NBOR_INLINE bool is_blurred(const Tiling &tiling) const {
        return (half.x + half.y + half.z) * largest_component(tiling.inverse_period) > 0x1p18;
    }

    // Returns the band as Group::rounding_band does, for candidates up to this extent.
    NBOR_INLINE float rounding_band(const Tiling &tiling, float extent) const {
        const double r = reach.to<double>(extent);
        const double error = tiling.slack + 0x1p-22 * (half.x + half.y + half.z + 2 * r);
        return static_cast<float>(error * (2 * r + error) + 0x1p-20 * r * r);
    }
};

} // namespace nbor
