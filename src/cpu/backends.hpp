// These two backends run on the host.
#pragma once

#include <memory>

#include "lib/driver/backend.hpp"

namespace nbor::cpu {

std::unique_ptr<Backend> make_backend(const nbor_options &options);
std::unique_ptr<Backend> make_reference(const nbor_options &options);

} // namespace nbor::cpu
