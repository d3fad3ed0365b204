// Which backends this library has. The only part that differs between its builds.
#pragma once

#include <memory>
#include <string>

#include "lib/driver/backend.hpp"

namespace nbor {

// Throws NBOR_NO_DEVICE with the reason if the backend is a GPU's and cannot run. 0 for the host.
int count_devices(int32_t backend);

// `gpu` is as in nbor_options.
std::string describe_gpu(int32_t backend, int32_t gpu);

// For device memory where the options name no GPU backend: CUDA, or else HIP.
int32_t first_gpu_backend();

std::unique_ptr<Backend> make_backend(int32_t backend, const nbor_options &options);

} // namespace nbor
