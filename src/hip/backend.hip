// Compiles the GPU backend for HIP, at both wavefront widths.
#include "src/gpu/backend.hpp"
#include "src/gpu/vendors.hpp"
#include "src/hip/runtime.hpp"

namespace nbor::hip {

int device_count() {
    return gpu::count_devices<Api>();
}

// The compiler's width macro will not do: host code is compiled once for all targets.
std::unique_ptr<Backend> make_backend(const nbor_options &options) {
    const int device = gpu::choose_device<Api>(options.gpu);
    int width = 0;
    gpu::check<Api>(Api::warp_width(&width, device), "tell the wavefront width of device ", device);
    return width == 64 ? gpu::make_backend<Runtime<64>>(options)
                       : gpu::make_backend<Runtime<32>>(options);
}

} // namespace nbor::hip
