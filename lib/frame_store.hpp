// The frames of a batch, and which system each particle is in. One system has its frame in the
// State.
#pragma once

#include "lib/state.hpp"
#include "lib/storage.hpp"

namespace nbor {

class FrameStore {
  public:
    explicit FrameStore(Pool &pool) : pool_(pool), frames_(pool), copies_(pool), systems_(pool) {}

    void reserve(const Input &input) {
        if (input.systems == 0)
            return;
        frames_.reserve(input.systems);
        systems_.reserve(input.total);
    }

    Frame *frames(const Input &input, State *state) const {
        return input.systems > 0 ? frames_.data() : &state->frame;
    }
    int32_t *systems(const Input &input) const {
        return input.systems > 0 ? systems_.data() : nullptr;
    }

    // To go with a copy of the State, for stages that must leave no trace.
    Frame *scratch_copy(const Input &input, State *copy) {
        if (input.systems == 0)
            return &copy->frame;
        Space &space = pool_.space();
        space.copy(space.memory(), copies_.reserve(input.systems), space.memory(), frames_.data(),
                   input.systems * int64_t{sizeof(Frame)});
        return copies_.data();
    }

  private:
    Pool &pool_;
    Buffer<Frame> frames_, copies_;
    Buffer<int32_t> systems_;
};

} // namespace nbor
