// Labels the phases of a build for profilers and, on request, times them with events.
#pragma once

#include <vector>

#include "lib/base/space.hpp"
#include "src/gpu/runtime/runtime.hpp"

namespace nbor::gpu {

template <class Runtime>
class Phases {
  public:
    Phases() = default;
    Phases(const Phases &) = delete;
    Phases &operator=(const Phases &) = delete;

    ~Phases() {
        for (const Mark &mark : marks_)
            tolerate<Runtime>(Runtime::destroy_event(mark.event));
    }

    void reset(bool timed) {
        timed_ = timed;
        used_ = 0;
    }

    void begin(void *stream, int phase) {
        static constexpr const char *labels[phase_count] = {
            "nbor check", "nbor ingest", "nbor index", "nbor search", "nbor finish"};
        close_range();
        Runtime::push_range(labels[phase]);
        range_open_ = true;
        mark(stream, phase);
    }

    void end(void *stream) {
        if (range_open_)
            mark(stream, no_phase);
        close_range();
    }

    void close_range() noexcept {
        if (range_open_)
            Runtime::pop_range();
        range_open_ = false;
    }

    double seconds(int phase) const {
        double total = 0;
        for (size_t next = 1; next < used_; ++next) {
            if (marks_[next - 1].phase != phase)
                continue;
            // The closing mark can be queued after the build's last wait.
            check<Runtime>(Runtime::wait_for_event(marks_[next].event), "wait for an event");
            float milliseconds = 0;
            check<Runtime>(
                Runtime::elapsed(&milliseconds, marks_[next - 1].event, marks_[next].event),
                "time a phase");
            total += 1e-3 * milliseconds;
        }
        return total;
    }

  private:
    static constexpr int no_phase = -1;

    // The phase lasts until the next mark.
    struct Mark {
        typename Runtime::Event event;
        int phase;
    };

    void mark(void *stream, int phase) {
        if (!timed_)
            return;
        if (used_ == marks_.size()) {
            marks_.reserve(used_ + 1); // so that no event is lost to a failed push_back
            Mark fresh{};
            check<Runtime>(Runtime::create_event(&fresh.event), "create an event");
            marks_.push_back(fresh);
        }
        check<Runtime>(Runtime::record_event(stream, marks_[used_].event), "record an event");
        marks_[used_++].phase = phase;
    }

    std::vector<Mark> marks_;
    size_t used_ = 0;
    bool timed_ = false;
    bool range_open_ = false;
};

} // namespace nbor::gpu
