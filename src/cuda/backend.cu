// Compiles the GPU backend for CUDA.
#include "src/cuda/runtime.hpp"
#include "src/gpu/backend.hpp"
#include "src/gpu/vendors.hpp"

namespace nbor::cuda {

int device_count() {
    return gpu::count_devices<Api>();
}

std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    const gpu::DeviceScope<Api> scope(gpu::choose_device<Api>(options.gpu));
    Runtime::load_kernels();
    return gpu::make_backend<Runtime>(options);
}

} // namespace nbor::cuda
