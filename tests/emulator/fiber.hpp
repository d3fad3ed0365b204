// A Boost.Context fiber that tells ASan and TSan about its switches.
#pragma once

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <sanitizer/common_interface_defs.h>
#include <sanitizer/tsan_interface.h>

// Null unless the process runs under that sanitizer.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber
#pragma weak __tsan_create_fiber
#pragma weak __tsan_get_current_fiber
#pragma weak __tsan_switch_to_fiber
#pragma weak __tsan_acquire
#pragma weak __tsan_release

namespace nbor::emulator {

inline bool under_tsan() {
    return &__tsan_acquire != nullptr;
}

// To TSan a switch orders nothing. Only a release, and then an acquire of the same address, do.
inline void release(void *address) {
    if (under_tsan())
        __tsan_release(address);
}

inline void acquire(void *address) {
    if (under_tsan())
        __tsan_acquire(address);
}

// One that is started is never destroyed: its entry does not return.
class Fiber {
  public:
    // Makes this stand for the calling thread, so that other fibers can switch back to it.
    void adopt_thread() {
        if (under_tsan())
            tsan_fiber_ = __tsan_get_current_fiber();
    }

    // Different values of `stagger` keep the tops of the stacks in different cache sets.
    void start(void (*entry)(), size_t stagger) {
        namespace context = boost::context;
        context::protected_fixedsize_stack allocator(stack_bytes);
        const context::stack_context stack = allocator.allocate();
        const size_t unused = stagger * 320 % 4096;
        char *top = static_cast<char *>(stack.sp) - unused;
        size_ = stack.size - unused;
        bottom_ = top - size_;
        if (under_tsan())
            tsan_fiber_ = __tsan_create_fiber(0);
        context_ = context::fiber(std::allocator_arg, context::preallocated(top, size_, stack),
                                  allocator, [entry](context::fiber &&from) {
                                      arrive(nullptr, std::move(from));
                                      entry();
                                      return context::fiber{};
                                  });
    }

    void switch_to(Fiber &next) {
        void *fake_stack = nullptr;
        if (&__sanitizer_start_switch_fiber != nullptr)
            __sanitizer_start_switch_fiber(&fake_stack, next.bottom_, next.size_);
        if (under_tsan())
            __tsan_switch_to_fiber(next.tsan_fiber_, __tsan_switch_to_fiber_no_sync);
        previous = this;
        boost::context::fiber from = std::move(next.context_).resume();
        arrive(fake_stack, std::move(from));
    }

  private:
    static constexpr size_t stack_bytes = size_t{256} * 1024;

    static void arrive(void *fake_stack, boost::context::fiber &&from) {
        previous->context_.swap(from);
        if (&__sanitizer_finish_switch_fiber != nullptr)
            __sanitizer_finish_switch_fiber(fake_stack, &previous->bottom_, &previous->size_);
    }

    static inline Fiber *previous = nullptr;

    boost::context::fiber context_;
    const void *bottom_ = nullptr;
    size_t size_ = 0;
    void *tsan_fiber_ = nullptr;
};

} // namespace nbor::emulator
