// Makes the cells that nbor_get_cells shows. The search's own cells are too thin for a caller's
// loops, so these are made on request. They are at least r wide, and always sparse.
#pragma once

#include "lib/base/error.hpp"
#include "lib/index/cell_store.hpp"

namespace nbor {

struct CellViewArrays {
    Grid grid;
    int32_t open; // This gate is always open.
    int32_t *order, *places, *owned_order;
    int32_t *opens_cell, *is_owned;       // Both have a flag for each place, and then a 0.
    int32_t *cells_before, *owned_before; // These are the exclusive sums of those flags.
    int64_t *coordinates;
    int32_t *starts;
    int32_t *neighbor_counts;
    int64_t *neighbor_offsets;
    int32_t *neighbor_cells;
    Shift *neighbor_shifts;
};

struct CellViewStage {
    Binning binning;
    CellViewArrays out;
    int32_t index_base;
};

struct FlagPlaces : CellViewStage {
    NBOR_INLINE void operator()(int64_t place) const {
        const CellIndex &index = binning.index;
        const bool real = place < index.count;
        out.opens_cell[place] = real && (place == 0 || index.keys[place] != index.keys[place - 1]);
        out.is_owned[place] = real && index.order[place] < binning.owned;
    }
};

struct ListCells : CellViewStage {
    NBOR_INLINE void operator()(int64_t item) const {
        const auto place = static_cast<int32_t>(item);
        const int64_t cell = out.cells_before[place];
        if (place == binning.index.count) {
            out.starts[cell] = place;
            out.neighbor_counts[cell] = 0;
            return;
        }
        const int32_t i = binning.index.order[place];
        out.order[place] = i + index_base;
        out.places[i] = place + index_base;
        if (out.is_owned[place])
            out.owned_order[out.owned_before[place]] = i + index_base;
        if (!out.opens_cell[place])
            return;
        out.starts[cell] = place;
        const Vec3 position = binning.locate(i).cell;
        for (int axis = 0; axis < 3; axis++)
            out.coordinates[3 * cell + axis] = static_cast<int64_t>(position[axis]);
    }
};

// Lists each cell's neighboring cells, or only counts them while neighbor_cells is null.
struct LinkCells : CellViewStage {
    NBOR_HD void operator()(int64_t cell) const {
        const Grid &grid = *binning.grid;
        Group whole{out.starts[cell], out.starts[cell + 1], 0, {}, {}, 0.5 * grid.width};
        for (int axis = 0; axis < 3; axis++) {
            whole.cell[axis] = static_cast<double>(out.coordinates[3 * cell + axis]);
            whole.centre[axis] = (whole.cell[axis] + 0.5) * grid.width[axis];
        }
        int64_t links = 0;
        Stencil(grid, whole, 0, false).each_range(binning.index, [&](const Range &range) {
            for (int32_t other = out.cells_before[range.begin]; other < out.cells_before[range.end];
                 other++, links++) {
                if (!out.neighbor_cells)
                    continue;
                out.neighbor_cells[out.neighbor_offsets[cell] + links] = other + index_base;
                out.neighbor_shifts[out.neighbor_offsets[cell] + links] =
                    grid.shift_of(range.image);
            }
            return true;
        });
        out.neighbor_counts[cell] = static_cast<int32_t>(smaller(links, max_row_entries));
    }
};

struct StoreArrays {
    CellViewArrays value;
    CellViewArrays *target;

    NBOR_HD void operator()() const { *target = value; }
};

class CellView {
  public:
    explicit CellView(Pool &pool)
        : pool_(pool), index_(pool), per_particle_(pool), per_cell_(pool), per_link_(pool) {}

