// Lets the caller end a long call, through nbor_options.should_stop.
#pragma once

#include "lib/base/error.hpp"
#include "lib/base/portable.hpp"

namespace nbor::cpu {

// Work that is cut short leaves its arrays incomplete, so end_if_stopped must follow it.
class StopCheck {
  public:
    // Only calls that can be given up at any point ask, for as long as one of these lives.
    class Armed {
      public:
        Armed(StopCheck &check, const nbor_options &options) : check_(check) {
            check.should_stop_ = options.should_stop;
            check.data_ = options.stop_data;
        }
        Armed(const Armed &) = delete;
        Armed &operator=(const Armed &) = delete;
        ~Armed() { check_ = {}; }

      private:
        StopCheck &check_;
    };

    bool is_armed() const { return should_stop_ != nullptr; }

    // Part 0 of any work runs on the caller's own thread, and is the only one to ask.
    bool goes_on(int part) const {
        if (!is_armed())
            return true;
        if (part == 0 && atomic_read(&stopped_) == 0 && should_stop_(data_))
            atomic_replace(&stopped_, 0, 1);
        return atomic_read(&stopped_) == 0;
    }

    void end_if_stopped() const {
        if (stopped_)
            fail<Interrupted>(NBOR_INTERRUPTED, "options.should_stop has ended the call");
    }

  private:
    nbor_stop_check should_stop_ = nullptr;
    void *data_ = nullptr;
    mutable int32_t stopped_ = 0;
};

} // namespace nbor::cpu
