// Cuts the rows of a tree into batches of whole groups, one for each warp. The groups are those of
// Splits, found with a lane for each place. A plan that aligns its batches cuts through groups.
#pragma once

#include "lib/index/tree_index.hpp"
#include "lib/search/view.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

class CurveBatches {
  public:
    NBOR_KERNEL_CODE CurveBatches(const SearchView &view, const CurveParticles &rows)
        : heights_(rows.splits.heights), rows_(view.rows), size_(view.plan->group_size),
          is_aligned_(view.plan->group_alignment > 1) {}

    // Returns the places of a batch, which may be empty.
    template <class Runtime>
    NBOR_KERNEL_CODE ParticleRange at(uint32_t number, const Warp<Runtime> &warp) const {
        const auto first = static_cast<int32_t>(number * size_);
        const int32_t end = first + smaller(size_, rows_ - first);
        if (is_aligned_)
            return {first, end};
        return {highest_split(first, Splits::barrier, warp),
                highest_split(end, Splits::barrier, warp)};
    }

    template <class Runtime>
    NBOR_KERNEL_CODE int32_t group_end(int32_t begin, const Warp<Runtime> &warp) const {
        return highest_split(begin + 1, heights_[begin], warp);
    }

  private:
    // Returns the first split that is high enough in size_ places, or else the highest one there.
    template <class Runtime>
    NBOR_KERNEL_CODE int32_t highest_split(int32_t first, int enough,
                                           const Warp<Runtime> &warp) const {
        const bool is_real = warp.lane < size_ && warp.lane <= rows_ - first;
        const int height = is_real ? heights_[first + warp.lane] : -1;
        const auto high = warp.ballot(height >= enough);
        const int32_t highest = warp.largest(height * warp.size + warp.lane);
        return first + (high != 0 ? lowest_bit(high) : highest & (warp.size - 1));
    }

    const uint8_t *heights_;
    int32_t rows_, size_;
    bool is_aligned_;
};

} // namespace nbor::gpu
