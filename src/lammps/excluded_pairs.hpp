// The rules of `neigh_modify exclude`, as they stood at the start of a run.
#pragma once

#include "lammps_classes.hpp"

namespace nbor_lammps {

class ExcludedPairs {
  public:
    ExcludedPairs() = default;

    // Rules by type are left out if the table of cutoffs already holds them.
    ExcludedPairs(const LAMMPS &lmp, bool with_types);

    // Removes the excluded entries from the rows, in place.
    void remove_from(NeighList &list, const LAMMPS_NS::Atom &atom) const;

  private:
    // Atoms of the first group exclude those of the second. Each is given by its bit.
    struct GroupRule {
        int own, other;
    };
    struct MoleculeRule {
        int group;
        bool within_molecule;
    };

    std::vector<GroupRule> groups_;
    std::vector<MoleculeRule> molecules_;
    int *const *types_ = nullptr;
};

} // namespace nbor_lammps
