#include "problems.hpp"

#include "clouds.hpp"

#include <algorithm>

namespace bench {

nbor_options Problem::options() const {
    return with(rule, &nbor_options::type_cutoffs,
                type_cutoffs.empty() ? nullptr : type_cutoffs.data());
}

nbor_system Problem::system() const {
    nbor_system system = particles.system();
    system.count -= ghost_count;
    system.ghost_count = ghost_count;
    if (ghost_count > 0)
        std::fill_n(system.periodic, 3, NBOR_THROUGH_GHOSTS);
    system.tags = tags.empty() ? nullptr : tags.data();
    system.types = types.empty() ? nullptr : types.data();
    system.bodies = bodies.empty() ? nullptr : bodies.data();
    system.radii = radii.empty() ? nullptr : radii.data();
    if (!exclusions.empty()) {
        system.exclusion_offsets = exclusion_offsets.data();
        system.exclusions = exclusions.data();
        system.exclusion_levels = exclusion_levels.empty() ? nullptr : exclusion_levels.data();
    }
    if (!cells.empty()) {
        system.system_count = std::ssize(cells);
        system.system_offsets = system_offsets.data();
        system.cell_array = cells[0][0].data();
    }
    return system;
}

nbor_system Problem::point_system() const {
    nbor_system system = points.system();
    system.radii = point_radii.empty() ? nullptr : point_radii.data();
    return system;
}

Problem within(Particles particles, double cutoff) {
    Problem problem{std::move(particles)};
    problem.rule.cutoff = cutoff;
    return problem;
}

Problem nearest(Particles particles, int32_t k) {
    Problem problem{std::move(particles)};
    problem.rule.nearest = k;
    problem.rule.self_pairs = 1;
    return problem;
}

Problem touching_grains(int count, double spread) {
    Grains grains = packed_grains(count, spread);
    Problem problem{std::move(grains.particles)};
    problem.radii = std::move(grains.radii);
    problem.rule.radius_rule = NBOR_RADIUS_SUM;
    problem.rule.skin = 1;
    problem.rule.pairs = NBOR_HALF;
    return problem;
}

Problem smoothed(Particles particles) {
    constexpr int32_t held = 50;
    constexpr double kernel_reach = 2;
    Problem problem = nearest(std::move(particles), held);
    problem.rule.outputs = NBOR_DISTANCES;
    Context context(problem.rule);
    context.build(problem.system());
    const nbor_list list = context.list();
    if (list.entries != held * list.rows)
        throw std::runtime_error("an SPH cloud needs more than 50 particles");
    for (int64_t i = 0; i < list.rows; i++) {
        // Halfway between two neighbors, so that no pair depends on a peer's rounding.
        const double *last =
            static_cast<const double *>(list.distances) + list.offsets[i] + held - 1;
        problem.radii.push_back((last[-1] + last[0]) / 2 / kernel_reach);
    }

    problem.rule = sized<nbor_options>();
    problem.rule.radius_rule = NBOR_RADIUS_MAX;
    problem.rule.radius_scale = kernel_reach;
    problem.rule.self_pairs = 1;
    return problem;
}

Problem bonded_water(int cells) {
    Problem problem = within(water(cells), 10);
    problem.rule.skin = 2;
    problem.rule.pairs = NBOR_HALF;
    problem.exclusion_offsets = {0};
    for (int64_t i = 0; i < problem.particles.count(); i++) {
        for (const int step : {1, 2})
            problem.exclusions.push_back(i / 3 * 3 + (i + step) % 3);
        problem.exclusion_offsets.push_back(std::ssize(problem.exclusions));
    }
    return problem;
}

Problem split_in_two(const Problem &whole) {
    const Particles empty{{}, whole.particles.cell, whole.particles.periodic};
    Problem halves{.particles = empty, .rule = whole.rule, .points = empty};
    for (int64_t i = 0; i < whole.particles.count(); i++) {
        const bool is_point = i % 2 == 1;
        (is_point ? halves.points : halves.particles)
            .positions.push_back(whole.particles.positions[i]);
        if (!whole.radii.empty())
            (is_point ? halves.point_radii : halves.radii).push_back(whole.radii[i]);
    }
    return halves;
}

Problem batch_of(const std::vector<Particles> &systems, double cutoff) {
    Problem batch = within({{}, {}, systems.front().periodic}, cutoff);
    batch.rule.outputs = NBOR_SHIFTS;
    batch.system_offsets = {0};
    std::vector<Vector> &positions = batch.particles.positions;
    for (const Particles &system : systems) {
        positions.insert(positions.end(), system.positions.begin(), system.positions.end());
        batch.system_offsets.push_back(batch.particles.count());
        batch.cells.push_back(system.cell);
    }
    return batch;
}

} // namespace bench
