#include "inner_first.hpp"

#include <algorithm>
#include <array>

namespace nbor_lammps {
namespace {

// cutoffs_of(i) gives a function from j to the pair's cutoff. Inner entries get `flag`.
template <typename CutoffsOf>
void split_rows(NeighList &list, const LAMMPS_NS::Atom &atom, CutoffsOf cutoffs_of, int flag = 0) {
    std::vector<int> spare(*std::max_element(list.numneigh, list.numneigh + list.inum));
    const double *x = atom.x[0];
    for (const ptrdiff_t i : std::span(list.ilist, list.inum)) {
        const std::array center{x[3 * i], x[3 * i + 1], x[3 * i + 2]};
        const auto cutoff_to = cutoffs_of(i);
        int *inner = list.firstneigh[i], *outer = spare.data();
        // A branch here would be as hard to predict as the one that this pass is to help.
        for (const int entry : std::span(list.firstneigh[i], list.numneigh[i])) {
            const ptrdiff_t j = entry & NEIGHMASK;
            const double cutoff = cutoff_to(j);
            const ptrdiff_t within = squared_distance(center.data(), x + 3 * j) < cutoff * cutoff;
            *inner = entry | flag;
            *outer = entry;
            inner += within;
            outer += 1 - within;
        }
        std::copy(spare.data(), outer, inner);
    }
}

} // namespace

void put_inner_pairs_first(NeighList &list, const LAMMPS_NS::Atom &atom,
                           std::span<const double> radii, double skin) {
    if (radii.size() == 1)
        split_rows(list, atom, [&](ptrdiff_t) {
            return [cutoff = radii[0] - skin](ptrdiff_t) { return cutoff; };
        });
    else
        split_rows(list, atom, [&](ptrdiff_t i) {
            const double *row = &radii[atom.type[i] * (atom.ntypes + 1)];
            return [row, skin, type = atom.type](ptrdiff_t j) { return row[type[j]] - skin; };
        });
}

void put_touching_pairs_first(NeighList &list, const LAMMPS_NS::Atom &atom) {
    const auto contacts_of = [radius = atom.radius](ptrdiff_t i) {
        return [radius, own = radius[i]](ptrdiff_t j) { return own + radius[j]; };
    };
    split_rows(list, atom, contacts_of, list.history ? touching_flag : 0);
}

} // namespace nbor_lammps
