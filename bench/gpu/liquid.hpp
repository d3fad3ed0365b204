// A real liquid, on a node that has no MD engine to make one.
#pragma once

#include "systems.hpp"

namespace bench {

// The wrapped positions after a short Lennard-Jones run of a hot crystal in a cube.
Particles melted(Particles crystal);

} // namespace bench
