// Draws random systems and options, and prints those that take longest for the size of their list.
#include "melt.hpp"
#include "recipes.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <cmath>
#include <iostream>
#include <map>

namespace bench {
namespace {

constexpr int shown_of_a_kind = 3;

struct Cost {
    double seconds = INFINITY;
    double rows = 0;
    double entries = 0;
};

// Returns no time for a list that is too large to be worth timing.
Cost cost_of(const Problem &problem, const Settings &settings) {
    nbor_options options = settings.options(problem.options());
    options.method = options.method ? options.method : problem.rule.method;
    options.max_bytes = 1 << 30;
    Context context(options);
    const nbor_system system = problem.system();
    const nbor_status status = nbor_build(context.get(), &system);
    if (status == NBOR_LIMIT_EXCEEDED)
        return {0, 1, 1};
    require(status);
    Cost cost{.rows = static_cast<double>(context.list().rows),
              .entries = static_cast<double>(context.list().entries)};
    for (int round = 0; round < 3; round++)
        cost.seconds =
            std::min(cost.seconds, seconds_of([&] { context.build(system); }, settings.clock));
    return cost;
}

// The plain build is the liquid's half list, whose time is linear in its particles and entries.
class PlainBuild {
  public:
    explicit PlainBuild(const Settings &settings) {
        const Cost few = cost_of({melt(), settings.options(1.2, 0)}, settings);
        const Cost many = cost_of({melt(), settings.options()}, settings);
        per_entry_ = (many.seconds - few.seconds) / (many.entries - few.entries);
        per_row_ = (few.seconds - per_entry_ * few.entries) / few.rows;
    }

    [[nodiscard]] double ratio_of(const Cost &cost) const {
        return cost.seconds / (per_row_ * cost.rows + per_entry_ * cost.entries);
    }

  private:
    double per_entry_ = 0;
    double per_row_ = 0;
};

struct Finding {
    uint32_t seed;
    Cost cost;
    double ratio;
};

// Names the step without which the ratio falls furthest.
std::string main_cause(const Recipe &recipe, const PlainBuild &plain, const Settings &settings) {
    std::string cause = "the particles";
    double least = INFINITY;
    for (auto step = std::ssize(recipe) - 1; step > 0; step--) {
        Recipe simpler = recipe;
        simpler.erase(simpler.begin() + step);
        const double ratio = plain.ratio_of(cost_of(problem_of(simpler), settings));
        if (ratio > 0 && ratio < least) {
            least = ratio;
            cause = recipe[step].name + ": " + fixed(ratio, 1);
        }
    }
    return cause;
}

} // namespace

void find_cliffs(const Settings &settings) {
    const PlainBuild plain(settings);
    std::vector<Finding> findings(settings.scaled(200));
    uint32_t seed = settings.seed;
    for (Finding &finding : findings) {
        const Cost cost = cost_of(problem_of(random_recipe(seed)), settings);
        finding = {seed++, cost, plain.ratio_of(cost)};
    }
    std::ranges::sort(findings, std::greater{}, &Finding::ratio);

    Table table({"input", "seed", "entries a row", "ns a particle or entry", "times plain",
                 "times plain without"});
    std::map<std::string, int> shown;
    for (const auto &[own_seed, cost, ratio] : findings) {
        const Recipe recipe = random_recipe(own_seed);
        const std::string &particles = recipe.front().name;
        if (ratio <= 4 || ++shown[particles.substr(0, particles.find(" with"))] > shown_of_a_kind)
            continue;
        std::string name;
        for (const Step &step : recipe)
            name += (name.empty() ? "" : ", ") + step.name;
        table.add({name, std::to_string(own_seed), fixed(cost.entries / cost.rows, 1),
                   fixed(1e9 * cost.seconds / (cost.rows + cost.entries), 1), fixed(ratio, 1),
                   main_cause(recipe, plain, settings)});
    }
    const auto count_if = [&](const auto &test) {
        return std::ranges::count_if(findings, test, &Finding::ratio);
    };
    std::cout << "The slowest for each kind of particles, of " << findings.size()
              << " random inputs, over a plain build with as many particles and entries. "
              << count_if([](double ratio) { return ratio > 4; })
              << " took over 4 times as long, and "
              << count_if([](double ratio) { return ratio == 0; })
              << " needed over 1 GiB and were left out.\n\n";
    table.print();
}

} // namespace bench
