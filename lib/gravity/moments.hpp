// Computes what a gravity code needs of each node: for leaves from their particles, and for other
// nodes from their children.
#pragma once

#include "lib/index/topology.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

// The squares of smaller lengths underflow, unless they are magnified first.
inline constexpr double tiny_length = 0x1p-450;
inline constexpr double magnification = 0x1p600;

NBOR_INLINE double length_at_any_scale(Vec3 v) {
    return largest_component(v) < tiny_length ? length(magnification * v) / magnification
                                              : length(v);
}

NBOR_INLINE bool is_longer(Vec3 v, double limit) {
    const double d2 = length_squared(v);
    if (__builtin_expect(d2 >= squared(tiny_length) || limit >= 2 * tiny_length, 1))
        return d2 > squared(limit);
    return length_squared(magnification * v) > squared(magnification * limit);
}

// Point masses are stored in the order of the curve.
struct PointMass {
    Vec3 position;
    double mass, softening;
};

struct SecondMoments {
    Vec3 squares;  // The order is xx, yy, zz.
    Vec3 products; // The order is xy, xz, yz.

    NBOR_INLINE void add(double mass, Vec3 d) {
        const Vec3 first = mass * d; // The mass comes first, since d * d alone may underflow.
        squares = squares + Vec3{first.x * d.x, first.y * d.y, first.z * d.z};
        products = products + Vec3{first.x * d.y, first.x * d.z, first.y * d.z};
    }
    NBOR_INLINE void merge(const SecondMoments &other) {
        squares = squares + other.squares;
        products = products + other.products;
    }
};

struct NodeProperties {
    double *masses;
    Vec3 *centers;
    SecondMoments *moments;
    Box *boxes;
    double *softenings;
    double *opening_radii;
    int32_t *first_children; // These node numbers count from index_base.
};

struct SumNode {
    Topology nodes;
    NodeProperties out;
    const PointMass *particles;
    double theta;
    int32_t index_base;

    // A part is a particle of a leaf, or a child of any other node.
    struct Part {
        PointMass whole;
        Box box;
        SecondMoments moments;
    };

    NBOR_INLINE Part part(bool is_leaf, int32_t k) const {
        if (is_leaf)
            return {particles[k], {particles[k].position, particles[k].position}, {}};
        return {{out.centers[k], out.masses[k], out.softenings[k]}, out.boxes[k], out.moments[k]};
    }

    // To limit rounding, each pass sums differences from a point that the pass before it found.
    NBOR_HD void operator()(int32_t node) const {
        const bool is_leaf = nodes.child_counts[node] == 0;
        const int32_t first = is_leaf ? nodes.begins[node] : nodes.first_children[node];
        const int32_t end = is_leaf ? nodes.ends[node] : first + nodes.child_counts[node];
        Box box;
        double mass = 0;
        double softening = 0;
        for (int32_t k = first; k < end; k++) {
            const Part own = part(is_leaf, k);
            box.merge(own.box);
            mass += own.whole.mass;
            softening = larger(softening, own.whole.softening);
        }
        const Vec3 middle = 0.5 * (box.low + box.high);
        Vec3 offset{};
        for (int32_t k = first; mass > 0 && k < end; k++) {
            const PointMass own = part(is_leaf, k).whole;
            offset = offset + own.mass / mass * (own.position - middle);
        }
        const Vec3 center = middle + offset;
        SecondMoments moments{};
        for (int32_t k = first; k < end; k++) {
            const Part own = part(is_leaf, k);
            moments.merge(own.moments);
            moments.add(own.whole.mass, own.whole.position - center);
        }
        out.masses[node] = mass;
        out.centers[node] = center;
        out.moments[node] = moments;
        out.boxes[node] = box;
        out.softenings[node] = softening;
        out.opening_radii[node] =
            largest_component(box.high - box.low) / theta + length_at_any_scale(center - middle);
        out.first_children[node] = nodes.first_children[node] + index_base;
    }
};

} // namespace nbor
