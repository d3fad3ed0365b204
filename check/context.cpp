#include "context.hpp"

namespace check {

void require(nbor_status status) {
    if (status != NBOR_OK)
        throw Refusal(status);
}

Context::Context(const Sample &sample, Device device) : system_(sample.system) {
    nbor_options options = sample.options;
    options.backend = device.backend;
    options.gpu = device.is_gpu() ? NBOR_GPU(device.number) : 0;
    nbor_context *context = nullptr;
    require(nbor_init(&options, &context));
    context_.reset(context);

    system_.positions = sample.positions.data();
    if (device.is_gpu()) {
        const auto bytes = static_cast<int64_t>(sample.positions.size() * sizeof(float));
        void *copy = nullptr;
        require(nbor_allocate(context, NBOR_DEVICE, bytes, &copy));
        device_positions_ = {copy, Release{context}};
        require(nbor_copy(context, NBOR_DEVICE, copy, NBOR_HOST, system_.positions, bytes));
        system_.positions = copy;
        system_.memory = NBOR_DEVICE;
    }
    build();
}

void Context::build() {
    require(nbor_build(context_.get(), &system_));
}

nbor_list Context::list_on_host() {
    nbor_list list{};
    list.struct_size = sizeof list;
    require(nbor_get(context_.get(), NBOR_HOST, &list));
    return list;
}

nbor_statistics Context::statistics() {
    nbor_statistics statistics{};
    statistics.struct_size = sizeof statistics;
    require(nbor_get_statistics(context_.get(), &statistics));
    return statistics;
}

} // namespace check
