#include "workloads.hpp"

namespace bench {

void time_tree_cliffs(const Settings &) {}

} // namespace bench
