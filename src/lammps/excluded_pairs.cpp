#include "excluded_pairs.hpp"

namespace nbor_lammps {
namespace {

template <typename Test>
void remove_entries(NeighList &list, int i, Test excluded) {
    int *row = list.firstneigh[i];
    const int count = list.numneigh[i];
    int kept = 0;
    for (int k = 0; k < count; k++) {
        const int entry = row[k];
        row[kept] = entry;
        kept += !excluded(entry & NEIGHMASK);
    }
    list.numneigh[i] = kept;
}

} // namespace

ExcludedPairs::ExcludedPairs(const LAMMPS &lmp, bool with_types) {
    const LAMMPS_NS::Neighbor &neighbor = *lmp.neighbor;
    for (int rule = 0; rule < neighbor.nex_group; rule++) {
        groups_.push_back({neighbor.ex1_bit[rule], neighbor.ex2_bit[rule]});
        groups_.push_back({neighbor.ex2_bit[rule], neighbor.ex1_bit[rule]});
    }
    for (int rule = 0; rule < neighbor.nex_mol; rule++)
        molecules_.push_back({neighbor.ex_mol_bit[rule], neighbor.ex_mol_intra[rule] != 0});
    if (with_types && neighbor.nex_type > 0)
        types_ = neighbor.ex_type;
}

void ExcludedPairs::remove_from(NeighList &list, const LAMMPS_NS::Atom &atom) const {
    if (groups_.empty() && molecules_.empty() && !types_)
        return;
    const int *mask = atom.mask, *type = atom.type;
    const tagint *molecule = atom.molecule;
    for (int i = 0; i < list.inum; i++) {
        int others = 0;
        for (const GroupRule &rule : groups_)
            others |= (mask[i] & rule.own) ? rule.other : 0;
        if (others)
            remove_entries(list, i, [&](int j) { return (mask[j] & others) != 0; });
        for (const MoleculeRule &rule : molecules_)
            if (mask[i] & rule.group)
                remove_entries(list, i, [&](int j) {
                    return (mask[j] & rule.group) != 0 &&
                           (molecule[j] == molecule[i]) == rule.within_molecule;
                });
        if (types_)
            remove_entries(list, i, [&](int j) { return types_[type[i]][type[j]] != 0; });
    }
}

} // namespace nbor_lammps
