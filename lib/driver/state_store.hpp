// The State in an executor's memory, and what the host last saw of it.
#pragma once

#include "lib/base/space.hpp"
#include "lib/driver/state.hpp"

namespace nbor {

struct ResetState {
    State *state;

    NBOR_HD void operator()() const { *state = State{}; }
};

template <class Executor>
class StateStore {
  public:
    static_assert(sizeof(State) <= Space::max_fetched_bytes);

    explicit StateStore(Executor &executor) : executor_(executor) {}
    ~StateStore() {
        if (data_)
            executor_.deallocate(data_);
    }
    StateStore(const StateStore &) = delete;
    StateStore &operator=(const StateStore &) = delete;

    // Stays where it is for the context's life.
    State *data() {
        if constexpr (!Executor::queues)
            return &seen_;
        if (!data_) {
            data_ = static_cast<State *>(executor_.allocate(2 * sizeof(State)));
            executor_.once(ResetState{data_});
        }
        return data_;
    }

    const State &seen() const { return seen_; }

    // Waits for what is queued.
    const State &look() {
        if constexpr (Executor::queues)
            executor_.fetch(&seen_, data(), sizeof(State));
        return seen_;
    }

    // Whether in this call the host looks at the State between stages.
    void watch(bool watched) { watched_ = watched; }
    bool is_watched() const { return watched_; }

    // While the host is watching, it need not queue what would not run.
    bool may_run(int32_t Gates::*gate) { return !watched_ || look().gates.*gate; }

    // For stages that must leave no trace.
    State *scratch_copy() {
        State *copy = Executor::queues ? data() + 1 : &seen_copy_;
        executor_.copy(executor_.memory(), copy, executor_.memory(), data(), sizeof(State));
        return copy;
    }

    const State &look_at_copy() {
        if constexpr (Executor::queues)
            executor_.fetch(&seen_copy_, data() + 1, sizeof(State));
        return seen_copy_;
    }

  private:
    Executor &executor_;
    State *data_ = nullptr;
    State seen_{};
    State seen_copy_{};
    bool watched_ = false;
};

} // namespace nbor
