// The State in an executor's memory, and what the host last saw of it.
#pragma once

#include "lib/driver/mode.hpp"
#include "lib/driver/state.hpp"

namespace nbor {

struct ResetState {
    State *state;

    NBOR_HD void operator()() const { *state = State{}; }
};

template <ExecutionSpace Executor>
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
            executor_.run(once(ResetState{data_}));
        }
        return data_;
    }

    const State &seen() const { return seen_; }

    const State &wait_and_read() {
        if constexpr (Executor::queues)
            executor_.wait_and_fetch(&seen_, data(), sizeof(State));
        return seen_;
    }

    // Returns false only if the host is watching and the gate is closed. What lies behind the gate
    // then need not be queued.
    bool wait_to_see_open(Mode mode, int32_t Gates::*gate) {
        return !mode.is_watched() || wait_and_read().call.gates.*gate;
    }

    // Stages that must leave no trace work on this.
    State *scratch_copy() {
        State *copy = Executor::queues ? data() + 1 : &seen_copy_;
        executor_.copy(executor_.memory(), copy, executor_.memory(), data(), sizeof(State));
        return copy;
    }

    const State &wait_and_read_copy() {
        if constexpr (Executor::queues)
            executor_.wait_and_fetch(&seen_copy_, data() + 1, sizeof(State));
        return seen_copy_;
    }

  private:
    Executor &executor_;
    State *data_ = nullptr;
    State seen_{};
    State seen_copy_{};
};

} // namespace nbor
