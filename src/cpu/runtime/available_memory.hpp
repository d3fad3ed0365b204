#pragma once

#include <cstdint>
#include <filesystem>

namespace nbor::cpu {

// Returns the bytes that this process could still allocate: the least that the machine, its cgroups
// and its own address-space limit leave. `root` holds proc/ and sys/.
int64_t available_memory(const std::filesystem::path &root = "/");

} // namespace nbor::cpu
