#include "workloads.hpp"

namespace bench {

void time_refusals(const Settings &) {}

} // namespace bench
