// What real systems add to a plain problem: bonds, ghosts and lattices.
#pragma once

#include "problems.hpp"

namespace bench {

// The closest pairs exclude each other, about `per_atom` for each particle. A tenth of them have
// level 1 and three tenths level 2, as in a network of bonds.
Problem with_network(Problem problem, double per_atom);

// Particles within `reach` of each other in their order exclude each other, in chains of 100, or
// in a batch of equal systems within each system.
Problem with_chains(Problem problem, int reach);

// The middle particle and all others exclude each other.
Problem with_hub(Problem problem);

// Gives the particles tags in a random order. Exclusions then name those.
Problem with_tags(Problem problem);

// Adds the images within r of a rectangular cell as ghosts, face by face as LAMMPS does.
Problem with_ghosts(Problem problem);

// A half list of cells^3 points, whose cutoff is this many spacings.
Problem cubic_lattice(int cells, double spacings);

} // namespace bench
