// LAMMPS in this process, on one rank and one thread, for benchmarks and tests.
#pragma once

#include "pair_digest.hpp"
#include "systems.hpp"

#include <memory>
#include <span>
#include <string>

namespace bench {

// What LAMMPS stores for one atom: indices of owned atoms and ghosts, with special bits.
struct LammpsRow {
    int32_t atom;
    std::span<const int32_t> entries;
};

class Lammps {
  public:
    // LAMMPS ends the process on an error. Its message is in lammps.log in the driver's build
    // folder.
    Lammps();

    // Lines of an input script.
    void execute(const std::string &commands);

    // A periodic box with these particles as atoms of one type.
    void create_atoms(const Particles &particles);

    // The same, as spheres.
    void create_grains(const Particles &particles, const std::vector<double> &radii);

    // in.NAME of LAMMPS's examples/multi, up to its run.
    void read_polydisperse_example(const std::string &name);

    // The solvated peptide of LAMMPS's examples, with the force field that in.peptide gives it.
    void read_peptide();

    // Wraps and sorts the atoms, makes the ghosts and builds the lists, as at the start of a run.
    void set_up();

    // Binning and the pair list alone: no exchange of ghosts, no lists of bonds.
    void rebuild();

    // The list of the pair style, and the one that a compute asked for.
    [[nodiscard]] std::vector<LammpsRow> pair_list() const;
    [[nodiscard]] std::vector<LammpsRow> compute_list(const std::string &id) const;

    // Views of LAMMPS's own arrays, valid until its next command: the owned atoms in a periodic
    // cell, or these and their ghosts. Both have tags and types, radii if the atoms are spheres,
    // and special lists if there are bonds.
    [[nodiscard]] nbor_system periodic_system() const;
    [[nodiscard]] nbor_system ghost_system() const;
    [[nodiscard]] const int32_t *molecules() const;
    [[nodiscard]] std::span<const int32_t> tags() const; // of ghosts too

    // Of the pair style's list, by tags.
    [[nodiscard]] PairDigest digest(bool half) const;

    // A copy of the owned atoms, in LAMMPS's order.
    [[nodiscard]] Particles particles() const;

  private:
    [[nodiscard]] std::vector<LammpsRow> list(int index) const;

    std::unique_ptr<void, void (*)(void *)> handle_;
};

} // namespace bench
