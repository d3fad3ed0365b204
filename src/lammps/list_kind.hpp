// What LAMMPS asks of one of its lists.
#pragma once

#include "lammps_classes.hpp"

namespace nbor_lammps {

struct ListKind {
    int flags = 0;            // the NP_ bits of the builder that LAMMPS chose
    double custom_cutoff = 0; // with the skin; if positive, it replaces those of the pair style

    [[nodiscard]] bool has(int any_of) const { return (flags & any_of) != 0; }
    [[nodiscard]] bool full() const { return has(LAMMPS_NS::NeighConst::NP_FULL); }
    [[nodiscard]] bool by_size() const { return has(LAMMPS_NS::NeighConst::NP_SIZE); }

    // Such a list has each pair once over all ranks, in the row of either atom.
    [[nodiscard]] bool half_with_newton() const {
        return !full() && has(LAMMPS_NS::NeighConst::NP_NEWTON);
    }
};

} // namespace nbor_lammps
