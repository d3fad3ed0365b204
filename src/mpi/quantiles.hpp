// These functions find cuts through numbers that are spread over many ranks, without moving the
// numbers.
#pragma once

#include <vector>

#include "world.hpp"

namespace nbor::mpi {

struct Span {
    double low = 0;
    double high = 0;
};

// Returns parts - 1 ascending, evenly spaced cuts through the span.
std::vector<double> even_cuts(Span span, int parts);

// Returns parts - 1 cuts with equally many of the group's values between them, as far as ties
// allow. The span must hold all values, and each cut lies midway between two. The call is
// collective over the World, whose ranks may be in different groups. It takes up to 15 reductions
// of about 32 numbers a cut.
std::vector<double> quantile_cuts(World &world, MPI_Comm group, std::vector<double> values,
                                  Span span, int parts);

} // namespace nbor::mpi
