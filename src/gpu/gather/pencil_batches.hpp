// Cuts the rows of a cell index into batches, one for each warp.
//
// A group cannot leave its pencil, so a batch that runs on into the next one holds two groups that
// are part full, and its warp takes twice as long. Batches therefore start anew with each pencil.
// Those of pencil p are numbered from p + (its first slot) / size, which takes no scan. That skips
// at most one number for each pencil. Without a table of cells, or with more pencils than groups,
// batches are simply consecutive.
#pragma once

#include "lib/cell_index.hpp"
#include "lib/search/view.hpp"
#include "src/gpu/warp.hpp"

namespace nbor::gpu {

class PencilBatches {
  public:
    // What the host launches for, by the last plan that it has seen.
    static int64_t expected(const Plan &plan, int64_t rows) {
        const int64_t full = divide_up(rows, larger(plan.group_size, 1));
        return plan.method == NBOR_CELLS && plan.row_pencils <= full ? full + plan.row_pencils
                                                                     : full;
    }

    NBOR_KERNEL_CODE PencilBatches(const SearchView &view, const CellIndex &rows)
        : starts_(rows.starts), rows_(view.rows), size_(view.plan->group_size),
          pencils_(view.plan->row_pencils), cells_(view.plan->pencil_cells) {
        if (!starts_ || int64_t{pencils_} * size_ > rows_)
            pencils_ = 0;
    }

    NBOR_KERNEL_CODE bool has(int64_t number) const { return (number - pencils_) * size_ < rows_; }

    // The batch's slots, if it has any.
    template <class Runtime>
    NBOR_KERNEL_CODE ParticleRange at(int64_t number, const Warp<Runtime> &warp) const {
        int64_t first = number * size_;
        int32_t end = rows_;
        if (pencils_ > 0) {
            const int32_t pencil = pencil_of(number, warp);
            const int32_t start = starts_[pencil * cells_];
            first = (number - pencil) * size_ + static_cast<uint32_t>(start) % size_;
            end = starts_[(pencil + 1) * cells_];
        }
        return {static_cast<int32_t>(smaller<int64_t>(first, end)),
                static_cast<int32_t>(smaller<int64_t>(first + size_, end))};
    }

  private:
    // The last pencil whose numbers start at or below this one. Each round finds as many bits of it
    // as a lane's number has.
    template <class Runtime>
    NBOR_KERNEL_CODE int32_t pencil_of(int64_t number, const Warp<Runtime> &warp) const {
        constexpr int bits = Runtime::width == 32 ? 5 : 6;
        uint32_t found = 0;
        for (int shift = highest_bit32(pencils_) / bits * bits; shift >= 0; shift -= bits) {
            const int64_t pencil = found + (int64_t{warp.lane} << shift);
            const bool has_begun =
                pencil < pencils_ &&
                starts_[static_cast<int32_t>(pencil) * cells_] < (number - pencil + 1) * size_;
            found += (warp.popcount(warp.ballot(has_begun)) - 1) << shift;
        }
        return static_cast<int32_t>(found);
    }

    const int32_t *starts_;
    int32_t rows_, size_;
    int32_t pencils_; // 0 if batches are consecutive
    int32_t cells_;   // of one pencil
};

} // namespace nbor::gpu
