// Expands tiles into the rows of one of LAMMPS's lists, for the code of LAMMPS that reads it.
#pragma once

#include "lammps_classes.hpp"

#include <nbor.h>

namespace nbor_lammps {

// The rows lie in `entries`, in the order of the atoms.
void expand_into_rows(const nbor_tiles &tiles, int owned, NeighList &list,
                      std::vector<int> &entries);

} // namespace nbor_lammps
