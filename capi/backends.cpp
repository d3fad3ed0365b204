#include "capi/backends.hpp"

#include "lib/base/error.hpp"
#include "src/cpu/backends.hpp"
#include "src/gpu/vendors.hpp"

namespace nbor {
namespace {

struct Vendor {
    int (*device_count)();
    std::string (*describe_gpu)(int32_t);
    std::unique_ptr<Backend> (*make_backend)(const nbor_options &);
};

Vendor vendor_of(int32_t backend) {
#ifdef NBOR_WITH_CUDA
    if (backend == NBOR_CUDA)
        return {cuda::device_count, cuda::describe_gpu, cuda::make_backend};
#endif
#ifdef NBOR_WITH_HIP
    if (backend == NBOR_HIP)
        return {hip::device_count, hip::describe_gpu, hip::make_backend};
#endif
    fail(NBOR_NO_DEVICE, "this libnbor was built without ",
         backend == NBOR_CUDA ? "CUDA; build it with nvcc on the PATH"
                              : "HIP; build it with HIP=1 and hipcc on the PATH");
}

} // namespace

int count_devices(int32_t backend) {
    return backend == NBOR_CUDA || backend == NBOR_HIP ? vendor_of(backend).device_count() : 0;
}

std::string describe_gpu(int32_t backend, int32_t gpu) {
    require(backend == NBOR_CUDA || backend == NBOR_HIP, "backend is ", backend,
            "; it must be NBOR_CUDA or NBOR_HIP");
    return vendor_of(backend).describe_gpu(gpu);
}

int32_t first_gpu_backend() {
    std::string reasons;
    for (const int32_t backend : {NBOR_CUDA, NBOR_HIP}) {
        try {
            count_devices(backend);
            return backend;
        } catch (const Error &error) {
            reasons += std::string(" (") + error.what() + ")";
        }
    }
    fail(NBOR_NO_DEVICE, "NBOR_DEVICE needs a GPU, and there is none", reasons);
}

std::unique_ptr<Backend> make_backend(int32_t backend, const nbor_options &options) {
    if (backend == NBOR_CUDA || backend == NBOR_HIP)
        return vendor_of(backend).make_backend(options);
    return backend == NBOR_REFERENCE ? cpu::make_reference(options) : cpu::make_backend(options);
}

} // namespace nbor
