// The classes of LAMMPS that the plugin uses, all from the headers that LAMMPS installs.
#pragma once

// The stand-in for {fmt} brings none of the standard headers that LAMMPS expects from it.
#include <cmath>
#include <string>
#include <vector>

#include <atom.h>
#include <comm.h>
#include <compute.h>
#include <domain.h>
#include <error.h>
#include <fix.h>
#include <force.h>
#include <input.h>
#include <lammps.h>
#include <modify.h>
#include <neigh_list.h>
#include <neighbor.h>
#include <pair.h>
#include <update.h>

namespace nbor_lammps {

using LAMMPS_NS::LAMMPS;
using LAMMPS_NS::NeighList;
using LAMMPS_NS::tagint;

// Lists by size flag the entries of touching pairs. Since that flag has had a bit of its own, they
// have carried special bonds as well.
#ifdef HISTBITS
inline constexpr int touching_flag = 1 << HISTBITS;
inline constexpr bool sizes_have_specials = true;
#else
inline constexpr int touching_flag = static_cast<int>(3U << SBBITS);
inline constexpr bool sizes_have_specials = false;
#endif

// Writes a line to the screen and the log, on the first rank.
inline void log_line(LAMMPS &lmp, const std::string &text) {
    if (lmp.comm->me == 0)
        LAMMPS_NS::utils::logmesg(&lmp, "nbor: " + text + "\n");
}

inline double squared_distance(const double *a, const double *b) {
    const double dx = a[0] - b[0], dy = a[1] - b[1], dz = a[2] - b[2];
    return dx * dx + dy * dy + dz * dz;
}

} // namespace nbor_lammps
