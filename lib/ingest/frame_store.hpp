// Stores the frames of a batch, and which system each particle is in. A single system has its frame
// in the IngestState instead.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/ingest/ingested.hpp"

namespace nbor {

class FrameStore {
  public:
    explicit FrameStore(Pool &pool) : frames_(pool), surveys_(pool), systems_(pool) {}

    // `is_searched` says that these are the systems of nbor_build_index.
    void reserve(const Rule &rule, const Input &input, bool is_searched) {
        if (input.systems == 0)
            return;
        // The number of systems does not drift as that of particles does, so none is spare.
        frames_.reserve(input.systems, input.systems);
        systems_.reserve(input.total);
        has_surveys_ =
            is_searched || (!is_zero(input.axes) && (rule.nearest > 0 || input.exclusions));
        if (has_surveys_)
            surveys_.reserve(input.systems, input.systems);
    }

    Frames view(const Input &input, IngestState *state) const {
        if (!input.is_batch())
            return {&state->frame, nullptr, &state->frame.survey};
        return {frames_.data(), systems_.data(), has_surveys_ ? surveys_.data() : nullptr};
    }

  private:
    Buffer<Frame> frames_;
    Buffer<Survey> surveys_;
    Buffer<int32_t> systems_;
    bool has_surveys_ = false;
};

} // namespace nbor
