// Declares the GPU backends' entry points. src/cuda and src/hip define them, or the emulator does.
#pragma once

#include <memory>
#include <string>

#include "nbor.h"

namespace nbor {

class Backend;

// Without a usable GPU, all of these throw NBOR_NO_DEVICE with the reason.

namespace cuda {
int device_count();
std::string describe_gpu(int32_t gpu);
std::unique_ptr<Backend> make_backend(const nbor_options &options);
} // namespace cuda

namespace hip {
int device_count();
std::string describe_gpu(int32_t gpu);
std::unique_ptr<Backend> make_backend(const nbor_options &options);
} // namespace hip

} // namespace nbor
