// Stores the frames of a batch, and which system each particle is in. A single system has its frame
// in the IngestState instead.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/ingest/ingested.hpp"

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

    Frames view(const Input &input, IngestState *state) const {
        return input.is_batch() ? Frames{frames_.data(), systems_.data()}
                                : Frames{&state->frame, nullptr};
    }

  private:
    Buffer<Frame> frames_;
    Buffer<int32_t> systems_;
};

} // namespace nbor
