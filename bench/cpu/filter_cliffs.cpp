#include "workloads.hpp"

namespace bench {

void time_filter_cliffs(const Settings &) {}

} // namespace bench
