// Lets other threads run during a long call, and Python's signal handlers too, as for Ctrl-C.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>

#include <nanobind/nanobind.h>

namespace nbor::python {

namespace nb = nanobind;

// Releases the GIL for as long as it lives.
class LongCall {
  public:
    LongCall() : thread_(PyEval_SaveThread()) { next_look_ = Clock::now() + interval; }
    LongCall(const LongCall &) = delete;
    LongCall &operator=(const LongCall &) = delete;

    // While Python exits, it ends a daemon thread that asks for the GIL by unwinding its stack,
    // which would abort the process.
    ~LongCall() {
        try {
            PyEval_RestoreThread(thread_);
        } catch (...) {
            for (;;)
                pause();
        }
    }

    // An nbor_stop_check. If it returns 1, a handler has raised, and its exception is set.
    static int32_t should_stop(void *) {
        if (Clock::now() < next_look_)
            return 0;
        bool has_raised = false;
        // Only the main thread runs handlers.
        if (syscall(SYS_gettid) == getpid()) {
            const nb::gil_scoped_acquire acquired;
            has_raised = PyErr_CheckSignals() != 0;
        }
        next_look_ = Clock::now() + interval;
        return has_raised;
    }

  private:
    using Clock = std::chrono::steady_clock;

    // Getting the GIL from a busy thread takes 5 ms.
    static constexpr std::chrono::milliseconds interval{100};
    static inline thread_local Clock::time_point next_look_;

    PyThreadState *thread_;
};

} // namespace nbor::python
