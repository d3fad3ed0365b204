// A context has two lists: the outer one that the search writes, and the inner one trimmed from it.
// Tiles are an outer list whose rows are clusters.
#pragma once

#include "lib/lists/row_order.hpp"
#include "lib/lists/shrink.hpp"
#include "lib/lists/tile_order.hpp"
#include "lib/lists/tracked_list.hpp"

namespace nbor {

class Lists {
  public:
    // `appends` says that the search can place rows as it goes, without knowing their lengths.
    Lists(Pool &pool, bool appends)
        : pool_(pool), outer_(pool, appends), inner_(pool, appends), row_order_(pool),
          tile_order_(pool), image_vectors_(pool), scan_scratch_(pool) {}

    // Reserves everything whose size follows from the counts alone. The search has so many lanes.
    template <class Executor>
    void reserve(const Executor &executor, const Settings &settings, const Input &input,
                 int32_t lanes) {
        const nbor_options &options = settings.options;
        const ListFormat format = ListFormat::of(settings, input, false);
        rows_ = options.ghost_rows ? input.total : input.owned;
        int64_t rows = rows_;
        if (format.has_masks) {
            const TileShape shape = TileShape::of(options, lanes);
            if (!(shape == tile_order_.view().shape))
                outer_.store().forget_size();
            tile_order_.reserve(shape, input.total, format.stores_shifts());
            rows = divide_up(rows_, shape.rows());
        }
        is_trimmed_ = options.trim != 0;
        outer_.reserve(input, format, rows);
        outer_.store().set_log(
            format.has_masks ? nullptr : row_order_.reserve(rows, outer_.store().can_append()));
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

    // Adds an address in each block that the lists need in order to be read and kept.
    void add_blocks(std::vector<const void *> &blocks) const {
        for (const TrackedList *list : {&outer_, is_trimmed_ ? &inner_ : &outer_})
            blocks.insert(blocks.end(), {list->snapshot().positions, list->store().view().offsets,
                                         list->store().view().neighbors});
        blocks.push_back(is_tiled() ? tile_order_.view().order : row_order_.data());
        if (outer_.store().view().images)
            blocks.push_back(image_vectors_.data());
        if (is_trimmed_)
            blocks.push_back(scan_scratch_.data());
    }

    // Moves the lists of this input into the storage that a first build would give them.
    template <class Executor>
    void shrink(Executor &executor, const Input &input, const Totals &totals, int64_t used_slots,
                double headroom) {
        if (const auto extent = outer_.store().smaller_extent(totals, used_slots, headroom))
            move_lists(executor, pool_, outer_.store(), is_trimmed_ ? &inner_.store() : nullptr,
                       *extent);
        outer_.shrink_arrays(input);
        if (is_trimmed_)
            inner_.shrink_arrays(input);
        if (is_tiled())
            tile_order_.shrink();
        else
            row_order_.shrink();
    }

    // Returns whether the last build was trimmed, even if the options have changed since.
    bool is_trimmed() const { return is_trimmed_; }
    bool is_tiled() const { return outer_.store().format().has_masks; }
    // So many particles have a row, in whatever form.
    int32_t rows() const { return rows_; }

    TrackedList &outer() { return outer_; }
    const TrackedList &outer() const { return outer_; }
    const TrackedList &inner() const { return inner_; }
    RowOrder &row_order() { return row_order_; }
    const TileOrder &tile_order() const { return tile_order_.view(); }
    double *image_vectors() const { return image_vectors_.data(); }
    ScratchSpan scan_scratch() const { return {scan_scratch_.data(), scan_scratch_.bytes()}; }

  private:
    Pool &pool_;
    TrackedList outer_, inner_;
    RowOrder row_order_; // A trimmed list's rows lie in the same order as the outer one's.
    TileOrderStore tile_order_;
    Buffer<double> image_vectors_;
    Buffer<char> scan_scratch_;
    int32_t rows_ = 0;
    bool is_trimmed_ = false;
};

} // namespace nbor
