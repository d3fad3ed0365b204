// Sorting particles into cells, stably, with loops that any executor runs.
#pragma once

#include "lib/cell_index.hpp"
#include "lib/stages/key_sort.hpp"
#include "lib/state.hpp"
#include "lib/storage.hpp"

namespace nbor {

struct Binning {
    const int32_t *gate;
    const Grid *grid;
    const Vec3 *positions;
    int32_t owned;
    CellIndex index;

    NBOR_INLINE int32_t set_of(int64_t i) const { return grid->sets > 1 && i >= owned ? 1 : 0; }
    NBOR_INLINE Location locate(int64_t i) const { return grid->locate(positions[i]); }
};

struct SparseKeyOf {
    Binning binning;

    NBOR_INLINE CellKey operator()(int32_t i) const {
        return binning.grid->sparse_key(binning.set_of(i), binning.locate(i).cell);
    }
};

struct StoreSparse {
    Binning binning;
    Sorted sorted;

    NBOR_INLINE void operator()(int64_t slot) const {
        if (!*binning.gate)
            return;
        const int32_t i = sorted.order[slot];
        const CellIndex &index = binning.index;
        index.store(slot, i, *binning.grid, binning.grid->locate_near(binning.positions[i]));
        index.keys.low[slot] = sorted.keys.low[slot];
        if (index.keys.high)
            index.keys.high[slot] = sorted.keys.high[slot];
    }
};

// The arrays of a CellIndex, and the sort that fills them when cells are sparse.
class IndexStore {
  public:
    explicit IndexStore(Pool &pool)
        : slots_(pool), wraps_(pool), starts_(pool), keys_(pool), scratch_(pool) {}

    // key_bits 0 makes room for a table of cell starts, whatever the grid.
    template <class Executor>
    void reserve(Executor &executor, int32_t particles, int32_t key_bits, bool with_wraps) {
        const int64_t n = padded(particles);
        key_bits_ = key_bits;
        view_ = {};
        view_.count = particles;
        view_.order = slots_.reserve(4 * n);
        view_.x = reinterpret_cast<uint32_t *>(view_.order + n);
        view_.y = view_.x + n;
        view_.z = view_.y + n;
        if (with_wraps)
            view_.wraps = wraps_.reserve(particles);
        if (key_bits == 0) {
            view_.starts = starts_.reserve(dense_cell_limit(particles) + 1);
            return;
        }
        view_.keys.low = keys_.reserve(key_bits > 64 ? 2 * n : n);
        view_.keys.high = key_bits > 64 ? view_.keys.low + n : nullptr;
        scratch_.reserve(key_sort_bytes(executor, particles));
    }

    const CellIndex &view() const { return view_; }
    int32_t key_bits() const { return key_bits_; }

    // For a backend's own way of filling a dense index.
    Buffer<char> &scratch() { return scratch_; }

    template <class Executor>
    void fill_sparse(Executor &executor, const Binning &binning) {
        const Sorted sorted = sort_by_key(executor, binning.gate, SparseKeyOf{binning}, view_.count,
                                          key_bits_, scratch_.data());
        executor.each(view_.count, StoreSparse{binning, sorted});
    }

  private:
    Buffer<int32_t> slots_;
    Buffer<Shift> wraps_;
    Buffer<int32_t> starts_;
    Buffer<uint64_t> keys_;
    Buffer<char> scratch_;
    CellIndex view_;
    int32_t key_bits_ = 0;
};

} // namespace nbor
