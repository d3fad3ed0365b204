// A context has two lists: the outer one that the search writes, and the inner one trimmed from it.
#pragma once

#include "lib/lists/tracked_list.hpp"

namespace nbor {

class Lists {
  public:
    // `appends` says that the search can place rows as it goes, without knowing their lengths.
    Lists(Pool &pool, bool appends)
        : outer_(pool, appends), inner_(pool, appends), image_vectors_(pool), scan_scratch_(pool) {}

    // Reserves everything whose size follows from the counts alone.
    template <class Executor>
    void reserve(const Executor &executor, const Settings &settings, const Input &input) {
        const nbor_options &options = settings.options;
        const int64_t rows = options.ghost_rows ? input.total : input.owned;
        is_trimmed_ = options.trim != 0;
        outer_.reserve(input, ListFormat::of(settings, input, false), rows);
        outer_.store().leave_room_for(is_trimmed_ ? &inner_.store() : nullptr);
        if (is_trimmed_)
            inner_.reserve(input, ListFormat::of(settings, input, true), rows);
        if (options.outputs & NBOR_IMAGES)
            image_vectors_.reserve(3 * NBOR_IMAGE_COUNT, 3 * NBOR_IMAGE_COUNT);
        scan_scratch_.reserve(executor.scan_bytes(rows + 1));
    }

    void size_inner_like_outer() {
        if (is_trimmed_)
            inner_.store().size_like(outer_.store());
    }

    // Returns whether the last build was trimmed, even if the options have changed since.
    bool is_trimmed() const { return is_trimmed_; }
    int32_t rows() const { return static_cast<int32_t>(outer_.store().view().rows); }

    TrackedList &outer() { return outer_; }
    const TrackedList &outer() const { return outer_; }
    const TrackedList &inner() const { return inner_; }
    double *image_vectors() const { return image_vectors_.data(); }
    ScratchSpan scan_scratch() const { return {scan_scratch_.data(), scan_scratch_.bytes()}; }

  private:
    TrackedList outer_, inner_;
    Buffer<double> image_vectors_;
    Buffer<char> scan_scratch_;
    bool is_trimmed_ = false;
};

} // namespace nbor
