// Whether two lists hold the same pairs.
#pragma once

#include <string>

#include "nbor.h"

namespace check {

// The first difference in words, or nothing. The order inside rows does not count.
std::string first_difference(const nbor_list &found, const nbor_list &expected);

} // namespace check
