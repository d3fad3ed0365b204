#include "workloads.hpp"

namespace bench {

void time_reading(const Settings &) {}

} // namespace bench
