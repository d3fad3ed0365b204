// Puts the entries that are within the force's cutoff at the start of each row, before those in the
// skin. Few pairs cross the cutoff between two builds, so the processor can then predict the test
// that every pair style makes of each entry. That saves far more than the pass costs.
#pragma once

#include "lammps_classes.hpp"

#include <span>

namespace nbor_lammps {

// `radii` has the list's radius for each pair of types from type 0 on, or one value for all.
void put_inner_pairs_first(NeighList &list, const LAMMPS_NS::Atom &atom,
                           std::span<const double> radii, double skin);

// For lists by size. With history, the touching entries also get LAMMPS's flag: without it a
// contact's history is lost at each build.
void put_touching_pairs_first(NeighList &list, const LAMMPS_NS::Atom &atom);

} // namespace nbor_lammps
