// The GPU backend, compiled for the emulator: NBOR_CUDA at width 32, NBOR_HIP at width 64.
#include "src/gpu/backend.hpp"
#include "src/gpu/vendors.hpp"
#include "tests/emulator/runtime.hpp"

namespace nbor {

#ifdef NBOR_WITH_CUDA
int cuda::device_count() {
    return gpu::count_devices<emulator::Api>();
}

std::string cuda::describe_gpu(int32_t gpu) {
    return "emulated device " + std::to_string(gpu::choose_device<emulator::Api>(gpu));
}

std::unique_ptr<Backend> cuda::make_backend(const nbor_options &options) {
    return gpu::make_backend<emulator::Runtime<32>>(options);
}
#endif

int hip::device_count() {
    return gpu::count_devices<emulator::Api>();
}

std::string hip::describe_gpu(int32_t gpu) {
    return "emulated device " + std::to_string(gpu::choose_device<emulator::Api>(gpu));
}

std::unique_ptr<Backend> hip::make_backend(const nbor_options &options) {
    return gpu::make_backend<emulator::Runtime<64>>(options);
}

} // namespace nbor
