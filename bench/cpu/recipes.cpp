#include "recipes.hpp"

#include "clouds.hpp"
#include "melt.hpp"
#include "real_inputs.hpp"
#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

namespace bench {
namespace {

constexpr int particles = 16'000;

class Dice {
  public:
    explicit Dice(uint32_t seed) : engine_(seed) {}

    uint32_t word() { return static_cast<uint32_t>(engine_()); }
    double fraction() { return word() / 0x1p32; }
    bool chance(double probability) { return fraction() < probability; }

    template <class Value>
    Value one_of(std::initializer_list<Value> values) {
        return values.begin()[word() % values.size()];
    }

  private:
    std::mt19937 engine_;
};

// Gives the median particle about this many neighbors.
Problem with_neighbors(Particles cloud, int neighbors) {
    Problem probe = nearest(cloud, neighbors + 1);
    probe.rule.outputs = NBOR_DISTANCES;
    Context context(probe.rule);
    context.build(probe.system());
    const nbor_list list = context.list();
    std::vector<double> reaches(list.rows);
    for (int64_t i = 0; i < list.rows; i++)
        reaches[i] = static_cast<const double *>(list.distances)[list.offsets[i] + neighbors];
    std::ranges::nth_element(reaches, reaches.begin() + list.rows / 2);
    return within(std::move(cloud), reaches[list.rows / 2]);
}

Particles flattened(Particles cloud) {
    for (Vector &position : cloud.positions)
        position[2] *= 0.02;
    return cloud;
}

Step draw_particles(Dice &dice) {
    const int neighbors = dice.one_of({4, 30, 80, 300});
    const auto cloud = [neighbors](const std::string &name, Particles (*make)()) {
        return Step{name + " with " + std::to_string(neighbors) + " neighbors",
                    [=](Problem &problem) { problem = with_neighbors(make(), neighbors); }};
    };
    const auto batch = [neighbors](int cells) {
        return Step{"batch of " + std::to_string(4 * cells * cells * cells) + " atoms each with " +
                        std::to_string(neighbors) + " neighbors",
                    [=](Problem &problem) {
                        const Particles one = wrapped(displaced(fcc(cells), 0.2));
                        problem =
                            batch_of(std::vector(particles / one.count(), one),
                                     std::cbrt(neighbors / melt_density * 0.75 / std::numbers::pi));
                        problem.rule.outputs = 0;
                    }};
    };
    return dice.one_of({cloud("liquid", melt), cloud("liquid", melt),
                        cloud("gas", [] { return gas(particles); }),
                        cloud("lattice", [] { return fcc(16); }),
                        cloud("droplet", [] { return droplet(melt(), 100); }),
                        cloud("film", [] { return flattened(gas(particles)); }),
                        cloud("clumps", [] { return clumps(particles); }), batch(1), batch(4)});
}

void draw_geometry(Dice &dice, Recipe &recipe) {
    const auto change = [&](const char *name, Particles (*make)(Particles)) {
        recipe.push_back(
            {name, [make](Problem &problem) { problem.particles = make(problem.particles); }});
    };
    if (dice.chance(0.3))
        change("shuffled", shuffled);
    if (dice.chance(0.2))
        change("sheared", [](Particles cloud) { return deformed(std::move(cloud), 1, 0.4); });
    if (dice.chance(0.15))
        change("far from the origin", [](Particles cloud) {
            return translated(std::move(cloud), {1e5, -1e5, 1e6});
        });
}

void draw_cutoffs(Dice &dice, Recipe &recipe) {
    const uint32_t seed = dice.word();
    const double least = dice.one_of({0.8, 0.3});
    if (dice.chance(0.2)) {
        const int count = dice.one_of({2, 8, 50});
        recipe.push_back({std::to_string(count) + " types down to " + figure(least) + " r",
                          [=](Problem &problem) {
                              Dice own(seed);
                              problem.rule.type_count = count;
                              problem.type_cutoffs.resize(size_t{1} * count * count);
                              for (int p = 0; p < count; p++)
                                  for (int q = 0; q <= p; q++)
                                      problem.type_cutoffs[p * count + q] =
                                          problem.type_cutoffs[q * count + p] =
                                              std::lerp(least, 1, own.fraction()) *
                                              problem.rule.cutoff;
                              problem.types.resize(problem.particles.count());
                              for (int32_t &type : problem.types)
                                  type = static_cast<int32_t>(own.word() % count);
                          }});
    } else if (dice.chance(0.25)) {
        const int32_t rule = dice.one_of({NBOR_RADIUS_SUM, NBOR_RADIUS_MAX});
        recipe.push_back({"radii down to " + figure(least) + " r", [=](Problem &problem) {
                              Dice own(seed);
                              const double most = std::exchange(problem.rule.cutoff, 0) /
                                                  (rule == NBOR_RADIUS_SUM ? 2 : 1);
                              problem.rule.radius_rule = rule;
                              problem.radii.resize(problem.particles.count());
                              for (double &radius : problem.radii)
                                  radius = std::lerp(least, 1, own.fraction()) * most;
                          }});
    }
}

void draw_filters(Dice &dice, Recipe &recipe) {
    if (dice.chance(0.2)) {
        const int size = dice.one_of({3, 100, 5000});
        recipe.push_back({"bodies of " + std::to_string(size), [size](Problem &problem) {
                              for (int64_t i = 0; i < problem.particles.count(); i++)
                                  problem.bodies.push_back(static_cast<int32_t>(i / size));
                          }});
    }
    if (dice.chance(0.3)) {
        const int reach = dice.one_of({1, 3, 10});
        const int32_t action = dice.one_of({NBOR_DROP, NBOR_MARK, NBOR_MOVE_TO_END});
        const char *const verbs[] = {" dropped", "", " marked", " moved"};
        recipe.push_back(
            {std::to_string(2 * reach) + " exclusions" + verbs[action], [=](Problem &problem) {
                 problem = with_chains(std::move(problem), reach);
                 std::fill_n(problem.rule.exclusion_actions, 3, action);
             }});
    }
}

void draw_options(Dice &dice, Recipe &recipe) {
    const auto option = [&](const char *name, int32_t nbor_options::*field, int32_t value) {
        return Step{name, [=](Problem &problem) { problem.rule.*field = value; }};
    };
    const auto maybe = [&](double probability, std::initializer_list<Step> steps) {
        if (dice.chance(probability))
            recipe.push_back(dice.one_of(steps));
    };
    maybe(0.6, {option("half", &nbor_options::pairs, NBOR_HALF),
                option("half by index", &nbor_options::pairs, NBOR_HALF_BY_INDEX)});
    maybe(0.4, {option("CSR", &nbor_options::layout, NBOR_CSR),
                option("padded", &nbor_options::layout, NBOR_PADDED),
                option("transposed", &nbor_options::layout, NBOR_TRANSPOSED)});
    maybe(0.3, {option("shifts", &nbor_options::outputs, NBOR_SHIFTS),
                option("distances", &nbor_options::outputs, NBOR_DISTANCES),
                option("vectors", &nbor_options::outputs, NBOR_VECTORS)});
    maybe(0.15, {option("sorted", &nbor_options::sorted, 1)});
    maybe(0.15, {option("self pairs", &nbor_options::self_pairs, 1)});
    maybe(0.1, {option("tree", &nbor_options::method, NBOR_TREE)});
}

} // namespace

Recipe random_recipe(uint32_t seed) {
    Dice dice(seed);
    Recipe recipe{draw_particles(dice)};
    const auto has = [&](std::string_view start) {
        return std::ranges::any_of(recipe,
                                   [&](const Step &step) { return step.name.starts_with(start); });
    };
    if (!has("batch"))
        draw_geometry(dice, recipe);
    draw_cutoffs(dice, recipe);
    draw_filters(dice, recipe);
    draw_options(dice, recipe);
    if (dice.chance(0.4) &&
        std::ranges::none_of(std::array{"batch", "clumps", "sheared", "radii"}, has))
        recipe.push_back({"ghosts", [](Problem &problem) {
                              problem.particles = wrapped(problem.particles);
                              problem = with_ghosts(std::move(problem));
                          }});
    return recipe;
}

Problem problem_of(const Recipe &recipe) {
    Problem problem;
    for (const Step &step : recipe)
        step.apply(problem);
    return problem;
}

} // namespace bench
