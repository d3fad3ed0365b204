// Compares the pairs of nbor's list with those of LAMMPS's own, over all ranks.
#pragma once

#include "list_builder.hpp"

#include <array>

namespace nbor_lammps {

// An entry of a list, in terms that mean the same on every rank.
struct ListedPair {
    tagint first, second;
    int flags;                    // the entry's bits beside the index
    std::array<double, 3> vector; // from the first to the second; it tells images apart
};

// Pairs within rounding of the list's radius are left out: the ghosts on two ranks need not agree
// on them. So is the flag of a pair that touches within rounding.
std::vector<ListedPair> pairs_of(const LAMMPS &lmp, const NeighList &list,
                                 const ListBuilder &builder);

// Describes the first difference among the pairs that fall to this rank; empty if there is none.
// Every rank must call it.
std::string first_difference(const LAMMPS &lmp, std::vector<ListedPair> of_lammps,
                             std::vector<ListedPair> of_nbor, const ListKind &kind);

} // namespace nbor_lammps
