#include "workloads.hpp"

namespace bench {

void time_list_cliffs(const Settings &) {}

} // namespace bench
