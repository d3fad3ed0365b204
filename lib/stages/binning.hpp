// Sorting particles into cells, stably, with loops that any executor runs.
#pragma once

#include "lib/cell_index.hpp"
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
    NBOR_INLINE CellKey sparse_key(int64_t i) const {
        return grid->sparse_key(set_of(i), locate(i).cell);
    }
};

// One word of each key: the low one in the caller's order, the high one in the order so far.
struct MakeKeys {
    Binning binning;
    const int32_t *order;
    uint64_t *keys;
    int32_t *particles;

    NBOR_INLINE void operator()(int64_t k) const {
        if (!*binning.gate)
            return;
        const int32_t i = order ? order[k] : static_cast<int32_t>(k);
        const CellKey key = binning.sparse_key(i);
        keys[k] = static_cast<uint64_t>(order ? key >> 64 : key);
        particles[k] = i;
    }
};

struct StoreSparse {
    Binning binning;
    const int32_t *order;

    NBOR_INLINE void operator()(int64_t slot) const {
        if (!*binning.gate)
            return;
        const int32_t i = order[slot];
        const Location location = binning.locate(i);
        const CellKey key = binning.grid->sparse_key(binning.set_of(i), location.cell);
        binning.index.store(slot, i, *binning.grid, location);
        binning.index.low_keys[slot] = static_cast<uint64_t>(key);
        if (binning.index.high_keys)
            binning.index.high_keys[slot] = static_cast<uint64_t>(key >> 64);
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
        view_ = {particles, slots_.reserve(4 * n)};
        view_.x = reinterpret_cast<uint32_t *>(view_.order + n);
        view_.y = view_.x + n;
        view_.z = view_.y + n;
        if (with_wraps)
            view_.wraps = wraps_.reserve(particles);
        if (key_bits == 0) {
            view_.starts = starts_.reserve(dense_cell_limit(particles) + 1);
            return;
        }
        view_.low_keys = keys_.reserve(key_bits > 64 ? 2 * n : n);
        view_.high_keys = key_bits > 64 ? view_.low_keys + n : nullptr;
        scratch_.reserve(24 * n + executor.sort_bytes(particles));
    }

    const CellIndex &view() const { return view_; }
    int32_t key_bits() const { return key_bits_; }

    // For a backend's own way of filling a dense index.
    Buffer<char> &scratch() { return scratch_; }

    // Leaves room for a whole vector to be loaded at the last slot.
    static int64_t padded(int64_t particles) { return round_up(particles + 16, 64); }

    // The sorts run even while the gate is closed, so they write only to scratch.
    template <class Executor>
    void fill_sparse(Executor &executor, const Binning &binning) {
        const int64_t count = view_.count;
        const int64_t n = padded(count);
        auto *keys = reinterpret_cast<uint64_t *>(scratch_.data());
        auto *particles = reinterpret_cast<int32_t *>(keys + 2 * n);
        int32_t *order = particles + n;
        for (int32_t done = 0; done < key_bits_; done += 64) {
            executor.each(count, MakeKeys{binning, done ? order : nullptr, keys, particles});
            executor.sort_pairs(keys, particles, keys + n, order, count,
                                smaller(key_bits_ - done, 64), order + n);
        }
        executor.each(count, StoreSparse{binning, order});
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
