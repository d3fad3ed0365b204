// Other codes as rivals in a race.
#pragma once

#include "driver.hpp"
#include "problems.hpp"
#include "race.hpp"

namespace bench {

// It has been set up, and outlives the race.
Peer lammps_peer(Lammps &lammps, int32_t pairs, const std::string &setting = "neighbor bin");

// Adds a PythonPeer at its fastest setting, or prints that it is absent.
void add_python_peer(std::vector<Peer> &peers, const std::string &name, const Problem &problem,
                     const Settings &settings, const std::string &python = "");

} // namespace bench
