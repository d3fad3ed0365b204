#include "tiled_style.hpp"

#include "list_users.hpp"
#include "tile_rows.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace nbor_lammps {
namespace {

using LAMMPS_NS::Pair;

// Pair shows these only to classes that derive from it.
struct PairTally : Pair {
    static void begin(Pair &pair, int energy_flags, int virial_flags) {
        (pair.*&PairTally::ev_init)(energy_flags, virial_flags, 1);
    }
    static bool has_computes(const Pair &pair) { return pair.*&PairTally::num_tally_compute > 0; }
    static bool takes_virial(const Pair &pair) {
        return pair.vflag_global || pair.*&PairTally::vflag_fdotr;
    }
};

// These divide small differences of energies or forces, which mixed precision would blur.
std::string finite_differences_in(const LAMMPS_NS::Modify &modify) {
    if (std::string fix = fix_among(modify, {"^numdiff"}); !fix.empty())
        return fix;
    for (const LAMMPS_NS::Compute *compute : std::span(modify.compute, modify.ncompute))
        if (matches_any(compute->style, {"^born/matrix", "^fep"}))
            return std::string("compute ") + compute->style;
    return "";
}

std::string reason_for_whole_run(LAMMPS &lmp, const NeighList &list) {
    if (lmp.update->whichflag == 2)
        return "a minimization needs double precision";
    if (list.requestor != lmp.force->pair)
        return "it is a part of a hybrid style";
    if (lmp.neighbor->nex_group > 0 || lmp.neighbor->nex_mol > 0)
        return "neigh_modify excludes groups or molecules";
    // The loop's coordinates wrap around, so a listed pair that drifts far apart would meet again.
    if (lmp.neighbor->build_once)
        return "neigh_modify once keeps pairs at any distance";
    if (!fix_among(*lmp.modify, {"^UPDATE_SPECIAL_BONDS"}).empty())
        return "a bond style changes the list between its builds";
    if (const std::string user = finite_differences_in(*lmp.modify); !user.empty())
        return user + " needs double precision";
    return "";
}

// The loop needs the force's cutoffs apart from the skin. Type 0 is not used.
std::vector<double> cutoffs_by_type(const LAMMPS &lmp) {
    const int count = lmp.atom->ntypes + 1;
    std::vector<double> cutoffs(static_cast<size_t>(count) * count);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            const int p = std::max(a, 1), q = std::max(b, 1);
            if (lmp.neighbor->nex_type == 0 || !lmp.neighbor->ex_type[p][q])
                cutoffs[a * count + b] = std::sqrt(lmp.force->pair->cutsq[p][q]);
        }
    return cutoffs;
}

} // namespace

std::unique_ptr<TiledStyle> TiledStyle::make(LAMMPS &lmp, NeighList &list, std::vector<int> &rows,
                                             Style style, nbor_options options,
                                             std::string &reason) {
    reason = reason_for_whole_run(lmp, list);
    if (!reason.empty())
        return nullptr;
    std::optional<ForceField> field = read_force_field(lmp, *lmp.force->pair, style);
    if (!field) {
        reason = "this LAMMPS keeps its coefficients in a form that the plugin does not know";
        return nullptr;
    }
    const std::vector<double> cutoffs = cutoffs_by_type(lmp);
    options.type_count = lmp.atom->ntypes + 1;
    options.type_cutoffs = cutoffs.data();
    options.skin = lmp.neighbor->skin;
    try {
        if (std::unique_ptr<StyleLoop> loop = make_style_loop(options))
            return std::make_unique<TiledStyle>(lmp, list, rows, std::move(*field),
                                                std::move(loop));
        reason = "this processor has neither AVX2 nor NEON";
    } catch (const nbor::Error &error) {
        reason = error.what();
    }
    return nullptr;
}

TiledStyle::TiledStyle(LAMMPS &lmp, NeighList &list, std::vector<int> &rows, ForceField field,
                       std::unique_ptr<StyleLoop> loop)
    : lmp_(lmp), pair_(*lmp.force->pair), list_(list), field_(std::move(field)),
      loop_(std::move(loop)), rows_(rows), adapts_(!fix_among(*lmp.modify, {"^adapt"}).empty()) {}

std::string TiledStyle::description() const {
    return std::string("runs on nbor's tiles in mixed precision, with ") +
           loop_->instruction_set() +
           (field_.charmm && pair_.ncoultablebits ? ", and without Coulomb tables" : "");
}

nbor_status TiledStyle::build(const nbor_system &atoms) {
    try {
        loop_->pairs().build(atoms);
    } catch (const nbor::Error &error) {
        return error.status();
    }
    owned_ = static_cast<int>(atoms.count);
    total_ = static_cast<int>(atoms.count + atoms.ghost_count);
    return NBOR_OK;
}

void TiledStyle::forget_tiles() {
    owned_ = total_ = 0;
    has_rows_ = false;
}

void TiledStyle::fill_rows() {
    if (owned_ > 0 && !std::exchange(has_rows_, true))
        expand_into_rows(loop_->pairs().context().tiles(), owned_, list_, rows_);
}

const char *TiledStyle::reason_to_pass(int energy_flags, int virial_flags) const {
    using namespace LAMMPS_NS;
    if (lmp_.update->whichflag != 1)
        return "outside a run of dynamics";
    // A command such as write_restart comes between two steps, and `run pre no` builds no list.
    if (owned_ != lmp_.atom->nlocal || (owned_ > 0 && total_ != owned_ + lmp_.atom->nghost))
        return "until the next list is built";
    if (energy_flags & ENERGY_ATOM || virial_flags & (VIRIAL_ATOM | VIRIAL_CENTROID))
        return "on steps that need the energy or stress of each atom";
    if ((energy_flags || virial_flags) && PairTally::has_computes(pair_))
        return "on steps on which a compute tallies the pairs";
    return nullptr;
}

bool TiledStyle::compute(const nbor_system &atoms, int energy_flags, int virial_flags) {
    // The summary of a run counts the rows, and a driver program may read them after it.
    if (lmp_.update->ntimestep == lmp_.update->laststep)
        fill_rows();
    if (const char *reason = reason_to_pass(energy_flags, virial_flags)) {
        if (std::exchange(logged_reason_, reason) != reason)
            log_line(lmp_, std::string("pair ") + lmp_.force->pair_style +
                               " runs LAMMPS's own code " + reason);
        fill_rows();
        return false;
    }
    PairTally::begin(pair_, energy_flags, virial_flags);
    if (atoms.count == 0)
        return true;
    refresh_force_field(lmp_, pair_, field_, adapts_);
    const bool takes_virial = PairTally::takes_virial(pair_);
    nbor::Sums sums;
    try {
        sums =
            loop_->add_forces(atoms, field_, lmp_.atom->f[0], pair_.eflag_global || takes_virial);
    } catch (const nbor::Error &error) {
        lmp_.error->one(FLERR, std::string("nbor: ") + error.what());
    }
    if (pair_.eflag_global) {
        pair_.eng_vdwl += sums.energy;
        pair_.eng_coul += sums.second_energy;
    }
    for (int k = 0; k < 6 && takes_virial; k++)
        pair_.virial[k] += sums.virial[k];
    return true;
}

} // namespace nbor_lammps
