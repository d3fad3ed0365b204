// Particles along the curve, the nodes over them, and the groups that search them. Lengths are in
// the grid's ticks.
#pragma once

#include "lib/index/curve.hpp"
#include "lib/index/sorted_particles.hpp"
#include "lib/index/topology.hpp"
#include "lib/rule/cutoff.hpp"

namespace nbor {

template <class T>
struct PerAxis {
    T x, y, z;
};

using Offset = PerAxis<float>;

// Each coordinate as a sum of two floats. Subtracting part from part gives an offset whose error is
// relative to its own size, however far from the origin the two points are.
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

// What the defining formula needs of a place, where it is used for most candidates.
struct Exact {
    Vec3 position;
    Shift wraps;
    int32_t particle;
};

// What a GPU's search loads of a place, in two instructions.
struct alignas(32) CurveRecord {
    SplitPoint point;
    float extent;
    int32_t particle;
};

struct CurveParticles : SortedParticles {
    // The places' points: an array for each part on the host, and records on a GPU.
    PerAxis<float *> high{}, low{};
    CurveRecord *records = nullptr;
    float *extents = nullptr; // as Cutoff::extent, and not negative; null under a uniform cutoff
    Exact *exact = nullptr;   // only for nearest neighbors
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
};

// The first nodes are the roots: one per system, or one each for owned particles and ghosts.
struct TreeNodes : Topology {
    PerAxis<double *> low, high; // tight boxes
    double *extents;             // the largest
    uint8_t *branches;           // a bit for each child that has children
    uint8_t *coincident;         // nonzero for an overfull leaf whose particles share one position

    NBOR_INLINE Box box(int64_t node) const {
        return {{low.x[node], low.y[node], low.z[node]},
                {high.x[node], high.y[node], high.z[node]}};
    }
};

struct TreeIndex {
    CurveParticles rows, sources; // the same, unless there are two point sets
    TreeNodes nodes;
    int32_t leaf_size;
};

// How far from a group's box a particle of some extent can be a neighbor, rounding included.
struct Reach {
    static constexpr float widening = 1 + 0x1p-19F;

    float own;
    float added, alone; // 1 if the other's extent counts in that way, else 0
    float margin;

    // `size`: the sum of the half sides of the group's box.
    NBOR_INLINE static Reach of_group(const Cutoff &rule, const Grid &grid, float extent,
                                      double size) {
        return {rule.is_uniform() ? static_cast<float>(grid.radius) : extent,
                rule.averages() ? 1.0F : 0.0F, rule.takes_larger_radius() ? 1.0F : 0.0F,
                static_cast<float>(2 * grid.slack + 0x1p-20 * size)};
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

// Consecutive places of one root, which share their candidates.
struct TreeGroup {
    int32_t begin, end;
    Vec3 centre, half; // of the members' box
    Reach reach;

    // From the members' lowest and highest offsets from the first, and their largest extent.
    NBOR_INLINE void set_box(Vec3 first, Offset low, Offset high, float extent, const Cutoff &rule,
                             const Grid &grid) {
        centre = first + 0.5 * (SplitPoint::widened(low) + SplitPoint::widened(high));
        half = 0.5 * (SplitPoint::widened(high) - SplitPoint::widened(low));
        reach = Reach::of_group(rule, grid, extent, half.x + half.y + half.z);
    }

    // Whether the box is so long that its rounding alone would reach through many periods. Its
    // first member then goes alone.
    NBOR_INLINE bool is_blurred(const Grid &grid) const {
        return (half.x + half.y + half.z) * largest_component(grid.inverse_period) > 0x1p18;
    }

    // As Group::rounding_band, for candidates up to this extent.
    NBOR_INLINE float rounding_band(const Grid &grid, float extent) const {
        const double r = reach.to<double>(extent);
        const double error = grid.slack + 0x1p-22 * (half.x + half.y + half.z + 2 * r);
        return static_cast<float>(error * (2 * r + error) + 0x1p-20 * r * r);
    }
};

} // namespace nbor
