// What bonds, ghosts, an order by index and lattices add to the plain build.
#include "melt.hpp"
#include "peers.hpp"
#include "ratios.hpp"
#include "real_inputs.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

Problem by_index(Problem problem) {
    problem.rule.pairs = NBOR_HALF_BY_INDEX;
    return problem;
}

Problem marked(Problem problem) {
    std::fill_n(problem.rule.exclusion_actions, 3, NBOR_MARK);
    return problem;
}

void time_ratios(const Settings &settings) {
    const Problem plain{melt(), settings.options()};
    std::vector<Ratio> rows;
    const auto add = [&](const std::string &name, const Problem &subject, const Problem &baseline,
                         double target) {
        rows.push_back(build_ratio(name, subject, baseline, target, settings));
    };
    for (const auto &[count, target] : {std::pair(6, 1.7), {32, 3}, {56, 4}}) {
        const std::string name = std::to_string(count) + " exclusions";
        const Problem network = with_network(plain, count);
        add(name, network, plain, target);
        add(name + ", by tags", with_tags(network), plain, target);
        add(name + ", by tags, marked", marked(with_tags(network)), plain, target);
    }
    add("one atom excludes all others", with_hub(plain), plain, 4);
    add("ghosts and tags", with_ghosts(plain), plain, 1.25);
    add("half by index", by_index(plain), plain, 1.5);
    const Problem disordered{shuffled(plain.particles), plain.rule};
    add("half by index, shuffled", by_index(disordered), disordered, 1.5);
    // The baseline's cutoff ends just short of the shell.
    for (const int spacings : {2, 3})
        add("lattice, cutoff of " + std::to_string(spacings) + " spacings",
            cubic_lattice(32, spacings), cubic_lattice(32, 0.999 * spacings), 2);
    print_ratios("Real inputs over the plain build of the same particles, half lists", rows,
                 settings);
}

// The system and the settings of LAMMPS's own benchmark of chains.
void time_chains(const Settings &settings) {
    Lammps peer;
    peer.execute("atom_style bond\nspecial_bonds fene\nread_data \"" NBOR_LAMMPS_EXAMPLES
                 "/COUPLE/multiple/data.chain\"");
    peer.execute(R"(
        neighbor 0.4 bin
        bond_style fene
        bond_coeff 1 30 1.5 1 1
        pair_style lj/cut 1.12
        pair_coeff 1 1 1 1 1.12)");
    peer.set_up();

    nbor_options fene = settings.options(1.12, 0.4);
    fene.inclusive = 1;
    fene.exclusion_actions[1] = fene.exclusion_actions[2] = NBOR_KEEP;
    race("FENE chains, half list", {lammps_peer(peer, NBOR_HALF)},
         {{"chains with LAMMPS's ghosts", peer.ghost_system(), fene, 3.5},
          {"chains with no ghosts", peer.periodic_system(), fene}},
         settings);
}

} // namespace

void time_filter_cliffs(const Settings &settings) {
    time_ratios(settings);
    time_chains(settings);
}

} // namespace bench
