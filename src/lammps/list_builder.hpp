// Builds one of LAMMPS's lists with nbor.
#pragma once

#include "excluded_pairs.hpp"
#include "list_kind.hpp"
#include "tiled_style.hpp"

#include <memory>
#include <nbor.h>

namespace nbor_lammps {

// The rows that LAMMPS reads lie in this object's context, so it must outlive them: granular styles
// still read the last run's list while the next run is set up.
class ListBuilder {
  public:
    explicit ListBuilder(LAMMPS &lmp) : lmp_(&lmp) {}

    // Takes the settings of a new run. The rows of the last build stay as they are.
    void configure(const NeighList &list, const ListKind &kind);

    // After configure(), makes this run's list the tiles of its pair style, or returns why not.
    // With `keeps_rows`, or outside a run of dynamics, each build fills the list's rows too.
    [[nodiscard]] std::string use_tiles(NeighList &list, Style style, bool keeps_rows);
    [[nodiscard]] const TiledStyle *tiled_style() const { return tiled_.get(); }

    // Leaves the list with the rows of its tiles, if it has any. Call this while the list exists.
    void give_up_tiles();

    // Returns false unless it has computed the pair style's forces over tiles.
    [[nodiscard]] bool compute(int energy_flags, int virial_flags);

    // Fills the list. If it cannot be LAMMPS's own list on this rank, returns why instead.
    [[nodiscard]] std::string build(NeighList &list);

    [[nodiscard]] const ListKind &kind() const { return kind_; }

    // The distance up to which two atoms are listed.
    [[nodiscard]] double radius(int i, int j) const;

  private:
    [[nodiscard]] nbor_options options(const NeighList &list);
    [[nodiscard]] nbor_system system(bool with_specials) const;
    [[nodiscard]] nbor_status search(const nbor_system &atoms);
    void point_at_rows(NeighList &list) const;
    void require(nbor_status status) const;

    LAMMPS *lmp_;
    std::unique_ptr<nbor_context, decltype(&nbor_free)> context_{nullptr, nbor_free};
    std::vector<int> rows_of_tiles_;
    std::unique_ptr<TiledStyle> tiled_;
    bool tiles_keep_rows_ = false;
    ListKind kind_;
    ExcludedPairs excluded_;
    std::vector<double> radii_by_type_; // from type 1 on
    double skin_ = 0;
    bool by_type_ = false;
    bool has_specials_ = false;
    bool rows_in_memory_order_ = false;
};

} // namespace nbor_lammps
