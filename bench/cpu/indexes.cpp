// What an index saves when it is kept: searches by a second set, refits, and trees for gravity.
#include "clouds.hpp"
#include "gravity_tree.hpp"
#include "problems.hpp"
#include "race.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <iostream>
#include <utility>

namespace bench {
namespace {

constexpr int particle_count = 100'000;

void race_two_sets(const std::string &title, const Problem &whole, const Settings &settings) {
    const Problem halves = split_in_two(whole);
    const nbor_options options = settings.options(whole.rule);

    Context merged(options);
    const auto pairs_across = [&] {
        PairDigest digest;
        for_each_pair(merged.list(), [&](int64_t i, int64_t j) {
            if (i % 2 == 1 && j % 2 == 0)
                digest.add(i / 2, j / 2, false);
        });
        return digest;
    };
    const auto index_and_search = [&](Context &context, const nbor_system &points) {
        context.build_index(halves.system());
        context.search(points);
    };
    const auto search_again = [&, indexed = false](Context &context,
                                                   const nbor_system &points) mutable {
        if (!std::exchange(indexed, true))
            context.build_index(halves.system());
        context.search(points);
        if (context.statistics().index_builds != 1)
            throw std::runtime_error("nbor sorted the index of a second set again");
    };
    const nbor_system points = halves.point_system();
    race(title, {{"one list of both sets", [&] { merged.build(whole.system()); }, pairs_across}},
         {{.name = "index and search",
           .system = points,
           .options = options,
           .build = index_and_search},
          {.name = "search again", .system = points, .options = options, .build = search_again}},
         settings);
}

// The tree was sorted before each particle moved by `distance`.
void race_refit(const std::string &title, const Problem &start, double distance,
                const Settings &settings) {
    const Problem moved = with(start, &Problem::particles, displaced(start.particles, distance));
    const nbor_options tree = with(settings.options(start.rule), &nbor_options::method, NBOR_TREE);
    const auto refit = [&, sorted = false](Context &context, const nbor_system &system) mutable {
        if (!std::exchange(sorted, true))
            context.build(start.system());
        const int64_t earlier = context.statistics().refits;
        context.build(system);
        if (context.statistics().refits == earlier)
            throw std::runtime_error("nbor did not refit its tree");
    };
    race(title, {},
         {{"sort", moved.system(), tree},
          {.name = "refit",
           .system = moved.system(),
           .options = with(tree, &nbor_options::refits, INT32_MAX),
           .build = refit}},
         settings);
}

} // namespace

void time_two_sets(const Settings &settings) {
    const int count = 2 * settings.scaled(particle_count / 2);
    race_two_sets("Two sets, periodic gas", within(in_spatial_order(gas(count)), 2.5), settings);
    race_two_sets("Two sets, SPH clumps", smoothed(in_spatial_order(clumps(count))), settings);
}

void time_refits(const Settings &settings) {
    const int count = settings.scaled(particle_count);
    race_refit("Grains spread 100:1, after a move of half the skin", touching_grains(count, 100),
               0.5, settings);
    race_refit("SPH, Plummer sphere, after a move of 0.01",
               smoothed(in_spatial_order(plummer_sphere(count))), 0.01, settings);
}

void time_gravity(const Settings &settings) {
    const Particles stars = plummer_sphere(settings.scaled(particle_count));
    const nbor_system system = stars.system();
    auto request = sized<nbor_tree_request>();
    request.leaf_size = settings.tuning.leaf_size;
    request.group_size = settings.tuning.group_size;
    const nbor_tree_request nodes = with(request, &nbor_tree_request::skip_interactions, 1);

    std::vector<std::pair<std::string, GravityTree>> cases;
    for (const auto &[name, wish] :
         {std::pair{"lists, theta 0.5", request},
          {"lists, theta 0.75", with(request, &nbor_tree_request::theta, 0.75)},
          {"nodes alone", nodes},
          {"nodes alone, refitted", with(nodes, &nbor_tree_request::refit, 1)}})
        if (settings.selects(name))
            cases.emplace_back(name, GravityTree(settings.options(), wish));
    std::vector<Task> tasks(cases.size());
    std::ranges::transform(cases, tasks.begin(),
                           [&](auto &named) { return Task{[&] { named.second.build(system); }}; });
    const std::vector<Summary> times = settings.time(tasks);

    Table table(
        {"case", "ns/particle", "spread", "nodes", "groups", "accepted/group", "opened/group"});
    for (size_t k = 0; k < cases.size(); k++) {
        const nbor_tree tree = cases[k].second.checked();
        const auto per_group = [&](const int64_t *offsets) {
            return offsets ? std::to_string(offsets[tree.groups] / tree.groups) : "";
        };
        table.add({cases[k].first, fixed(1e9 * times[k].median / stars.count(), 1),
                   percent(times[k].spread), std::to_string(tree.nodes),
                   std::to_string(tree.groups), per_group(tree.accepted_offsets),
                   per_group(tree.opened_offsets)});
    }
    std::cout << "A tree for gravity: a Plummer sphere of " << stars.count()
              << " particles in random order\n\n";
    table.print();
}

} // namespace bench
