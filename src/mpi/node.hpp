// Sharing a node's GPUs and memory among its ranks.
#pragma once

#include "world.hpp"

namespace nbor::mpi {

// Collective. See nbor_mpi_share_node.
void share_node(World &world, nbor_options *options, nbor_mpi_share *share);

} // namespace nbor::mpi
