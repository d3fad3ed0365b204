// Systems in LAMMPS, each with the nbor options that say the same.
#pragma once

#include "driver.hpp"

namespace lammps_test {

struct Scenario {
    std::string name;
    // Creates the system, and returns the options but for backend, pairs and outputs.
    nbor_options (*create)(bench::Lammps &lammps);
    // The special bits that LAMMPS's list must show, so that no scenario passes by having none.
    std::vector<int32_t> levels{0};
    bool molecules_are_bodies = false;
    // LAMMPS builds none from radii, and crashes on a compute's list under neighbor multi.
    bool has_full_list = true;
    bool is_large = false; // then it is not run on the reference, or on each instruction set
};

std::vector<Scenario> scenarios();

} // namespace lammps_test
