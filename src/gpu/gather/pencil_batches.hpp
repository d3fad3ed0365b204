// Cuts the rows of a cell index into batches, one for each warp.
//
// A group cannot leave its pencil, so a batch that runs on into the next one holds two groups that
// are part full, and its warp takes twice as long. Batches therefore start anew with each pencil.
// Those of pencil p are numbered from p + (its first place) / size, which takes no scan. That skips
// at most one number for each pencil. Where the plan counts no pencils, batches are consecutive.
#pragma once

#include "lib/index/cell_index.hpp"
#include "lib/search/view.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

class PencilBatches {
  public:
    NBOR_KERNEL_CODE PencilBatches(const SearchView &view, const CellIndex &index)
        : index_(index), rows_(view.rows), size_(view.plan->group_size),
          pencils_(view.plan->row_pencils), cells_(view.plan->pencil_cells) {}

    // Returns the places of a batch, which may be empty.
    template <class Runtime>
    NBOR_KERNEL_CODE ParticleRange at(uint32_t number, const Warp<Runtime> &warp) const {
        uint32_t first = number * size_;
        uint32_t end = rows_;
        if (pencils_ > 0) {
            const int32_t pencil = pencil_of(number, warp);
            const int32_t start = start_of(pencil);
            first = (number - pencil) * size_ + static_cast<uint32_t>(start) % size_;
            end = start_of(pencil + 1);
        }
        return {static_cast<int32_t>(smaller(first, end)),
                static_cast<int32_t>(smaller(first + size_, end))};
    }

  private:
    // The index may be sparse because an earlier build's was. That must not change the batches.
    NBOR_KERNEL_CODE int32_t start_of(int32_t pencil) const {
        return index_.starts ? index_.starts[pencil * cells_] : index_.find(pencil * cells_, 0);
    }

    // Returns the last pencil whose batch numbers start at or below `number`. Each round finds as
    // many bits of the result as a lane's number has.
    template <class Runtime>
    NBOR_KERNEL_CODE int32_t pencil_of(uint32_t number, const Warp<Runtime> &warp) const {
        constexpr int bits = Runtime::width == 32 ? 5 : 6;
        const uint32_t last = smaller<uint32_t>(pencils_ - 1, number);
        uint32_t found = 0;
        for (int shift = highest_bit32(pencils_) / bits * bits; shift >= 0; shift -= bits) {
            const uint32_t pencil = found + (static_cast<uint32_t>(warp.lane) << shift);
            const bool has_begun = pencil <= last && static_cast<uint32_t>(start_of(pencil)) <
                                                         uint64_t{number - pencil + 1} * size_;
            found += (warp.popcount(warp.ballot(has_begun)) - 1) << shift;
        }
        return static_cast<int32_t>(found);
    }

    const CellIndex &index_;
    uint32_t rows_, size_;
    int32_t pencils_; // This is 0 if batches are consecutive.
    int32_t cells_;   // Each pencil has this many cells.
};

} // namespace nbor::gpu
