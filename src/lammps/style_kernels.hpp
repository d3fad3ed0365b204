// The force fields of the /nbor pair styles, on nbor's pair loop.
#pragma once

#include <array>
#include <memory>
#include <nbor/pairs.hpp>
#include <optional>
#include <vector>

namespace nbor_lammps {

// CHARMM's switch of the Lennard-Jones energy, and the real-space part of an Ewald sum.
struct CharmmEwald {
    double switch_begin, switch_end, coulomb_cutoff;
    double splitting;        // Ewald's alpha, which LAMMPS calls g_ewald
    double coulomb_constant; // for LAMMPS's units
    std::array<double, 4> coulomb_factors;
    const double *charges;
};

// Tables have a row and a column for each type, from 0. Factors are by the level of a special bond.
struct ForceField {
    std::vector<double> sigma2, epsilon, shift;
    std::array<double, 4> factors;
    std::optional<CharmmEwald> charmm;
};

class StyleLoop {
  public:
    virtual ~StyleLoop() = default;

    virtual nbor::TiledPairs &pairs() = 0;
    [[nodiscard]] virtual const char *instruction_set() const = 0;

    // The sums are 0 unless they are asked for.
    virtual nbor::Sums add_forces(const nbor_system &atoms, const ForceField &field, double *forces,
                                  bool with_sums) = 0;
};

// The loop for this processor. Null if it has no vectors that would make it faster than LAMMPS's.
std::unique_ptr<StyleLoop> make_style_loop(const nbor_options &options);

} // namespace nbor_lammps
