#include "real_inputs.hpp"

#include "pair_digest.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace bench {
namespace {

struct Bond {
    double length;
    int64_t i, j;
};

std::vector<Bond> shortest_pairs(const Particles &particles, double per_atom) {
    const auto &[a, b, c] = particles.cell;
    const double volume = a[0] * b[1] * c[2] / static_cast<double>(particles.count());
    Problem close = within(particles, std::cbrt((2 * per_atom + 8) * volume / std::numbers::pi));
    close.rule.backend = NBOR_CPU;
    close.rule.pairs = NBOR_HALF_BY_INDEX;
    close.rule.layout = NBOR_CSR;
    close.rule.outputs = NBOR_DISTANCES;
    close.rule.sorted = 1;
    Context context(close.rule);
    context.build(close.system());
    const auto *distances = static_cast<const double *>(context.list().distances);
    std::vector<Bond> bonds;
    for_each_pair(context.list(), [&](int64_t i, int64_t j) {
        bonds.push_back({distances[bonds.size()], i, j});
    });
    std::ranges::stable_sort(bonds, {}, &Bond::length);
    const double wanted = per_atom * static_cast<double>(particles.count()) / 2;
    bonds.resize(std::min(bonds.size(), static_cast<size_t>(wanted)));
    return bonds;
}

template <class LevelOf>
Problem with_bonds(Problem problem, const std::vector<Bond> &bonds, const LevelOf &level_of) {
    std::vector<int64_t> &offsets = problem.exclusion_offsets;
    offsets.assign(problem.particles.count() + 1, 0);
    for (const Bond &bond : bonds)
        for (const int64_t end : {bond.i, bond.j})
            offsets[end + 1]++;
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    problem.exclusions.resize(offsets.back());
    problem.exclusion_levels.resize(offsets.back());
    std::vector<int64_t> next = offsets;
    for (size_t k = 0; k < bonds.size(); k++)
        for (const auto &[i, j] : {std::pair(bonds[k].i, bonds[k].j), {bonds[k].j, bonds[k].i}}) {
            problem.exclusions[next[i]] = j;
            problem.exclusion_levels[next[i]++] = level_of(k);
        }
    return problem;
}

} // namespace

Problem with_network(Problem problem, double per_atom) {
    const std::vector<Bond> bonds = shortest_pairs(problem.particles, per_atom);
    return with_bonds(std::move(problem), bonds, [&](size_t k) {
        return 10 * k < bonds.size() ? 1 : 10 * k < 4 * bonds.size() ? 2 : 3;
    });
}

Problem with_chains(Problem problem, int reach) {
    const int64_t count = problem.particles.count();
    const int64_t length = problem.cells.empty() ? 100 : problem.system_offsets[1];
    std::vector<Bond> bonds;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = i + 1; j <= i + reach && j < count && j / length == i / length; j++)
            bonds.push_back({0, i, j});
    return with_bonds(std::move(problem), bonds, [](size_t) { return 1; });
}

Problem with_hub(Problem problem) {
    const int64_t hub = problem.particles.count() / 2;
    std::vector<Bond> bonds;
    for (int64_t j = 0; j < problem.particles.count(); j++)
        if (j != hub)
            bonds.push_back({0, hub, j});
    return with_bonds(std::move(problem), bonds, [](size_t) { return 1; });
}

Problem with_tags(Problem problem) {
    problem.tags.resize(problem.particles.count());
    std::iota(problem.tags.begin(), problem.tags.end(), 1);
    std::ranges::shuffle(problem.tags, std::mt19937(1));
    for (int64_t &excluded : problem.exclusions)
        excluded = problem.tags[excluded];
    return problem;
}

Problem with_ghosts(Problem problem) {
    if (problem.tags.empty())
        problem = with_tags(std::move(problem));
    std::vector<Vector> &positions = problem.particles.positions;
    const int64_t owned = problem.particles.count();
    const double r = problem.rule.cutoff + problem.rule.skin;
    for (int axis = 0; axis < 3; axis++) {
        const double side = problem.particles.cell[axis][axis];
        const int64_t before = problem.particles.count();
        for (const double step : {side, -side})
            for (int64_t i = 0; i < before; i++) {
                Vector image = positions[i];
                image[axis] += step;
                if (image[axis] < -r || image[axis] > side + r)
                    continue;
                positions.push_back(image);
                problem.tags.push_back(problem.tags[i]);
                for (std::vector<int32_t> *values : {&problem.types, &problem.bodies})
                    if (!values->empty())
                        values->push_back((*values)[i]);
            }
    }
    problem.ghost_count = problem.particles.count() - owned;
    return problem;
}

Problem cubic_lattice(int cells, double spacings) {
    Problem problem = within(simple_cubic(cells), 0);
    problem.rule.cutoff = spacings * problem.particles.cell[0][0] / cells;
    problem.rule.pairs = NBOR_HALF;
    return problem;
}

} // namespace bench
