// This says which backends the library has. It is the only part that differs between its builds.
#pragma once

#include <memory>
#include <string>

#include "lib/driver/backend.hpp"

namespace nbor {

// Returns the number of GPUs, or 0 for a host backend. Throws NBOR_NO_DEVICE with the reason if a
// GPU backend cannot run.
int count_devices(int32_t backend);

// `gpu` is as in nbor_options.
std::string describe_gpu(int32_t backend, int32_t gpu);

// Returns the backend for device memory when the options name none: CUDA, or else HIP.
int32_t first_gpu_backend();

std::unique_ptr<Backend> make_backend(int32_t backend, const nbor_options &options);

} // namespace nbor
