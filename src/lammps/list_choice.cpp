#include "list_choice.hpp"

#include "list_users.hpp"

#include <algorithm>
#include <numbers>
#include <span>
#include <string_view>

namespace nbor_lammps {
namespace {

using namespace LAMMPS_NS::NeighConst;

// Comm shows these settings only to classes that derive from it.
struct GhostSettings : LAMMPS_NS::Comm {
    static bool reduced(const Comm &comm) { return comm.*&GhostSettings::multi_reduce != 0; }
    static bool limited_to_group(const Comm &comm) {
        return comm.*&GhostSettings::bordergroup != 0;
    }
};

// With newton on, this fix keeps the history of a contact with a ghost for one of its atoms only,
// and loses it if the next list has the pair in the other's row.
bool has_threaded_history(const LAMMPS_NS::Modify &modify) {
    return std::ranges::any_of(std::span(modify.fix, modify.nfix), [](const LAMMPS_NS::Fix *fix) {
        return std::string_view(fix->style) == "NEIGH_HISTORY/omp";
    });
}

std::string reason_in_kind(const NeighList &list, const ListKind &kind) {
    // A bit that a later LAMMPS adds is not among these, so its lists stay with it.
    constexpr int understood = NP_NSQ | NP_BIN | NP_MULTI | NP_MULTI_OLD | NP_HALF | NP_FULL |
                               NP_ORTHO | NP_TRI | NP_ATOMONLY | NP_MOLONLY | NP_NEWTON |
                               NP_NEWTOFF | NP_SIZE | NP_OMP;
    if (list.occasional)
        return "it is occasional, and LAMMPS has no hook for those";
    if (kind.has(NP_GHOST))
        return "its ghosts have rows, with cutoffs of their own";
    if (kind.has(NP_RESPA))
        return "rRESPA splits it by distance";
    if (kind.has(~understood))
        return "it has a form that only LAMMPS builds";
    return "";
}

std::string reason_in_settings(const LAMMPS &lmp, const ListKind &kind) {
    if (lmp.neighbor->includegroup)
        return "neigh_modify include limits it to a group";
    if (lmp.atom->molecular == LAMMPS_NS::Atom::TEMPLATE)
        return "the special bonds are in molecule templates";
    if (!lmp.atom->tag_enable)
        return "the atoms have no IDs";
    if (lmp.neighbor->cutneighmax <= 0)
        return "there is no cutoff";
    if (kind.custom_cutoff > lmp.neighbor->cutneighmax)
        return "its own cutoff may reach past the ghosts";
    if (kind.custom_cutoff > 0 && kind.has(NP_MULTI | NP_MULTI_OLD))
        return "neighbor multi searches only a part of its own cutoff";
    if (!fix_among(*lmp.modify, {"^tune/kspace"}).empty())
        return "fix tune/kspace changes the cutoff, but not how far the ghosts reach";
    // nbor gives a pair across a border to either rank, so both must have the other's atom.
    if (kind.half_with_newton() && GhostSettings::reduced(*lmp.comm))
        return "comm_modify reduce/multi drops ghosts that nbor needs";
    if (kind.half_with_newton() && GhostSettings::limited_to_group(*lmp.comm))
        return "comm_modify group drops ghosts that nbor needs";
    if (kind.half_with_newton() && has_threaded_history(*lmp.modify))
        return "with newton on, OPENMP's contact history depends on which row holds a pair";
    return "";
}

} // namespace

std::string reason_to_leave(LAMMPS &lmp, const NeighList &list, const ListKind &kind) {
    for (std::string reason : {reason_in_kind(list, kind), reason_in_settings(lmp, kind)})
        if (!reason.empty())
            return reason;
    for (const std::string &user : users_of_family(lmp, list))
        if (std::string objection = objection_of(user); !objection.empty())
            return objection;
    return "";
}

bool too_small_for_nbor(const LAMMPS &lmp) {
    // For each rank. The two builders take the same time at about half of either.
    constexpr double enough_atoms = 400, enough_pairs = 1000;
    const LAMMPS_NS::Domain &domain = *lmp.domain;
    const double radius = lmp.neighbor->cutneighmax, atoms = static_cast<double>(lmp.atom->natoms);
    double share_in_reach = std::numbers::pi * radius * radius / (domain.xprd * domain.yprd);
    if (domain.dimension == 3)
        share_in_reach *= 4 * radius / (3 * domain.zprd);
    const int ranks = lmp.comm->nprocs;
    return atoms < enough_atoms * ranks &&
           atoms * atoms * share_in_reach / 2 < enough_pairs * ranks;
}

// LAMMPS sizes its bins and ghosts at the start of a run, and leaves out pairs of frozen grains.
// Which of the longer pairs it lists then depends on its bins.
bool sizes_suit_cutoff(const LAMMPS_NS::Atom &atom, const LAMMPS_NS::Neighbor &neighbor) {
    double largest = 0;
    double second = 0;
    for (const double radius : std::span(atom.radius, atom.nlocal + atom.nghost)) {
        second = std::max(second, std::min(largest, radius));
        largest = std::max(largest, radius);
    }
    return largest + second + neighbor.skin <= neighbor.cutneighmax * (1 + 1e-12);
}

// nbor takes the nearest image. LAMMPS takes those within half of the box's length along x, y and
// z, which is the same in an orthogonal box, and in any box that has room for only one image.
bool box_suits_specials(const LAMMPS_NS::Domain &domain, double radius) {
    if (!domain.triclinic)
        return true;
    const double *inverse = domain.h_inv; // xx, yy, zz, yz, xz, xy
    const double inverse_widths[] = {std::hypot(inverse[0], inverse[5], inverse[4]),
                                     std::hypot(inverse[1], inverse[3]), inverse[2]};
    for (int axis = 0; axis < domain.dimension; axis++)
        if (domain.periodicity[axis] && 2 * radius * inverse_widths[axis] >= 1)
            return false;
    return true;
}

} // namespace nbor_lammps
