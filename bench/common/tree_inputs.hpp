// Problems with rare types, large bodies and coincident points, for the CPU and GPU benchmarks.
#pragma once

#include "problems.hpp"

#include <cmath>

namespace bench {

// One particle in `one_in` gets the type `rare`, and the others get `common`.
inline Problem with_rare_type(Problem problem, std::vector<double> table, int64_t one_in,
                              int32_t rare = 1, int32_t common = 0) {
    problem.rule.type_count = static_cast<int32_t>(std::sqrt(table.size()));
    problem.type_cutoffs = std::move(table);
    problem.rule.cutoff = problem.rule.skin = 0;
    problem.types.assign(problem.particles.count(), common);
    for (int64_t i = one_in / 2; i < problem.particles.count(); i += one_in)
        problem.types[i] = rare;
    return problem;
}

// All but one particle in `one_in` belong to one body.
inline Problem in_one_body(Problem problem, int64_t one_in) {
    problem.bodies.assign(problem.particles.count(), 0);
    for (int64_t i = one_in / 2; i < problem.particles.count(); i += one_in)
        problem.bodies[i] = -1;
    return problem;
}

// The particles of a ball in the middle of a cubic cell form a body. Its width is in cell lengths.
inline Problem with_ball(Problem problem, double width) {
    const double middle = problem.particles.cell[0][0] / 2;
    for (const auto &[x, y, z] : problem.particles.positions)
        problem.bodies.push_back(
            std::hypot(x - middle, y - middle, z - middle) < width * middle ? 0 : -1);
    return problem;
}

// The lower and the upper half of a cubic cell are a body each.
inline Problem in_two_slabs(Problem problem) {
    for (const Vector &position : problem.particles.positions)
        problem.bodies.push_back(2 * position[2] < problem.particles.cell[2][2] ? 0 : 1);
    return problem;
}

// Moves the particles onto the first few, so that this many coincide at each site.
inline Particles on_sites(Particles particles, int64_t per_site) {
    for (int64_t i = 0, sites = particles.count() / per_site; i < particles.count(); i++)
        particles.positions[i] = particles.positions[i % sites];
    return particles;
}

inline Problem nearest_within(Particles particles, int32_t k, double cutoff,
                              int32_t layout = NBOR_ROWS) {
    Problem problem = within(std::move(particles), cutoff);
    problem.rule.nearest = k;
    problem.rule.layout = layout;
    return problem;
}

} // namespace bench
