// A sample's list on one backend and device.
#pragma once

#include <memory>
#include <stdexcept>

#include "samples.hpp"

namespace check {

struct Device {
    int32_t backend;
    int32_t number = 0;

    bool is_gpu() const { return backend == NBOR_CUDA || backend == NBOR_HIP; }
};

// A failed call, with the library's message.
struct Refusal : std::runtime_error {
    explicit Refusal(nbor_status code) : std::runtime_error(nbor_last_error()), status(code) {}
    nbor_status status;
};

void require(nbor_status status);

class Context {
  public:
    // Puts the positions in the device's memory and builds the list. The sample must outlive it.
    Context(const Sample &sample, Device device);

    void build();
    nbor_list list_on_host();
    nbor_statistics statistics();

  private:
    struct Release {
        nbor_context *context;
        void operator()(void *pointer) const { nbor_deallocate(context, NBOR_DEVICE, pointer); }
    };

    std::unique_ptr<nbor_context, decltype(&nbor_free)> context_{nullptr, nbor_free};
    std::unique_ptr<void, Release> device_positions_{nullptr, Release{nullptr}};
    nbor_system system_;
};

} // namespace check
