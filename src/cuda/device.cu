// Describes a CUDA device and its driver in text.
#include <string>

#include "src/cuda/api.hpp"
#include "src/gpu/runtime/device_space.hpp"
#include "src/gpu/vendors.hpp"

namespace nbor::cuda {
namespace {

std::string dotted(int version) {
    return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

// The runtime answers 0 where there is no driver.
int driver_version() {
    int version = 0;
    gpu::tolerate<Api>(cudaDriverGetVersion(&version));
    return version;
}

} // namespace

const char *Api::describe_driver_mismatch() {
    static const std::string text =
        driver_version() == 0
            ? "no NVIDIA driver was found (libcuda.so.1)"
            : "the NVIDIA driver supports CUDA " + dotted(driver_version()) +
                  ", but this library was built with CUDA " + dotted(CUDART_VERSION);
    return text.c_str();
}

std::string describe_gpu(int32_t gpu) {
    const int device = gpu::choose_device<Api>(gpu);
    cudaDeviceProp card{};
    gpu::check<Api>(cudaGetDeviceProperties(&card, device), "describe device ", device);
    return std::string(card.name) + ", sm_" + std::to_string(10 * card.major + card.minor) + ", " +
           std::to_string(card.totalGlobalMem >> 20) + " MiB, driver for CUDA " +
           dotted(driver_version());
}

} // namespace nbor::cuda
