// The styles that read a list, and what they assume of it beyond its pairs.
#pragma once

#include "lammps_classes.hpp"

#include <initializer_list>

namespace nbor_lammps {

bool matches_any(const std::string &user, std::initializer_list<const char *> patterns);

// The name of the first fix whose style matches, if any does.
std::string fix_among(const LAMMPS_NS::Modify &modify,
                      std::initializer_list<const char *> patterns);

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

// Whether something may read the pair style's rows at any step, without asking LAMMPS for a list.
bool may_read_rows_unannounced(LAMMPS &lmp);

} // namespace nbor_lammps
