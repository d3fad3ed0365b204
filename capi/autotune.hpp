#pragma once

#include "capi/context.hpp"

namespace nbor {

// Leaves the context with the fastest cell_size, group_size and block_size, and a list.
void autotune(Context &context, const nbor_system &system);

} // namespace nbor
