// The ranks of a node divide its GPUs and memory among them.
#pragma once

#include "world.hpp"

namespace nbor::mpi {

// This does the work of nbor_mpi_share_node, and is collective.
void share_node(World &world, nbor_options *options, nbor_mpi_share *share);

} // namespace nbor::mpi
