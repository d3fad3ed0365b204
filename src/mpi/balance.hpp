// Load balancing chooses the grid of ranks and the cuts between domains from the particles'
// coordinates.
#pragma once

#include "domains.hpp"

namespace nbor::mpi {

// All member functions are collective.
class Balancer {
  public:
    // rule is NBOR_MPI_BY_COUNT or NBOR_MPI_BY_LENGTH.
    Balancer(World &world, Domains &domains, int32_t rule, const std::vector<Vector> &coordinates);

    void choose_grid(const Shape &fixed, const std::vector<Vector> &coordinates);
    void cut(int axis, const std::vector<Vector> &coordinates);

  private:
    std::vector<double> cuts(MPI_Comm group, int axis, int parts,
                             const std::vector<Vector> &coordinates);
    double occupied_length(int axis, const std::vector<Vector> &coordinates);

    World &world_;
    Domains &domains_;
    int32_t rule_;
    Box spans_; // These spans hold the particles of all ranks.
};

} // namespace nbor::mpi