    template <class Executor>
    nbor_cells make_and_wait(Executor &executor, const Domain &domain, const Vec3 *positions,
                             const Shape &shape, int32_t index_base, double wished_size) {
        const double side =
            larger(wished_size, domain.radius * 1.0001 + 4 * domain.rounding_error());
        const int64_t n = shape.total;
        CellViewStage stage{{}, {}, index_base};
        CellViewArrays &out = stage.out;
        out.grid =
            // No ticks are subtracted here.
            make_grid(domain, {side, side, side}, domain.radius, 1);
        out.open = 1;

        index_.reserve(executor, shape.total, out.grid.key_bits(), true);
        CellViewArrays *stored = nullptr;
        ScratchSpan scratch;
        carve(per_particle_, [&](Carver &carver) {
            stored = carver.take<CellViewArrays>(1);
            for (int32_t **array : {&out.order, &out.places, &out.owned_order, &out.opens_cell,
                                    &out.is_owned, &out.cells_before, &out.owned_before})
                *array = carver.take<int32_t>(n + 1);
            scratch = carver.take_scratch(executor.scan_bytes(n + 1));
        });
        executor.run(once(StoreArrays{out, stored}));
        stage.binning = {&stored->open, &stored->grid, positions, shape.owned, index_.view()};
        index_.fill_sparse(executor, stage.binning);
        executor.run(each(n + 1, FlagPlaces{stage}));
        executor.scan(out.opens_cell, out.cells_before, n + 1, scratch);
        executor.scan(out.is_owned, out.owned_before, n + 1, scratch);

        int32_t occupied = 0;
        executor.wait_and_fetch(&occupied, out.cells_before + n, sizeof occupied);
        refuse_endless_links(domain, out.grid, occupied);
        carve(per_cell_, [&](Carver &carver) {
            out.coordinates = carver.take<int64_t>(3 * int64_t{occupied});
            out.starts = carver.take<int32_t>(occupied + 1);
            out.neighbor_counts = carver.take<int32_t>(occupied + 1);
            out.neighbor_offsets = carver.take<int64_t>(occupied + 1);
        });
        executor.run(each(n + 1, ListCells{stage}));
        executor.run(each(occupied, LinkCells{stage}));
        executor.scan(out.neighbor_counts, out.neighbor_offsets, occupied + 1, scratch);

        int64_t links = 0;
        executor.wait_and_fetch(&links, out.neighbor_offsets + occupied, sizeof links);
        carve(per_link_, [&](Carver &carver) {
            out.neighbor_cells = carver.take<int32_t>(links);
            out.neighbor_shifts = carver.take<Shift>(links);
        });
        executor.run(each(occupied, LinkCells{stage}));
        executor.wait();
        return describe(domain, shape, out, occupied);
    }

  private:
    // A box far smaller than r is its own neighbor through a great many images.
    void refuse_endless_links(const Domain &domain, const Grid &grid, int32_t occupied) {
        double images = 1;
        for (int axis = 0; axis < 3; axis++)
            images *= 1 + floor(grid.radius * grid.inverse_period[axis]);
        if (images > 0x1p27)
            raise({FaultKind::row_too_long, 0, images}, 0);
        const double links = occupied * larger(images, fewest_images(domain, domain.radius, 0));
        const auto bytes = static_cast<int64_t>(smaller(16 * links, 0x1p60));
        if (bytes > pool_.room(bytes) + per_link_.bytes())
            pool_.refuse(bytes);
    }

    nbor_cells describe(const Domain &domain, const Shape &shape, const CellViewArrays &out,
                        int32_t occupied) const {
        nbor_cells cells{};
        cells.struct_size = sizeof cells;
        cells.particles = shape.total;
        cells.owned = shape.owned;
        cells.order = out.order;
        cells.places = out.places;
        cells.owned_order = out.owned_order;
        cells.wraps = reinterpret_cast<const int32_t *>(index_.view().wraps);
        const Vec3 origin = domain.brick_corner();
        for (int k = 0; k < 3; k++) {
            cells.grid[k] = static_cast<int64_t>(out.grid.cells[k]);
            cells.origin[k] = origin[k];
            cells.cell_size[k] = domain.extent[k] / out.grid.cells[k];
            for (int axis = 0; axis < 3; axis++)
                cells.axes[k][axis] = domain.lattice.axes[k][axis];
        }
        cells.occupied = occupied;
        cells.coordinates = out.coordinates;
        cells.starts = out.starts;
        cells.neighbor_offsets = out.neighbor_offsets;
        cells.neighbor_cells = out.neighbor_cells;
        cells.neighbor_shifts = reinterpret_cast<const int32_t *>(out.neighbor_shifts);
        return cells;
    }

    Pool &pool_;
    CellStore index_;
    Buffer<char> per_particle_, per_cell_, per_link_;
};

} // namespace nbor
