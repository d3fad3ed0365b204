// Fills in S times the cell for the rows of nbor_list.image_vectors.
#pragma once

#include "lib/base/loops.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/lists/list_view.hpp"

namespace nbor {

// The whole table takes far longer to fill than a small list takes to update.
enum class ImageRows { all, in_reach };

// These are in the executor's memory.
struct ImageSources {
    const Frame *frame;
    const int64_t *outer_wraps, *inner_wraps; // The second is null without trimming.
    int64_t *lacks_images;
};

// The items share out the lines of the table, along which only S0 changes.
struct TabulateImages {
    static constexpr int weight = 64;

    ImageSources sources;
    Reals table;
    ImageRows rows;
    int32_t items;

    NBOR_HD void operator()(int64_t item) const {
        const Shift reach{reach_along(0), reach_along(1), reach_along(2)};
        const Mat3 cell = sources.frame->cell;
        const int32_t side = 2 * reach.b + 1;
        for (auto line = static_cast<int32_t>(item); line < side * (2 * reach.c + 1);
             line += items) {
            const Shift first{-reach.a, line % side - reach.b, line / side - reach.c};
            if (table.precision == NBOR_F64)
                fill<double>(first, cell);
            else
                fill<float>(first, cell);
        }
        if (item == 0)
            *sources.lacks_images = rows != ImageRows::all;
    }

  private:
    // An entry's shift is that of the build, plus the wraps of one particle, less the other's.
    NBOR_INLINE int32_t reach_along(int row) const {
        if (rows == ImageRows::all)
            return NBOR_IMAGE_MAX_SHIFT;
        const int64_t wraps =
            *sources.outer_wraps + (sources.inner_wraps ? *sources.inner_wraps : 0);
        const double reach = sources.frame->shift_bound[row] + 2 * static_cast<double>(wraps);
        return static_cast<int32_t>(smaller<double>(ceil(reach), NBOR_IMAGE_MAX_SHIFT));
    }

    template <class Real>
    NBOR_INLINE void fill(Shift first, const Mat3 &cell) const {
        const int64_t image = image_step(first - shift_of_image(0));
        Real *out = static_cast<Real *>(table.data) + 3 * image;
        NBOR_ROLLED
        for (int32_t a = first.a; a <= -first.a; a++, out += 3) {
            const Vec3 vector = displacement({}, {}, {a, first.b, first.c}, cell);
            out[0] = static_cast<Real>(vector.x);
            out[1] = static_cast<Real>(vector.y);
            out[2] = static_cast<Real>(vector.z);
        }
    }
};

template <class Executor>
void queue_images(Executor &executor, const ImageSources &sources, Reals table, ImageRows rows,
                  Gate gate) {
    const int32_t items = !Executor::queues        ? 1
                          : rows == ImageRows::all ? squared(image_side)
                                                   : 128;
    executor.run(each(items, TabulateImages{sources, table, rows, items}, gate));
}

} // namespace nbor
