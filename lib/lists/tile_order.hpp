// Holds the order of the particles that tiles refer to, and the particles' wraps.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/geometry/tile_shape.hpp"
#include "lib/geometry/vectors.hpp"

namespace nbor {

// This order differs from the index's only within blocks, so a batch of whole blocks has whole
// clusters.
struct TileOrder {
    TileShape shape;
    int32_t particles = 0;
    int32_t *order = nullptr;  // The particles here count from the caller's index_base.
    Shift *wraps = nullptr;    // Each particle has these, if the tiles have shifts.
    int32_t *places = nullptr; // Each particle has one. Only a search needs them.

    NBOR_INLINE int64_t padded_count() const { return round_up(particles, TileShape::block); }
};

class TileOrderStore {
  public:
    explicit TileOrderStore(Pool &pool) : shown_(pool), places_(pool) {}

    void reserve(TileShape shape, int32_t particles, bool with_wraps) {
        view_ = {shape, particles};
        with_wraps_ = with_wraps;
        point_into_shown();
        view_.places = places_.reserve(particles);
    }

    void shrink() {
        shown_.cut_to(point_into_shown());
        point_into_shown();
    }

    const TileOrder &view() const { return view_; }

  private:
    int64_t point_into_shown() {
        return carve(shown_, [&](Carver &carver) {
            view_.order = carver.take<int32_t>(view_.padded_count());
            view_.wraps = with_wraps_ ? carver.take<Shift>(view_.particles) : nullptr;
        });
    }

    Buffer<char> shown_;
    Buffer<int32_t> places_;
    TileOrder view_;
    bool with_wraps_ = false;
};

// `list` describes the rows of clusters.
inline nbor_tiles describe_tiles(const nbor_list &list, const uint32_t *masks,
                                 const TileOrder &order) {
    return {.struct_size = sizeof(nbor_tiles),
            .tile_rows = order.shape.rows(),
            .tile_columns = order.shape.columns(),
            .particles = order.particles,
            .places = order.padded_count(),
            .order = order.order,
            .wraps = reinterpret_cast<const int32_t *>(order.wraps),
            .clusters = list.rows,
            .tiles = list.entries,
            .slots = list.slots,
            .counts = list.counts,
            .offsets = list.offsets,
            .neighbors = list.neighbors,
            .masks = masks,
            .shifts = list.shifts,
            .images = list.images,
            .image_vectors = list.image_vectors,
            .precision = list.precision,
            .memory = list.memory,
            .status = list.status,
            .generation = list.generation};
}

} // namespace nbor
