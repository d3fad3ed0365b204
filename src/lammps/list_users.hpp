// The styles that read a list, and what they assume of it beyond its pairs.
#pragma once

#include "lammps_classes.hpp"

namespace nbor_lammps {

// The list that LAMMPS copies, filters or halves to get this one; null if it searches for it.
const NeighList *parent_of(const NeighList &list);

// Who asked for the list, such as "pair lj/cut".
std::string user_of(LAMMPS &lmp, const NeighList &list);

// The users of a list and of all that are derived from it.
std::vector<std::string> users_of_family(LAMMPS &lmp, const NeighList &list);

// Why its results would change by more than rounding with nbor's list, which has the same pairs in
// another order. Empty if they would not.
std::string objection_of(const std::string &user);

// Whether it is known to work when ilist does not count upward, as LAMMPS's own always does.
bool takes_rows_in_any_order(const std::string &user);

} // namespace nbor_lammps
