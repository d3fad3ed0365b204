// The workloads for the tree that have a peer: grains, SPH and nearest neighbors.
#include "clouds.hpp"
#include "peers.hpp"
#include "workloads.hpp"

#include <cmath>
#include <limits>
#include <sstream>

namespace bench {
namespace {

constexpr int particle_count = 100'000;

// Keeps the fastest number of collections, spaced evenly in the logarithm of the diameter, and of
// bin sizes for the smallest one. Returns them as neigh_modify's arguments.
std::string tune_multi(Lammps &lammps, const Settings &settings) {
    const nbor_system system = lammps.periodic_system();
    const auto [least, most] =
        std::ranges::minmax(std::span(static_cast<const double *>(system.radii), system.count));
    const auto apply = [&](const std::string &setting) {
        lammps.execute("neigh_modify " + setting);
        lammps.set_up();
    };
    std::string best;
    double least_seconds = std::numeric_limits<double>::infinity();
    for (const int collections : {3, 4, 5, 6, 8})
        for (const double bin_size : {0, 3, 5, 7, 10}) {
            std::ostringstream setting;
            setting.precision(3);
            setting << "binsize " << bin_size << " collection/interval " << collections;
            for (int k = 1; k <= collections; k++)
                setting << ' ' << 2.02 * least * std::pow(most / least, 1.0 * k / collections);
            apply(setting.str());
            for (int round = 0; round < 2; round++)
                if (const double seconds = seconds_of([&] { lammps.rebuild(); }, settings.clock);
                    seconds < least_seconds) {
                    least_seconds = seconds;
                    best = setting.str();
                }
        }
    apply(best);
    return best;
}

// Both read LAMMPS's arrays, sorted finely. Its pair style keeps no history, which would cost more.
void race_multi(const std::string &title, Lammps &lammps, const Settings &settings) {
    constexpr double skin = 1;
    lammps.execute(R"(
        pair_style gran/hooke 1 1 1 1 1 0
        pair_coeff * *
        neighbor 1 multi
        neigh_modify one 100000 page 2000000 collection/interval 2 10 200
        comm_modify mode multi vel yes reduce/multi
        atom_modify sort 1000 4)");
    lammps.set_up();
    std::vector<Peer> peers;
    if (settings.peers) {
        const std::string setting = "neighbor multi, " + tune_multi(lammps, settings);
        peers.push_back(lammps_peer(lammps, NBOR_HALF, setting));
    }
    nbor_system system = lammps.periodic_system();
    system.tags = nullptr;
    system.types = nullptr;
    race(title, peers,
         {{"nbor", system,
           with(settings.options(0, skin), &nbor_options::radius_rule, NBOR_RADIUS_SUM), 3}},
         settings);
}

// --case chooses among the tables, since each has one case.
Settings for_every_case(const Settings &settings) {
    return with(settings, &Settings::case_filter, "");
}

void race_python(const std::string &title, const std::string &peer, double target,
                 const Settings &settings, const std::function<Problem(int count)> &make) {
    if (!settings.selects(title))
        return;
    const Problem problem = make(settings.scaled(particle_count));
    std::vector<Peer> peers;
    add_python_peer(peers, peer, problem, settings);
    race(title, peers, {{"nbor", problem.system(), settings.options(problem.rule), target}},
         for_every_case(settings));
}

} // namespace

void time_grains(const Settings &settings) {
    if (const std::string title = "Grains in 3D, radii spread 100:1"; settings.selects(title)) {
        const Grains grains = packed_grains(settings.scaled(particle_count), 100);
        Lammps lammps;
        lammps.create_grains(grains.particles, grains.radii);
        race_multi(title, lammps, for_every_case(settings));
    }
    if (const std::string title = "Grains in 2D, LAMMPS's in.powerlaw nine times";
        settings.selects(title)) {
        Lammps lammps;
        lammps.read_polydisperse_example("powerlaw");
        lammps.execute("unfix 3\nreplicate 3 3 1");
        race_multi(title, lammps, for_every_case(settings));
    }
}

void time_sph(const Settings &settings) {
    race_python("SPH, clumps", "pysph", 5, settings,
                [](int count) { return smoothed(in_spatial_order(clumps(count))); });
    race_python("SPH, Plummer sphere", "pysph", 5, settings,
                [](int count) { return smoothed(in_spatial_order(plummer_sphere(count))); });
}

void time_nearest(const Settings &settings) {
    race_python("32 nearest, clumps", "scipy", 2, settings,
                [](int count) { return nearest(in_spatial_order(clumps(count)), 32); });
    race_python("32 nearest, periodic gas", "scipy", 2, settings,
                [](int count) { return nearest(in_spatial_order(gas(count)), 32); });
    race_python("32 nearest, open gas in random order", "scipy", 2, settings, [](int count) {
        return nearest(with(gas(count), &Particles::periodic, false), 32);
    });
}

} // namespace bench
