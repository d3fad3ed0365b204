#include "liquid.hpp"

#include <cmath>
#include <random>

#include "context.hpp"

namespace bench {
namespace {

constexpr double starting_temperature = 1.44;
constexpr double time_step = 0.005;
constexpr int steps = 200;

void kick(std::vector<Vector> &velocities, const nbor_list &half_list) {
    const auto *vectors = static_cast<const Vector *>(half_list.vectors);
    for (int64_t i = 0; i < half_list.rows; i++) {
        const int64_t first = half_list.offsets[i];
        for (int64_t slot = first; slot < first + half_list.counts[i]; slot++) {
            const Vector &d = vectors[slot];
            const double inverse_r2 = 1 / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
            const double inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
            const double push = time_step * 24 * inverse_r2 * inverse_r6 * (2 * inverse_r6 - 1);
            for (int axis = 0; axis < 3; axis++) {
                velocities[i][axis] -= push * d[axis];
                velocities[half_list.neighbors[slot]][axis] += push * d[axis];
            }
        }
    }
}

} // namespace

Particles melted(Particles crystal) {
    std::mt19937 random(crystal.positions.size());
    std::normal_distribution<double> maxwell(0, std::sqrt(starting_temperature));
    std::vector<Vector> velocities(crystal.positions.size());
    for (Vector &velocity : velocities)
        velocity = {maxwell(random), maxwell(random), maxwell(random)};

    auto options = sized<nbor_options>();
    options.cutoff = melt_cutoff;
    options.pairs = NBOR_HALF_BY_INDEX;
    options.outputs = NBOR_VECTORS;
    options.sorted = 1; // the same sums, and so the same liquid, on every processor
    Context context(options);
    for (int step = 0; step < steps; step++) {
        context.build(crystal.system());
        kick(velocities, context.list());
        for (size_t i = 0; i < velocities.size(); i++)
            for (int axis = 0; axis < 3; axis++)
                crystal.positions[i][axis] += time_step * velocities[i][axis];
    }
    return wrapped(std::move(crystal));
}

} // namespace bench
