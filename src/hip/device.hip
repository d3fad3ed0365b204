// Describes a HIP device and its driver in text.
#include <cerrno>
#include <string>
#include <unistd.h>

#include "src/gpu/runtime/device_space.hpp"
#include "src/gpu/vendors.hpp"
#include "src/hip/api.hpp"

namespace nbor::hip {

// HIP gives one status for all of these causes.
const char *Api::describe_absence(Status status) {
    if (access("/dev/kfd", R_OK | W_OK) == 0)
        return status == hipErrorNoDevice ? "none is visible" : hipGetErrorString(status);
    return errno == ENOENT ? "no AMD driver was found (/dev/kfd)"
                           : "this user may not open /dev/kfd; join the group that owns it";
}

std::string describe_gpu(int32_t gpu) {
    const int device = gpu::choose_device<Api>(gpu);
    hipDeviceProp_t card{};
    gpu::check<Api>(hipGetDeviceProperties(&card, device), "describe device ", device);
    // Older runtimes leave the names of some cards empty.
    return std::string(card.name[0] ? card.name : "AMD GPU") + ", " + card.gcnArchName + ", " +
           std::to_string(card.totalGlobalMem >> 20) + " MiB";
}

} // namespace nbor::hip
