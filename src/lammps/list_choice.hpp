// Which lists stay with LAMMPS's own builder, and why. Every rank comes to the same answers.
#pragma once

#include "list_kind.hpp"

namespace nbor_lammps {

// For a whole run. Empty if nbor can build the list, which must not be derived from another.
std::string reason_to_leave(LAMMPS &lmp, const NeighList &list, const ListKind &kind);

// Whether there are so few pairs that LAMMPS is done before nbor has planned its search.
bool too_small_for_nbor(const LAMMPS &lmp);

// Whether LAMMPS would list all pairs by size, with the radii that this rank now has.
bool sizes_suit_cutoff(const LAMMPS_NS::Atom &atom, const LAMMPS_NS::Neighbor &neighbor);

// Whether LAMMPS and nbor agree, in the present box, on which images of a special pair are special.
bool box_suits_specials(const LAMMPS_NS::Domain &domain, double radius);

} // namespace nbor_lammps
