// An emulated executor with arrays that free themselves, for the tests that launch their own
// kernels.
#pragma once

#include <vector>

#include "src/gpu/runtime/executor.hpp"
#include "tests/emulator/runtime.hpp"

namespace nbor::emulator {

template <int width, class AnyRuntime = Runtime<width>>
class Device : public gpu::Executor<AnyRuntime> {
  public:
    Device() : gpu::Executor<AnyRuntime>(nbor_options{}) {}

    ~Device() override {
        for (void *array : arrays_)
            this->deallocate(array);
    }

    template <class T>
    T *array(int64_t count) {
        return static_cast<T *>(arrays_.emplace_back(this->allocate(count * int64_t{sizeof(T)})));
    }

    template <class T>
    T *upload(const std::vector<T> &values) {
        T *copy = array<T>(std::ssize(values));
        this->copy(NBOR_DEVICE, copy, NBOR_HOST, values.data(), values.size() * sizeof(T));
        this->wait();
        return copy;
    }

    template <class T>
    std::vector<T> download(const T *array, int64_t count) {
        std::vector<T> values(count);
        this->copy(NBOR_HOST, values.data(), NBOR_DEVICE, array, count * int64_t{sizeof(T)});
        this->wait();
        return values;
    }

    // The first sequence takes one more launch than later ones.
    void run_first_sequence() {
        this->run(once([] {}), once([] {}));
    }

    // Runs function(index, warp, scratch) for each warp, and waits.
    template <class Shared = char, class Function>
    void run_warps(int64_t count, int block_size, Function function) {
        struct Kernel : Function {
            using Scratch [[maybe_unused]] = Shared;
        };
        this->launch_warps(count, block_size, Kernel{function});
        this->wait();
    }

  private:
    std::vector<void *> arrays_;
};

// The status that an action throws.
template <class Action>
nbor_status status_of(Action action) {
    try {
        action();
    } catch (const Error &error) {
        return error.status();
    }
    return NBOR_OK;
}

} // namespace nbor::emulator
