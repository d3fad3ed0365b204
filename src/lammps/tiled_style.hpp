// Computes the forces of an /nbor pair style over tiles, for one run.
#pragma once

#include "force_field.hpp"

namespace nbor_lammps {

class TiledStyle {
  public:
    // `options` are those of the style's list as rows. If the tiles cannot serve this run, it
    // returns null and sets `reason`. The list's rows will lie in `rows`.
    static std::unique_ptr<TiledStyle> make(LAMMPS &lmp, NeighList &list, std::vector<int> &rows,
                                            Style style, nbor_options options, std::string &reason);

    TiledStyle(LAMMPS &lmp, NeighList &list, std::vector<int> &rows, ForceField field,
               std::unique_ptr<StyleLoop> loop);

    // For the log.
    [[nodiscard]] std::string description() const;

    // This follows forget_tiles(). After a failure, nbor_last_error() says why. The list has no
    // rows until fill_rows().
    [[nodiscard]] nbor_status build(const nbor_system &atoms);
    void fill_rows();
    void forget_tiles();

    // Returns false if this step needs LAMMPS's own compute(). The list then has its rows.
    [[nodiscard]] bool compute(const nbor_system &atoms, int energy_flags, int virial_flags);

  private:
    [[nodiscard]] const char *reason_to_pass(int energy_flags, int virial_flags) const;

    LAMMPS &lmp_;
    LAMMPS_NS::Pair &pair_;
    NeighList &list_;
    ForceField field_;
    std::unique_ptr<StyleLoop> loop_;
    std::vector<int> &rows_;
    const bool adapts_;         // A fix changes the coefficients during the run.
    int owned_ = 0, total_ = 0; // The tiles have so many atoms, without and with the ghosts.
    bool has_rows_ = false;
    const char *logged_reason_ = nullptr;
};

} // namespace nbor_lammps
