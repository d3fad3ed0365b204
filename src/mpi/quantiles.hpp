// Dividing numbers that are spread over many ranks, without moving them.
#pragma once

#include <vector>

#include "world.hpp"

namespace nbor::mpi {

struct Span {
    double low = 0;
    double high = 0;
};

// parts - 1 ascending cuts through the span, which holds all values.
std::vector<double> even_cuts(Span span, int parts);

// The same, with equally many of the group's values from each cut up to the next, as far as ties
// allow. Each cut lies midway between two values. Collective over the team, whose ranks may be in
// different groups. It takes up to 15 reductions of about 32 numbers a cut.
std::vector<double> quantile_cuts(World &world, MPI_Comm group, std::vector<double> values,
                                  Span span, int parts);

} // namespace nbor::mpi
