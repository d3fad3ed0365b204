// Times nbor_build against LAMMPS's build of the same list.
#pragma once

#include "driver.hpp"
#include "settings.hpp"

namespace bench {

struct Case {
    std::string name;
    nbor_system system;
    nbor_options options;
    double target = 0;      // the speed-up it should reach; 0: none
    std::string baseline{}; // the case that the target refers to; empty: LAMMPS
};

// Prints one table. The peer has been set up. Throws if a case's entries are not as many as its.
void race(const std::string &title, Lammps &peer, std::vector<Case> cases,
          const Settings &settings);

} // namespace bench
