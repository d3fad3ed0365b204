// The State in an executor's memory, and what the host last saw of it.
#pragma once

#include <cstring>

#include "lib/driver/mode.hpp"
#include "lib/driver/state.hpp"

namespace nbor {

struct ResetState {
    State *state;

    NBOR_HD void operator()() const { *state = State{}; }
};

struct PostState {
    const State *state;
    void *mailbox;

    NBOR_INLINE void operator()(int64_t k) const {
        static_cast<uint64_t *>(mailbox)[k] = reinterpret_cast<const uint64_t *>(state)[k];
    }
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

    // The state stays where it is for the context's life.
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

    // Returns a loop that writes the state into host memory. At the end of a launch, that costs
    // less than the copy of wait_and_read.
    EachLoop<PostState> post() {
        PostState post{data(), nullptr};
        if constexpr (Executor::queues)
            post.mailbox = executor_.mailbox();
        return only_if(Executor::queues, each(sizeof(State) / sizeof(uint64_t), post));
    }

    // The loop from post() must be the last one that was queued.
    const State &wait_for_posted() {
        if constexpr (Executor::queues) {
            executor_.wait();
            std::memcpy(&seen_, executor_.mailbox(), sizeof(State));
        }
        return seen_;
    }

    // Returns false only if the host is watching and the gate is closed. What lies behind the gate
    // then need not be queued.
    bool wait_to_see_open(Mode mode, int32_t Gates::*gate) {
        return !mode.is_watched() || wait_and_read().call.gates.*gate;
    }

    // Returns a copy of the state, for stages that must leave no trace.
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
