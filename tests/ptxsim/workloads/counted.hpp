// The builds whose instructions are counted, and the most that each may cost.
#pragma once

#include <functional>
#include <string>

#include "problems.hpp"

namespace bench {

// Warp instructions are counted for each atom, over the whole call. Zero sets no limit.
struct Budget {
    double instructions = 0;
    double fp64_instructions = 0;
    int search_registers = 0;
    int launches = 0;
    double model_microseconds = 0;
};

enum class Call {
    later_build, // on storage that an earlier one has sized
    first_build,
    kept_update,     // queued
    strained_update, // the same, in a slightly changed cell
    kept_search,     // of the problem's points, in the index that an earlier search has sorted
};

struct CountedWorkload {
    std::string name;
    std::function<Problem()> make;
    Budget budget{};
    int32_t precision = NBOR_F64;
    Call call = Call::later_build;
};

// The first has the workloads of the other two as well.
std::vector<CountedWorkload> counted_workloads();
std::vector<CountedWorkload> counted_lists();
std::vector<CountedWorkload> counted_trees();

// The Lennard-Jones liquid of 32,768 atoms, in the order that an MD engine keeps.
const Particles &standard_liquid();

} // namespace bench
