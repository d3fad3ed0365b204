// A million particles with one of the usual mistakes. Every kind of call must refuse them at once.
#include "clouds.hpp"
#include "problems.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <cmath>
#include <iostream>

namespace bench {
namespace {

constexpr double target_seconds = 2;
constexpr int64_t most_bytes = 1'600'000'000;

struct Route {
    const char *name;
    int32_t method = 0;
    int32_t systems = 0;
    bool two_sets = false;
};

constexpr auto routes = std::to_array<Route>({{"cells", NBOR_CELLS},
                                              {"tree", NBOR_TREE},
                                              {.name = "batch", .systems = 4},
                                              {.name = "two sets", .two_sets = true}});

double seconds_to_refuse(const Problem &problem, const Route &route, const Settings &settings) {
    nbor_options options = settings.options(problem.options());
    options.method = route.method;
    options.max_bytes = most_bytes;
    nbor_system system = problem.system();
    std::vector<int64_t> offsets{0};
    for (int32_t s = 1; s <= route.systems; s++)
        offsets.push_back(system.count * s / route.systems);
    system.system_count = route.systems;
    system.system_offsets = route.systems > 0 ? offsets.data() : nullptr;
    const Context context(options);
    nbor_status status = NBOR_OK;
    const double seconds = seconds_of(
        [&] {
            status = (route.two_sets ? nbor_build_index : nbor_build)(context.get(), &system);
            if (route.two_sets && status == NBOR_OK)
                status = nbor_search(context.get(), &system);
        },
        settings.clock);
    if (status != NBOR_LIMIT_EXCEEDED && status != NBOR_INVALID_ARGUMENT)
        throw std::runtime_error(std::string(route.name) + " gave status " +
                                 std::to_string(status) + " for input that it must refuse");
    return seconds;
}

Problem by_radii(Problem problem) {
    problem.radii.assign(problem.particles.count(), problem.rule.cutoff / 2);
    problem.rule.radius_rule = NBOR_RADIUS_SUM;
    problem.rule.cutoff = 0;
    return problem;
}

Particles with_last_at(double y, Particles particles) {
    particles.positions.back()[1] = y;
    return particles;
}

} // namespace

void time_mistakes(const Settings &settings) {
    std::vector<std::string> headings{"case"};
    for (const Route &route : routes)
        headings.emplace_back(route.name);
    headings.emplace_back("target");
    Table table(headings);
    const auto add = [&](const std::string &name, const Problem &problem) {
        if (!settings.selects(name))
            return;
        std::vector<std::string> row{name};
        double longest = 0;
        for (const Route &route : routes) {
            const double seconds = seconds_to_refuse(problem, route, settings);
            row.push_back(fixed(seconds, 3));
            longest = std::max(longest, seconds);
        }
        row.push_back(at_most(target_seconds, longest, " s"));
        table.add(row);
    };
    const auto add_with_radii = [&](const std::string &name, const Problem &problem) {
        add(name, problem);
        add(name + ", radii", by_radii(problem));
    };
    const Particles sound = gas(1'000'000);
    Particles coincident = sound;
    std::ranges::fill(coincident.positions, Vector{});
    add_with_radii("coincident points", within(coincident, 1));
    add_with_radii("cell in metres", within(deformed(sound, 2e-10, 0), 5));
    add_with_radii("cell in micrometres", within(deformed(sound, 2e-4, 0), 5));
    add("cutoff in metres", within(deformed(sound, 20, 0), 5e-10));
    add("a coordinate of 1e200", within(with_last_at(-1e200, sound), 1));
    add("a shift past 2^30", within(with_last_at(100 * 0x1.8p30, sound), 1));
    add("NaN in positions", within(with_last_at(NAN, sound), 1));
    std::cout << "Seconds to refuse a million particles, with max_bytes of 1.6 GB\n\n";
    table.print();
}

} // namespace bench
