#include "clouds.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <span>

namespace bench {
namespace {

Particles cube(double edge, bool periodic) {
    return {{}, {{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}}, periodic};
}

Vector uniform_point(std::mt19937 &random, double low, double high) {
    std::uniform_real_distribution<double> inside(low, high);
    return {inside(random), inside(random), inside(random)};
}

Vector plummer_point(std::mt19937 &random, const Vector &center, double scale) {
    const double mass_inside = std::uniform_real_distribution<double>(0, 0.99)(random);
    const double radius = scale / std::sqrt(std::pow(mass_inside, -2.0 / 3) - 1);
    std::normal_distribution<double> normal;
    const Vector way{normal(random), normal(random), normal(random)};
    const double factor = radius / std::hypot(way[0], way[1], way[2]);
    return {center[0] + factor * way[0], center[1] + factor * way[1], center[2] + factor * way[2]};
}

void split_at_medians(std::span<int> order, const std::vector<Vector> &positions, int axis) {
    if (order.size() < 2)
        return;
    const size_t half = order.size() / 2;
    std::ranges::nth_element(order, order.begin() + half, {},
                             [&](int i) { return positions[i][axis]; });
    split_at_medians(order.first(half), positions, (axis + 1) % 3);
    split_at_medians(order.subspan(half), positions, (axis + 1) % 3);
}

std::vector<int> spatial_order(const std::vector<Vector> &positions) {
    std::vector<int> order(positions.size());
    std::iota(order.begin(), order.end(), 0);
    split_at_medians(order, positions, 0);
    return order;
}

template <class Value>
std::vector<Value> reordered(const std::vector<Value> &values, const std::vector<int> &order) {
    std::vector<Value> result(order.size());
    std::ranges::transform(order, result.begin(), [&](int i) { return values[i]; });
    return result;
}

// Grains in a periodic cube, each entered in every bin that its box touches.
class Packing {
  public:
    Packing(double edge, int count)
        : grains{cube(edge, true), {}}, edge_(edge), side_(static_cast<int>(std::cbrt(count))),
          bins_(side_ * side_ * side_) {}

    [[nodiscard]] bool has_room(const Vector &center, double radius) {
        const auto is_apart = [&](int other) {
            double d2 = 0;
            for (int axis = 0; axis < 3; axis++) {
                const double d = std::abs(grains.particles.positions[other][axis] - center[axis]);
                d2 += std::pow(std::min(d, edge_ - d), 2);
            }
            return d2 >= std::pow(radius + grains.radii[other], 2);
        };
        return all_bins(center, radius,
                        [&](std::vector<int> &bin) { return std::ranges::all_of(bin, is_apart); });
    }

    void add(const Vector &center, double radius) {
        all_bins(center, radius, [&](std::vector<int> &bin) {
            bin.push_back(static_cast<int>(grains.radii.size()));
            return true;
        });
        grains.particles.positions.push_back(center);
        grains.radii.push_back(radius);
    }

    Grains grains;

  private:
    template <class Visit>
    bool all_bins(const Vector &center, double radius, Visit visit) {
        // Counted from one cube further down, so that none is negative.
        const auto bin = [&](int axis, double offset) {
            return static_cast<int>(((center[axis] + offset) / edge_ + 1) * side_);
        };
        for (int z = bin(2, -radius); z <= bin(2, radius); z++)
            for (int y = bin(1, -radius); y <= bin(1, radius); y++)
                for (int x = bin(0, -radius); x <= bin(0, radius); x++)
                    if (!visit(bins_[(z % side_ * side_ + y % side_) * side_ + x % side_]))
                        return false;
        return true;
    }

    double edge_;
    int side_;
    std::vector<std::vector<int>> bins_;
};

} // namespace

Particles gas(int count) {
    const double edge = std::cbrt(count);
    Particles particles = cube(edge, true);
    std::mt19937 random(count);
    for (int i = 0; i < count; i++)
        particles.positions.push_back(uniform_point(random, 0, edge));
    return particles;
}

Particles plummer_sphere(int count) {
    Particles particles = cube(1, false);
    std::mt19937 random(count);
    for (int i = 0; i < count; i++)
        particles.positions.push_back(plummer_point(random, {}, 1));
    return particles;
}

Particles clumps(int count) {
    constexpr int clump_count = 24;
    std::mt19937 random(count);
    std::array<Vector, clump_count> centers{};
    for (Vector &center : centers)
        center = uniform_point(random, 0.2, 0.8);

    Particles particles = cube(1, false);
    for (int i = 0; i < count; i++) {
        const int clump = static_cast<int>(random() % clump_count);
        const double scale = 0.015 * std::pow(30, -clump / (clump_count - 1.0));
        particles.positions.push_back(i % 10 == 0 ? uniform_point(random, 0, 1)
                                                  : plummer_point(random, centers[clump], scale));
    }
    return particles;
}

Grains packed_grains(int count, double spread) {
    constexpr double exponent = 2.5;
    constexpr int most_throws = 2000; // a grain that finds no room stays at its last
    std::vector<double> radii(count);
    double volume = 0;
    for (int k = 0; k < count; k++) {
        const double share_above = std::lerp(std::pow(spread, -exponent), 1.0, k / (count - 1.0));
        radii[k] = std::pow(share_above, -1 / exponent) / 2;
        volume += 4 * std::numbers::pi / 3 * std::pow(radii[k], 3);
    }
    // About as full as random throws get, largest grain first: 0.3 if all are alike, 0.72 at 100:1.
    const double edge = std::cbrt(volume / (1 - 0.7 * std::pow(spread, -0.2)));

    Packing packing(edge, count);
    std::mt19937 random(count);
    for (const double radius : radii) {
        Vector center = uniform_point(random, 0, edge);
        for (int throws = 1; throws < most_throws && !packing.has_room(center, radius); throws++)
            center = uniform_point(random, 0, edge);
        packing.add(center, radius);
    }
    Grains &grains = packing.grains;
    const std::vector<int> order = spatial_order(grains.particles.positions);
    grains.particles.positions = reordered(grains.particles.positions, order);
    return {grains.particles, reordered(grains.radii, order)};
}

Particles in_spatial_order(Particles particles) {
    particles.positions = reordered(particles.positions, spatial_order(particles.positions));
    return particles;
}

} // namespace bench
