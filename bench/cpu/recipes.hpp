// Random problems, each as the named steps that make it.
#pragma once

#include "problems.hpp"

#include <functional>
#include <string>

namespace bench {

struct Step {
    std::string name;
    std::function<void(Problem &)> apply;
};

// The first step makes the particles and sets a cutoff. Any of the others can be left out.
using Recipe = std::vector<Step>;

Recipe random_recipe(uint32_t seed);
Problem problem_of(const Recipe &recipe);

} // namespace bench
