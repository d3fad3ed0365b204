// The liquid that most workloads start from.
#pragma once

#include "systems.hpp"

namespace bench {

// The standard melt of 32,000 atoms once liquid, in the order LAMMPS sorts it into. LAMMPS melts it
// on first use, and the result is kept in melt_file().
Particles melt();
std::filesystem::path melt_file();

// 1,024,000 atoms.
constexpr std::array<int, 3> million_atom_copies{4, 4, 2};

} // namespace bench
