// Sorting particles into cells, stably, with loops that any executor runs.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/index/cell_index.hpp"
#include "lib/index/key_sort.hpp"

namespace nbor {

struct Binning {
    Gate gate;
    const Grid *grid;
    const Vec3 *positions;
    int32_t owned;
    CellIndex index;

    NBOR_INLINE int32_t set_of(int64_t i) const { return grid->sets > 1 && i >= owned ? 1 : 0; }
    NBOR_INLINE Location locate(int64_t i) const { return grid->locate(positions[i]); }
};

struct LocateSparse {
    static constexpr int weight = 4;

    Binning binning;
    KeySort sort;
    Ticks *ticks; // Each particle has one.

    NBOR_INLINE void operator()(int64_t i) const {
        if (!*binning.gate) {
            sort.set_key(static_cast<int32_t>(i), 0);
            return;
        }
        const Grid &grid = *binning.grid;
        const Location location = grid.locate_near(binning.positions[i]);
        ticks[i] = Ticks::of(location.point);
        if (binning.index.wraps)
            binning.index.wraps[i] = grid.shift_of(location.wraps);
        sort.set_key(static_cast<int32_t>(i), grid.sparse_key(binning.set_of(i), location.cell));
    }
};

struct StoreSparse {
    CellIndex index;
    Sorted sorted;
    const Ticks *ticks;

    NBOR_INLINE void operator()(int64_t place) const {
        const int32_t i = sorted.order[place];
        index.store(place, i, ticks[i]);
        index.keys.low[place] = sorted.keys.low[place];
        if (index.keys.high)
            index.keys.high[place] = sorted.keys.high[place];
    }
};

// The arrays of a CellIndex, and the sort that fills them when cells are sparse.
class CellStore {
  public:
    explicit CellStore(Pool &pool)
        : arrays_(pool), wraps_(pool), starts_(pool), keys_(pool), ticks_(pool), scratch_(pool) {}

    // With key_bits 0, this makes room for a table of cell starts that serves any dense grid.
    template <class Executor>
    void reserve(Executor &executor, int32_t particles, int32_t key_bits, bool with_wraps) {
        assert(0 <= key_bits && key_bits <= 128 && "a cell's key has at most two words");
        const int64_t n = padded(particles);
        key_bits_ = key_bits;
        view_ = {};
        view_.count = particles;
        carve(arrays_, [&](Carver &carver) {
            view_.order = carver.take<int32_t>(n);
            if (Executor::queues)
                view_.records = carver.take<CellRecord>(n);
            else
                for (uint32_t **axis : {&view_.x, &view_.y, &view_.z})
                    *axis = carver.take<uint32_t>(n);
        });
        // Locating a particle again would cost a GPU's search its registers.
        if (with_wraps || Executor::queues)
            view_.wraps = wraps_.reserve(particles);
        if (key_bits == 0) {
            // A GPU writes four starts at a time.
            view_.starts = starts_.reserve(round_up(dense_cell_limit(particles) + 1, 4));
            return;
        }
        view_.keys.low = keys_.reserve(key_bits > 64 ? 2 * n : n);
        view_.keys.high = key_bits > 64 ? view_.keys.low + n : nullptr;
        ticks_.reserve(particles);
        sort_ = KeySort::in(scratch_, executor, particles, key_bits);
    }

    const CellIndex &view() const { return view_; }
    int32_t key_bits() const { return key_bits_; }

    // A backend may use this to fill a dense index in its own way.
    Buffer<char> &scratch() { return scratch_; }

    template <class Executor>
    void fill_sparse(Executor &executor, const Binning &binning) {
        assert(key_bits_ > 0 && "the store was reserved for a table of cell starts");
        executor.run(
            each(view_.count, executor.own_form(LocateSparse{binning, sort_, ticks_.data()})));
        const Sorted sorted = sort_.queue(executor, binning.gate);
        executor.run(each(view_.count, StoreSparse{view_, sorted, ticks_.data()}, binning.gate));
    }

  private:
    Buffer<char> arrays_;
    Buffer<Shift> wraps_;
    Buffer<int32_t> starts_;
    Buffer<uint64_t> keys_;
    Buffer<Ticks> ticks_;
    Buffer<char> scratch_;
    KeySort sort_{};
    CellIndex view_;
    int32_t key_bits_ = 0;
};

} // namespace nbor
