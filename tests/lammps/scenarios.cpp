#include "scenarios.hpp"

#include "context.hpp"

#include <algorithm>

namespace lammps_test {
namespace {

using bench::Lammps;

nbor_options options_for(double cutoff, double skin) {
    auto options = bench::sized<nbor_options>();
    options.cutoff = cutoff;
    options.skin = skin;
    options.inclusive = 1;
    return options;
}

// With a long-range solver LAMMPS marks all three levels, whatever their weights.
nbor_options peptide(Lammps &lammps) {
    lammps.read_peptide();
    nbor_options options = options_for(10, 2);
    std::fill_n(options.exclusion_actions, 3, NBOR_MARK);
    return options;
}

// Without one, a weight of 0 drops a level, 1 keeps it, and any other marks it.
// Molecule 1 is the peptide; little water keeps the reference backend quick.
nbor_options weighted_peptide(Lammps &lammps, int molecules, double skin) {
    lammps.read_peptide();
    lammps.execute("group spare molecule > " + std::to_string(molecules));
    lammps.execute("delete_atoms group spare bond yes");
    lammps.execute(R"(
        kspace_style none
        dihedral_style none
        pair_style zero 4
        pair_coeff * *
        special_bonds lj/coul 0 1 0.5)");
    lammps.execute("neighbor " + std::to_string(skin) + " bin");
    nbor_options options = options_for(4, skin);
    std::ranges::copy(std::array{NBOR_DROP, NBOR_KEEP, NBOR_MARK}, options.exclusion_actions);
    return options;
}

nbor_options peptide_with_weights(Lammps &lammps) {
    return weighted_peptide(lammps, 150, 2);
}

// The list reaches past the box of 27.4 angstrom: an atom meets its own images, and the further
// images of the atoms that it excludes.
nbor_options dry_peptide_with_long_reach(Lammps &lammps) {
    return weighted_peptide(lammps, 1, 26);
}

nbor_options rigid_molecules(Lammps &lammps) {
    const nbor_options options = weighted_peptide(lammps, 150, 2);
    lammps.execute("neigh_modify exclude molecule/intra all");
    return options;
}

nbor_options triclinic_liquid(Lammps &lammps) {
    lammps.execute(R"(
        lattice fcc 0.8442
        region box prism -3 5 -2 5 1 7 3 -4 2
        create_box 1 box
        create_atoms 1 box
        mass 1 1
        velocity all create 3.0 4711
        pair_style lj/cut 2.5
        pair_coeff 1 1 1 1
        neighbor 0.3 bin
        neigh_modify delay 0
        fix motion all nve
        run 30 post no)");
    return options_for(2.5, 0.3);
}

nbor_options mixture(Lammps &lammps) {
    lammps.execute(R"(
        region box block -6 6 0 11 2 15
        create_box 3 box
        create_atoms 1 random 900 11 NULL
        create_atoms 2 random 400 12 NULL
        create_atoms 3 random 100 13 NULL
        mass * 1
        pair_style zero 1
        pair_coeff 1 1 1.1
        pair_coeff 1 2 2.0
        pair_coeff 1 3 3.2
        pair_coeff 2 2 2.5
        pair_coeff 2 3 2.5
        pair_coeff 3 3 4.4
        neighbor 0.3 bin
        neigh_modify exclude type 2 3)");
    // LAMMPS counts types from 1 and atoms from 0, so the table has an unused type 0.
    static constexpr std::array cutoffs{0.0, 0.0, 0.0, 0.0, //
                                        0.0, 1.1, 2.0, 3.2, //
                                        0.0, 2.0, 2.5, 0.0, //
                                        0.0, 3.2, 0.0, 4.4};
    nbor_options options = options_for(0, 0.3);
    options.type_count = 4;
    options.type_cutoffs = cutoffs.data();
    return options;
}

// Six neighbors of each atom lie exactly at the list's radius, where LAMMPS's <= counts them.
nbor_options lattice_at_the_cutoff(Lammps &lammps) {
    // Off the edges of LAMMPS's bins: on them, its stencil loses some of these pairs.
    lammps.create_atoms(translated(bench::simple_cubic(8, 1), {0.25, 0.25, 0.25}));
    lammps.execute("pair_style zero 1.5\npair_coeff * *\nneighbor 0.5 bin");
    return options_for(1.5, 0.5);
}

// The examples have a skin of 1. A few steps shear them, and leave the lattice of the first two.
nbor_options polydisperse(Lammps &lammps, const std::string &example) {
    lammps.read_polydisperse_example(example);
    lammps.execute("run 20 post no");
    return bench::with(options_for(0, 1), &nbor_options::radius_rule, NBOR_RADIUS_SUM);
}

nbor_options two_sizes_of_grain(Lammps &lammps) {
    return polydisperse(lammps, "granular");
}

nbor_options power_law_of_grains(Lammps &lammps) {
    return polydisperse(lammps, "powerlaw");
}

// Type 5 is the colloid.
nbor_options colloids(Lammps &lammps) {
    static const auto cutoffs = [] {
        std::array<double, 36> table{};
        for (int a = 1; a <= 5; a++)
            for (int b = 1; b <= 5; b++)
                table[6 * a + b] = std::array{3, 14, 30}[(a == 5) + (b == 5)];
        return table;
    }();
    nbor_options options = polydisperse(lammps, "colloid");
    options.radius_rule = 0;
    options.type_count = 6;
    options.type_cutoffs = cutoffs.data();
    return options;
}

} // namespace

std::vector<Scenario> scenarios() {
    return {{"peptide", peptide, {0, 1, 2, 3}},
            {"peptide with special_bonds 0 1 0.5", peptide_with_weights, {0, 3}},
            {"dry peptide with a list wider than its box", dry_peptide_with_long_reach, {0, 3}},
            {"peptide without pairs inside molecules", rigid_molecules, {0}, true},
            {"triclinic liquid", triclinic_liquid},
            {"mixture with cutoffs by type", mixture},
            {"lattice with pairs at the cutoff", lattice_at_the_cutoff},
            {.name = "in.colloid", .create = colloids, .has_full_list = false, .is_large = true},
            {.name = "in.granular",
             .create = two_sizes_of_grain,
             .has_full_list = false,
             .is_large = true},
            {.name = "in.powerlaw",
             .create = power_law_of_grains,
             .has_full_list = false,
             .is_large = true}};
}

} // namespace lammps_test
