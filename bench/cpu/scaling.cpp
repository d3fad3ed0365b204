// How the time of a build follows the count and the empty volume.
#include "clouds.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <cmath>
#include <iostream>
#include <numbers>

namespace bench {
namespace {

constexpr double target_ratio = 2;

Particles bulk(int count) {
    return deformed(gas(count), std::cbrt(1 / melt_density), 0);
}

// It lies around the box's corner, so that its wrapped particles span the whole box.
Particles droplet_in_corner(int count) {
    const Particles centered = droplet(bulk(static_cast<int>(count * 6 / std::numbers::pi)), 1000);
    const double middle = centered.cell[0][0] / 2;
    return wrapped(translated(centered, {middle, middle, middle}));
}

} // namespace

void time_scaling(const Settings &settings) {
    const int count = settings.scaled(200'000);
    const Particles plain = bulk(count);
    const std::pair<std::string, Particles> cases[] = {
        {"ten times the particles", bulk(10 * count)},
        {"a droplet across the corner of a 1000x box", droplet_in_corner(count)}};
    Table table({"case", "ns", "spread", "baseline ns", "ratio", "target"});
    for (const auto &[name, particles] : cases) {
        if (!settings.selects(name))
            continue;
        Context subject(settings.options());
        Context baseline(settings.options());
        const nbor_system system = particles.system();
        const std::vector<Summary> times = settings.time(
            {{[&] { subject.build(system); }}, {[&] { baseline.build(plain.system()); }}});
        const double ns = 1e9 * times[0].median / static_cast<double>(particles.count());
        const double baseline_ns = 1e9 * times[1].median / count;
        table.add({name, fixed(ns, 1), percent(times[0].spread), fixed(baseline_ns, 1),
                   fixed(ns / baseline_ns, 2), at_most(target_ratio, ns / baseline_ns, "x")});
    }
    std::cout << "Shuffled particles at the liquid's density, over " << count
              << " in the bulk, half list\n\n";
    table.print();
}

} // namespace bench
