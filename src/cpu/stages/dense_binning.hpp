// Fills a dense cell index with a parallel counting sort.
#pragma once

#include "src/cpu/runtime/threads.hpp"

namespace nbor::cpu {

int64_t dense_binning_bytes(const Threads &executor, int64_t particles);

void bin_densely(const Threads &executor, const Binning &binning, char *scratch);

} // namespace nbor::cpu
