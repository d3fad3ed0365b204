// Registers lj/cut/nbor and lj/charmm/coul/long/nbor.
//
// Each is LAMMPS's own style with another compute(), so its commands, mixing rules, restart files
// and single() are LAMMPS's too. LAMMPS installs no headers to derive from those classes. So the
// object gets a copy of its table of virtual functions, in which that one entry is replaced.
#pragma once

#include "lammps_classes.hpp"

#include <optional>

namespace nbor_lammps {

enum class Style { lennard_jones, charmm_ewald };

// Returns false if LAMMPS's own compute() is to run instead.
using Compute = bool(LAMMPS &lmp, LAMMPS_NS::Pair &pair, int energy_flags, int virial_flags);

void register_pair_styles(LAMMPS &lmp, Compute *compute);

// Empty unless the object is of one of these styles.
std::optional<Style> style_of(const LAMMPS_NS::Pair &pair);

} // namespace nbor_lammps
