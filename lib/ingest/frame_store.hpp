// The frames of a batch, and which system each particle is in. One system has its frame in the
// State.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/driver/state.hpp"

namespace nbor {

class FrameStore {
  public:
    explicit FrameStore(Pool &pool) : frames_(pool), systems_(pool) {}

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

  private:
    Buffer<Frame> frames_;
    Buffer<int32_t> systems_;
};

} // namespace nbor
