// One GPU and the caller's stream, as a Space.
#pragma once

#include <cstring>
#include <memory>
#include <optional>

#include "lib/base/executor.hpp"
#include "src/gpu/runtime/phases.hpp"

namespace nbor::gpu {

// Returns the device that nbor_options.gpu selects.
template <class Runtime>
int choose_device(int32_t gpu) {
    const int count = count_devices<Runtime>();
    if (gpu < 0 || gpu > count)
        fail(NBOR_NO_DEVICE, "options.gpu is NBOR_GPU(", int64_t{gpu} - 1, "), but ", Runtime::name,
             " numbers its devices from 0 to ", count - 1);
    int device = gpu - 1;
    if (gpu == 0)
        check<Runtime>(Runtime::get_device(&device), "tell the current device");
    return device;
}

// Makes a device current for as long as it lives.
template <class Runtime>
class DeviceScope {
  public:
    explicit DeviceScope(int device) : device_(device) {
        check<Runtime>(Runtime::get_device(&previous_), "tell the current device");
        if (previous_ != device_)
            check<Runtime>(Runtime::set_device(device_), "select device ", device_);
    }

    DeviceScope(const DeviceScope &) = delete;
    DeviceScope &operator=(const DeviceScope &) = delete;

    ~DeviceScope() {
        if (previous_ != device_)
            tolerate<Runtime>(Runtime::set_device(previous_));
    }

  private:
    int device_;
    int previous_ = 0;
};

// Freeing needs no current device and never touches the stream, which the caller may have
// destroyed.
template <class Runtime>
class DeviceSpace : public Space {
  public:
    static constexpr bool queues = true;

    DeviceSpace(const nbor_options &options, int64_t workspace_bytes)
        : device_(choose_device<Runtime>(options.gpu)), stream_(options.stream) {
        const DeviceScope<Runtime> scope(device_);
        workspace_.reset(DeviceSpace::allocate(workspace_bytes));
        void *pinned = nullptr;
        check<Runtime>(Runtime::allocate_pinned(&pinned, max_fetched_bytes),
                       "allocate pinned host memory");
        pinned_.reset(pinned);
    }

    int32_t memory() const override { return NBOR_DEVICE; }

    // Pairs of enter and leave may nest.
    void enter(const nbor_options &options) override {
        if (depth_ == 0)
            scope_.emplace(device_);
        ++depth_;
        stream_ = options.stream;
    }

    void leave() noexcept override {
        if (depth_ == 0 || --depth_ > 0)
            return;
        phases_.close_range();
        scope_.reset();
    }

    void *allocate(int64_t bytes) override {
        void *pointer = nullptr;
        check<Runtime>(Runtime::allocate(&pointer, static_cast<size_t>(larger<int64_t>(bytes, 1))),
                       "allocate ", bytes, " bytes on device ", device_);
        return pointer;
    }

    void deallocate(void *pointer) noexcept override {
        if (pointer != nullptr)
            Deallocate{}(pointer);
    }

    int64_t available_bytes() override {
        size_t bytes = 0;
        check<Runtime>(Runtime::free_bytes(&bytes), "tell the free memory of device ", device_);
        return static_cast<int64_t>(bytes);
    }

    void copy(int32_t to_memory, void *to, int32_t from_memory, const void *from,
              int64_t bytes) override {
        if (bytes > 0)
            check<Runtime>(Runtime::copy(stream_, to_memory, to, from_memory, from,
                                         static_cast<size_t>(bytes)),
                           "copy ", bytes, " bytes");
    }

    void wait() override {
        check<Runtime>(Runtime::synchronize(stream_), "finish the work on the stream");
    }

    // The copy goes to pinned memory, since one to pageable memory is a synchronisation of its own.
    void wait_and_fetch(void *to, const void *from, int64_t bytes) override {
        if (bytes > max_fetched_bytes)
            fail(NBOR_INTERNAL_ERROR, "cannot fetch ", bytes, " bytes at once");
        copy(NBOR_HOST, pinned_.get(), NBOR_DEVICE, from, bytes);
        wait();
        std::memcpy(to, pinned_.get(), static_cast<size_t>(bytes));
    }

    // Kernels can write max_fetched_bytes of host memory here. A fetch overwrites them.
    void *mailbox() const { return pinned_.get(); }

    void reset_phases(bool timed) { phases_.reset(timed); }
    void begin_phase(int phase) { phases_.begin(stream_, phase); }
    void end_phases() { phases_.end(stream_); }
    double phase_seconds(int phase) const { return phases_.seconds(phase); }

  protected:
    void *stream() const { return stream_; }
    void *workspace() const { return workspace_.get(); }

  private:
    struct Deallocate {
        void operator()(void *pointer) const { tolerate<Runtime>(Runtime::deallocate(pointer)); }
    };
    struct DeallocatePinned {
        void operator()(void *pointer) const {
            tolerate<Runtime>(Runtime::deallocate_pinned(pointer));
        }
    };

    int device_;
    void *stream_;
    int depth_ = 0;
    std::optional<DeviceScope<Runtime>> scope_;
    std::unique_ptr<void, Deallocate> workspace_;
    std::unique_ptr<void, DeallocatePinned> pinned_;
    Phases<Runtime> phases_;
};

} // namespace nbor::gpu
