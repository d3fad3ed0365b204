// Cells, the tree and the automatic choice between them, over systems that favor either.
#include "clouds.hpp"
#include "melt.hpp"
#include "pair_digest.hpp"
#include "problems.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <iostream>

namespace bench {
namespace {

constexpr double tree_over_cells_in_a_liquid = 2.5;
constexpr double automatic_over_better = 1.3;

struct Entry {
    std::string name;
    std::function<Problem()> make;
    bool is_uniform_liquid = false;
};

Problem half_list(Particles particles, double cutoff = melt_cutoff + melt_skin) {
    Problem problem = within(std::move(particles), cutoff);
    problem.rule.pairs = NBOR_HALF;
    return problem;
}

Particles small_box(int cells) {
    return wrapped(displaced(simple_cubic(cells), 0.2));
}

Particles in_corner(const Particles &particles) {
    const double middle = particles.cell[0][0] / 2;
    return wrapped(translated(particles, {middle, middle, middle}));
}

Particles with_outlier(Particles particles) {
    particles.periodic = false;
    particles.positions.push_back({1e6, 1e6, 1e6});
    return particles;
}

// One in a thousand is a colloid ten times as wide, in a gas that overlaps it.
Problem colloids(int count) {
    Problem problem = half_list(in_spatial_order(gas(count)), 0.5);
    problem.rule.radius_rule = NBOR_RADIUS_SUM;
    for (int i = 0; i < count; i++)
        problem.radii.push_back(i % 1000 == 0 ? 5 : 0.5);
    return problem;
}

std::vector<Entry> entries(int count) {
    std::vector<Entry> all{
        {"liquid, half list", [] { return half_list(melt()); }, true},
        {"liquid, full list", [] { return within(melt(), melt_cutoff + melt_skin); }, true},
        {"liquid, shuffled", [] { return half_list(shuffled(melt())); }, true},
        {"liquid, sheared", [] { return half_list(deformed(melt(), 1, 0.4)); }, true},
        {"water at 12 angstrom", [] { return half_list(water(16), 12); }, true},
        {"gas, 4 neighbors", [=] { return within(in_spatial_order(gas(count)), 1); }},
        {"tiny, 8", [] { return half_list(small_box(2)); }},
        {"tiny, 64", [] { return half_list(small_box(4)); }},
        {"tiny, 512", [] { return half_list(small_box(8)); }},
        {"tiny, 27 in open space",
         [] { return half_list(with(small_box(3), &Particles::periodic, false)); }},
        {"droplet, tight box", [] { return half_list(droplet(melt(), 1.1)); }},
        {"droplet, across a 1000x box's corner",
         [] { return half_list(in_corner(droplet(melt(), 1000))); }},
        {"droplet, open with an outlier",
         [] { return half_list(with_outlier(droplet(melt(), 1))); }},
        {"Plummer sphere, one cutoff",
         [=] { return within(in_spatial_order(plummer_sphere(count)), 0.15); }},
        {"clumps, one cutoff", [=] { return within(in_spatial_order(clumps(count)), 0.001); }},
        {"SPH, uniform", [=] { return smoothed(in_spatial_order(gas(count))); }},
        {"SPH, Plummer sphere", [=] { return smoothed(in_spatial_order(plummer_sphere(count))); }},
        {"SPH, clumps", [=] { return smoothed(in_spatial_order(clumps(count))); }},
        {"colloids, 10:1", [=] { return colloids(count); }}};
    for (const double spread : {1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0})
        all.push_back({"grains, " + fixed(spread, spread < 2 ? 1 : 0) + ":1",
                       [=] { return touching_grains(count, spread); }});
    return all;
}

std::string judged(double ratio, double target) {
    return fixed(ratio, 2) + " " + at_most(target, ratio, "");
}

std::vector<std::string> compare(const Entry &entry, const Settings &settings) {
    enum { cells, tree, automatic };
    const Problem problem = entry.make();
    const nbor_system system = problem.system();
    const auto context_for = [&](int32_t method) {
        return Context(with(settings.options(problem.rule), &nbor_options::method, method));
    };
    std::array contexts{context_for(NBOR_CELLS), context_for(NBOR_TREE), context_for(0)};
    std::vector<Task> tasks(contexts.size());
    std::ranges::transform(contexts, tasks.begin(),
                           [&](Context &context) { return Task{[&] { context.build(system); }}; });
    const std::vector<Summary> times = settings.time(tasks);

    const auto digest = [&](int method) {
        return digest_pairs(contexts[method].list(), problem.rule.pairs != NBOR_FULL);
    };
    const PairDigest pairs = digest(cells);
    if (digest(tree) != pairs || digest(automatic) != pairs)
        throw std::runtime_error(entry.name + ": the methods do not find the same pairs");

    const auto each = [&](auto total) {
        return fixed(static_cast<double>(total) / static_cast<double>(system.count), 1);
    };
    const double tree_ratio = times[tree].median / times[cells].median;
    const double choice_ratio =
        times[automatic].median / std::min(times[cells].median, times[tree].median);
    return {entry.name,
            std::to_string(system.count),
            each(pairs.entries),
            each(1e9 * times[cells].median),
            each(1e9 * times[tree].median),
            each(1e9 * times[automatic].median),
            contexts[automatic].statistics().method == NBOR_TREE ? "tree" : "cells",
            entry.is_uniform_liquid ? judged(tree_ratio, tree_over_cells_in_a_liquid)
                                    : fixed(tree_ratio, 2),
            judged(choice_ratio, automatic_over_better),
            each(contexts[cells].statistics().candidates) + ", " +
                each(contexts[tree].statistics().candidates)};
}

} // namespace

void time_methods(const Settings &settings) {
    Table table({"case", "particles", "entries", "cells", "tree", "automatic", "chosen",
                 "tree / cells", "automatic / better", "candidates: cells, tree"});
    const Settings per_line = with(settings, &Settings::seconds, settings.seconds / 4);
    for (const Entry &entry : entries(settings.scaled(32'000)))
        if (settings.selects(entry.name))
            table.add(compare(entry, per_line));
    std::cout << "Cells, the tree and the automatic choice; all figures are per particle\n\n";
    table.print();
}

} // namespace bench
