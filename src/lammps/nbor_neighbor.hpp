// LAMMPS's Neighbor, with nbor in the place of its search for the lists that nbor can build.
// LAMMPS still decides when to build, and builds every other list.
#pragma once

#include "list_builder.hpp"

#include <map>

namespace nbor_lammps {

class NborNeighbor : public LAMMPS_NS::Neighbor {
  public:
    // Takes over the original, with its settings and lists.
    NborNeighbor(Neighbor *original, bool verify);

    void init() override;
    void build(int with_topology) override;

    // The compute() of the /nbor pair styles. Returns false if LAMMPS's own is to run instead.
    static bool compute_pair(LAMMPS &lmp, LAMMPS_NS::Pair &pair, int energy_flags,
                             int virial_flags);

  private:
    void assign_lists();
    void assign_pair_style(NeighList &list);
    void log_once(std::string &last, const std::string &line) const;
    [[nodiscard]] std::string assign(int index);
    [[nodiscard]] std::string name_of(int index) const;
    [[nodiscard]] bool build_with_nbor(int index);
    void build_with_lammps(std::vector<int> &indices, bool with_bins, int with_topology);
    [[nodiscard]] bool lammps_needs_bins() const;
    [[nodiscard]] std::string agree_on(std::string message) const;

    // LAMMPS's builders point into the original until the next init.
    std::unique_ptr<Neighbor> original_;
    bool verify_;
    bool too_small_ = false; // so far: a run may add atoms

    std::map<int, ListBuilder> builders_;    // by the index of the list
    std::vector<int> with_nbor_;             // the lists that nbor builds in this run
    std::vector<std::string> logged_;        // what the log last said of each list
    std::vector<std::string> logged_styles_; // and of the pair style that reads it
};

} // namespace nbor_lammps
