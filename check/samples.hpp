// The systems that nbor-check builds lists of. They are the same on every machine.
#pragma once

#include <string>
#include <vector>

#include "nbor.h"

namespace check {

struct Sample {
    std::string name;
    nbor_options options;
    nbor_system system; // without its positions
    std::vector<float> positions;
};

// A periodic cube with the density and the 78 neighbors of a Lennard-Jones liquid.
Sample uniform_cube(int64_t particles);

// One for each kind of search, small enough for the reference backend.
std::vector<Sample> small_samples();

} // namespace check
