// Reads the coefficients out of LAMMPS's pair styles, whose members the plugin cannot see.
#pragma once

#include "pair_styles.hpp"
#include "style_kernels.hpp"

namespace nbor_lammps {

// For an initialized style. Empty if this LAMMPS does not keep them as the plugin expects.
std::optional<ForceField> read_force_field(LAMMPS &lmp, LAMMPS_NS::Pair &pair, Style style);

// Takes over what may change during a run, as when the atoms' arrays grow. LAMMPS's own code sees
// new coefficients only under fix adapt, or at the next setup.
void refresh_force_field(LAMMPS &lmp, LAMMPS_NS::Pair &pair, ForceField &field,
                         bool with_coefficients);

} // namespace nbor_lammps
