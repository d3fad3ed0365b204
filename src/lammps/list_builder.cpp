#include "list_builder.hpp"

#include "inner_first.hpp"
#include "list_choice.hpp"
#include "list_users.hpp"

#include <algorithm>
#include <numeric>

namespace nbor_lammps {
namespace {

// The root of a rounded square is the number that was squared, so these are LAMMPS's radii to the
// last bit. Type 0 is not used. A pair of types that is switched off has 0.
std::vector<double> radii_by_type(const LAMMPS &lmp, const ListKind &kind) {
    const LAMMPS_NS::Neighbor &neighbor = *lmp.neighbor;
    const int count = lmp.atom->ntypes + 1;
    std::vector<double> radii(static_cast<size_t>(count) * count);
    for (int a = 1; a < count; a++)
        for (int b = 1; b < count; b++)
            if (neighbor.nex_type == 0 || !neighbor.ex_type[a][b])
                radii[a * count + b] = kind.custom_cutoff > 0
                                           ? kind.custom_cutoff
                                           : std::sqrt(neighbor.cutneighsq[a][b]);
    return radii;
}

// The radius that all pairs of types have, or else 0.
double uniform_radius(const std::vector<double> &radii, int types) {
    for (int a = 1; a <= types; a++)
        for (int b = 1; b <= types; b++)
            if (radii[a * (types + 1) + b] != radii.back())
                return 0;
    return radii.back();
}

} // namespace

void ListBuilder::configure(const NeighList &list, const ListKind &kind) {
    kind_ = kind;
    skin_ = lmp_->neighbor->skin;
    radii_by_type_ = radii_by_type(*lmp_, kind);
    excluded_ = ExcludedPairs(*lmp_, kind.by_size());
    const nbor_options wanted = options(list);
    if (context_)
        return require(nbor_set_options(context_.get(), &wanted));
    nbor_context *context = nullptr;
    require(nbor_init(&wanted, &context));
    context_.reset(context);
}

std::string ListBuilder::use_tiles(NeighList &list, Style style, bool keeps_rows) {
    std::string reason;
    tiled_ = TiledStyle::make(*lmp_, list, rows_of_tiles_, style, options(list), reason);
    tiles_keep_rows_ = keeps_rows;
    return reason;
}

void ListBuilder::give_up_tiles() {
    if (tiled_)
        tiled_->fill_rows();
    tiled_.reset();
}

bool ListBuilder::compute(int energy_flags, int virial_flags) {
    return tiled_ && tiled_->compute(system(has_specials_), energy_flags, virial_flags);
}

nbor_options ListBuilder::options(const NeighList &list) {
    nbor_options options{};
    options.struct_size = sizeof options;
    options.backend = NBOR_CPU;
    options.threads = lmp_->comm->nthreads;
    options.inclusive = 1;
    options.pairs = kind_.full()               ? NBOR_FULL
                    : kind_.half_with_newton() ? NBOR_HALF
                                               : NBOR_HALF_BY_INDEX;

    // A force loop is fastest if it meets the rows as they lie in memory. Where ilist must count
    // upward, CSR lays them so. On several threads nbor's own order would differ from run to run.
    rows_in_memory_order_ =
        options.threads == 1 &&
        std::ranges::all_of(users_of_family(*lmp_, list), takes_rows_in_any_order);
    options.layout = rows_in_memory_order_ ? NBOR_ROWS : NBOR_CSR;

    by_type_ = !kind_.by_size() && uniform_radius(radii_by_type_, lmp_->atom->ntypes) == 0;
    if (kind_.by_size()) {
        options.radius_rule = NBOR_RADIUS_SUM;
        options.skin = skin_;
    } else if (by_type_) {
        options.type_count = lmp_->atom->ntypes + 1;
        options.type_cutoffs = radii_by_type_.data();
    } else {
        options.cutoff = radii_by_type_.back();
    }

    has_specials_ = false;
    if (lmp_->atom->molecular == LAMMPS_NS::Atom::MOLECULAR &&
        (!kind_.by_size() || sizes_have_specials))
        for (int level = 1; level <= 3; level++) {
            constexpr int32_t action_of_flag[] = {NBOR_DROP, NBOR_KEEP, NBOR_MARK};
            const int32_t action = action_of_flag[lmp_->neighbor->special_flag[level]];
            options.exclusion_actions[level - 1] = action;
            has_specials_ |= action != NBOR_KEEP;
        }
    return options;
}

nbor_system ListBuilder::system(bool with_specials) const {
    const LAMMPS_NS::Atom &atom = *lmp_->atom;
    const LAMMPS_NS::Domain &domain = *lmp_->domain;
    nbor_system system{};
    system.struct_size = sizeof system;
    if (atom.nlocal == 0)
        return system;
    system.count = atom.nlocal;
    system.ghost_count = atom.nghost;
    system.positions = atom.x[0];
    system.tags = atom.tag;
    system.tag_bytes = sizeof(tagint);
    system.types = by_type_ || tiled_ ? atom.type : nullptr;
    system.radii = kind_.by_size() ? atom.radius : nullptr;
    if (!with_specials)
        return system;

    // The ghosts are the images, so the box only tells which image of a special pair is special.
    for (int axis = 0; axis < 3; axis++) {
        system.cell[axis][axis] = domain.prd[axis];
        if (axis < domain.dimension && domain.periodicity[axis])
            system.periodic[axis] = NBOR_THROUGH_GHOSTS;
    }
    if (domain.triclinic) {
        system.cell[1][0] = domain.xy;
        system.cell[2][0] = domain.xz;
        system.cell[2][1] = domain.yz;
    }
    system.exclusions = atom.special[0];
    system.exclusion_stride = atom.maxspecial * int64_t{sizeof(tagint)};
    system.exclusion_counts = atom.nspecial[0];
    system.exclusion_counts_per_row = 3;
    return system;
}

std::string ListBuilder::build(NeighList &list) {
    const LAMMPS_NS::Atom &atom = *lmp_->atom;
    if (has_specials_ && !box_suits_specials(*lmp_->domain, lmp_->neighbor->cutneighmax))
        return "in so small a triclinic box LAMMPS has its own rule for special bonds";
    if (kind_.by_size() && !sizes_suit_cutoff(atom, *lmp_->neighbor))
        return "two grains reach farther than LAMMPS searches";
    list.inum = list.gnum = 0;
    if (tiled_)
        tiled_->forget_tiles();
    if (atom.nlocal == 0)
        return "";

    const nbor_status status = search(system(has_specials_));
    if (status == NBOR_INVALID_ARGUMENT && has_specials_) {
        // LAMMPS runs on with special lists that do not name each other, which nbor refuses.
        const std::string refusal = nbor_last_error();
        require(search(system(false)));
        return "nbor cannot use the special bonds: " + refusal;
    }
    require(status);

    if (tiled_ && !tiles_keep_rows_ && lmp_->update->whichflag == 1)
        return "";
    if (tiled_)
        tiled_->fill_rows();
    else
        point_at_rows(list);
    excluded_.remove_from(list, atom);
    if (kind_.by_size())
        put_touching_pairs_first(list, atom);
    else
        put_inner_pairs_first(list, atom,
                              std::span(radii_by_type_).last(by_type_ ? radii_by_type_.size() : 1),
                              skin_);
    // Derived lists and contact histories have room for no more. LAMMPS's rows may still fit.
    if (*std::max_element(list.numneigh, list.numneigh + list.inum) > lmp_->neighbor->oneatom)
        return "a row is longer than neigh_modify one";
    return "";
}

nbor_status ListBuilder::search(const nbor_system &atoms) {
    return tiled_ ? tiled_->build(atoms) : nbor_build(context_.get(), &atoms);
}

void ListBuilder::point_at_rows(NeighList &list) const {
    nbor_list rows{};
    rows.struct_size = sizeof rows;
    require(nbor_get(context_.get(), NBOR_HOST, &rows));
    const int count = lmp_->atom->nlocal;
    list.grow(count, count + lmp_->atom->nghost);
    list.inum = count;
    if (rows_in_memory_order_)
        std::copy_n(rows.row_order, count, list.ilist);
    else
        std::iota(list.ilist, list.ilist + count, 0);
    std::copy_n(rows.counts, count, list.numneigh);
    // LAMMPS writes into rows. That is harmless, since nbor_build never reads an earlier list.
    int *entries = const_cast<int *>(rows.neighbors);
    for (int i = 0; i < count; i++)
        list.firstneigh[i] = entries + rows.offsets[i];
}

double ListBuilder::radius(int i, int j) const {
    const LAMMPS_NS::Atom &atom = *lmp_->atom;
    if (kind_.by_size())
        return atom.radius[i] + atom.radius[j] + skin_;
    return radii_by_type_[atom.type[i] * (atom.ntypes + 1) + atom.type[j]];
}

void ListBuilder::require(nbor_status status) const {
    if (status != NBOR_OK)
        lmp_->error->one(FLERR, std::string("nbor: ") + nbor_last_error());
}

} // namespace nbor_lammps
