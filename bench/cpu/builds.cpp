// The workloads that time a whole nbor_build against LAMMPS. Unless a case says otherwise, nbor
// finds the periodic images itself, while LAMMPS is handed its ghosts outside the timing.
#include "melt.hpp"
#include "peers.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <cstdlib>

namespace bench {
namespace {

Lammps peer_for(const Particles &particles, const nbor_options &options) {
    Lammps peer;
    peer.create_atoms(particles);
    const std::string cutoff = std::to_string(options.cutoff);
    // atm is a style that asks for a full list and needs no file; it gets no triplets to sum.
    peer.execute(options.pairs == NBOR_FULL
                     ? "pair_style atm " + cutoff + " 0.1\npair_coeff * * * 1"
                     : "pair_style zero " + cutoff + "\npair_coeff * *");
    peer.execute("neighbor " + std::to_string(options.skin) + " bin");
    peer.set_up();
    return peer;
}

// Positions and cell alone, in LAMMPS's order and in its array.
nbor_system plain_system(const Lammps &peer) {
    nbor_system system = peer.periodic_system();
    system.tags = nullptr;
    system.types = nullptr;
    return system;
}

void race_one(const std::string &title, const Particles &particles, const nbor_options &options,
              const Settings &settings) {
    Lammps peer = peer_for(particles, options);
    race(title, {lammps_peer(peer, options.pairs)}, {{"nbor", plain_system(peer), options}},
         settings);
}

double melt_target(int32_t instruction_set) {
    switch (instruction_set) {
    case NBOR_AVX512:
        return 12;
    case NBOR_AVX2:
        return 8;
    default:
        return 0;
    }
}

} // namespace

void time_melt(const Settings &settings) {
    const nbor_options half = settings.options();
    Lammps peer = peer_for(melt(), half);
    const nbor_system system = plain_system(peer);
    std::vector<Case> cases{
        {"1 thread", system, half},
        {"2 threads", system, with(half, &nbor_options::threads, 2), 1.7, "1 thread"}};
    for (const int32_t set : {NBOR_AVX512, NBOR_AVX2, NBOR_SSE4, NBOR_NEON, NBOR_PORTABLE})
        if (nbor_query_instruction_set(set) == NBOR_OK)
            cases.push_back({nbor_instruction_set_name(set), system,
                             with(half, &nbor_options::instruction_set, set), melt_target(set)});
    race("Melt, half list", {lammps_peer(peer, NBOR_HALF)}, cases, settings);
}

void time_engines(const Settings &settings) {
    const nbor_options half = settings.options();
    Lammps lammps = peer_for(melt(), half);
    const Problem problem{lammps.particles(), half};
    const char *prefix = std::getenv("NBOR_ENGINES");
    std::vector<Peer> peers{lammps_peer(lammps, NBOR_HALF)};
    for (const char *name : {"hoomd", "gromacs"})
        add_python_peer(peers, name, problem, settings,
                        prefix == nullptr ? "" : prefix + std::string("/bin/python3"));
    race("Melt in other engines, half list", peers, {{"nbor", plain_system(lammps), half}},
         settings);
}

void time_full_list(const Settings &settings) {
    race_one("Melt, full list", melt(), with(settings.options(), &nbor_options::pairs, NBOR_FULL),
             settings);
}

void time_layouts(const Settings &settings) {
    const nbor_options half = settings.options();
    Lammps peer = peer_for(melt(), half);
    const nbor_system system = plain_system(peer);
    race("Melt, half list in other forms", {lammps_peer(peer, NBOR_HALF)},
         {{"rows", system, half},
          {"half by index", system, with(half, &nbor_options::pairs, NBOR_HALF_BY_INDEX)},
          {"csr", system, with(half, &nbor_options::layout, NBOR_CSR)},
          {"padded", system, with(half, &nbor_options::layout, NBOR_PADDED)},
          {"transposed", system, with(half, &nbor_options::layout, NBOR_TRANSPOSED)},
          {"shifts", system, with(half, &nbor_options::outputs, NBOR_SHIFTS)},
          {"images", system, with(half, &nbor_options::outputs, NBOR_IMAGES)},
          {"sorted", system, with(half, &nbor_options::sorted, 1)},
          {"ghosts", peer.ghost_system(), half}},
         settings);
}

void time_million_atoms(const Settings &settings) {
    const nbor_options half = settings.options();
    Lammps peer = peer_for(replicated(melt(), million_atom_copies), half);
    const Particles disordered = shuffled(peer.particles());
    race("Replicated melt, half list (LAMMPS has it sorted)", {lammps_peer(peer, NBOR_HALF)},
         {{"sorted order", plain_system(peer), half},
          {.name = "shuffled order",
           .system = disordered.system(),
           .options = half,
           .renumbered = true},
          {"2 threads", plain_system(peer), with(half, &nbor_options::threads, 2)}},
         settings);
}

void time_water(const Settings &settings) {
    race_one("Water at 12 angstrom, half list", water(22), settings.options(10, 2), settings);
}

void time_triclinic(const Settings &settings) {
    race_one("Melt sheared by 0.4 in three planes, half list", deformed(melt(), 1, 0.4),
             settings.options(), settings);
}

void time_droplet(const Settings &settings) {
    const nbor_options half = settings.options();
    // LAMMPS's bins fill the box, so it gets one just wide enough to part the droplet's images.
    Lammps peer = peer_for(droplet(melt(), 1.1), half);

    const Particles centered = droplet(peer.particles(), 1000);
    const double middle = centered.cell[0][0] / 2;
    const Particles in_corner = wrapped(translated(centered, {middle, middle, middle}));
    Particles with_outlier = peer.particles();
    with_outlier.periodic = false;
    with_outlier.positions.push_back({1e6, 1e6, 1e6});

    race("Droplet, half list (LAMMPS has the tight box)", {lammps_peer(peer, NBOR_HALF)},
         {{"tight box", plain_system(peer), half},
          {"1000x box, centered", centered.system(), half},
          {"1000x box, across its corner", in_corner.system(), half},
          {"open, one outlier at 1e6", with_outlier.system(), half}},
         settings);
}

void time_small_system(const Settings &settings) {
    race_one("Small system, half list", wrapped(displaced(simple_cubic(4), 0.2)),
             settings.options(), settings);
}

void time_peptide(const Settings &settings) {
    Lammps peer;
    peer.read_peptide();
    peer.execute("replicate 3 3 2");
    peer.set_up();

    nbor_options marked = settings.options(10, 2);
    marked.inclusive = 1;
    std::fill_n(marked.exclusion_actions, 3, NBOR_MARK);
    race("Peptide with special bits, half list", {lammps_peer(peer, NBOR_HALF)},
         {{"LAMMPS's ghosts", peer.ghost_system(), marked, 8},
          {"no ghosts", peer.periodic_system(), marked}},
         settings);
}

} // namespace bench
