// The stages that turn the order of the index into that of the tiles.
//
// Consecutive places in a pencil form a thin slice, and clusters of that shape would need many
// tiles. Narrow pencils would mend that, but slow the search. So each block is halved twice,
// across its longest side. Along a tree's curve, runs of places are compact as they are.
#pragma once

#include "lib/geometry/motion.hpp"
#include "lib/lists/tile_order.hpp"
#include "lib/search/view.hpp"

namespace nbor {

struct OrderBlock {
    static constexpr int weight = 64;
    static constexpr int size = TileShape::block;

    TileOrder out;
    const int32_t *sorted; // This is null if there is no index.
    CellIndex cells;       // This is empty unless the index is one of cells.
    const Frame *frame;
    const Plan *plan;
    int32_t owned;
    int32_t index_base;

    NBOR_HD void operator()(int64_t block) const {
        const int64_t first = block * size;
        int32_t ranks[size];
        NBOR_UNROLLED
        for (int k = 0; k < size; k++)
            ranks[k] = k;
        // Ghosts must stay behind the owned particles, and the padding behind both.
        if (cells.order && first + size <= (first < owned ? owned : out.particles))
            halve_twice(first, ranks);
        NBOR_UNROLLED
        for (int k = 0; k < size; k++) {
            const int64_t place = first + k;
            if (place >= out.particles) {
                out.order[place] = index_base - 1;
                continue;
            }
            const int32_t i = sorted ? sorted[place] : static_cast<int32_t>(place);
            out.order[first + ranks[k]] = i + index_base;
            out.places[i] = static_cast<int32_t>(first + ranks[k]);
        }
    }

  private:
    NBOR_INLINE void halve_twice(int64_t first, int32_t (&ranks)[size]) const {
        const Grid &grid = SoleFrame::of(*frame).grid;
        const double r = grid.radius;
        const double length =
            size * r * r * r / (plan->workload.density * grid.width.y * grid.width.z);
        Vec3 sides{length, grid.width.y, grid.width.z};
        NBOR_ROLLED
        for (int32_t side_bit = 0; side_bit <= size / 2; side_bit += size / 2) {
            const int axis = sides.x >= larger(sides.y, sides.z) ? 0 : sides.y >= sides.z ? 1 : 2;
            sides = sides - 0.5 * sides[axis] * unit_vector(axis);
            rank_along(axis, first, side_bit, ranks);
        }
    }

    // Ranks with the side bit stay above those without. No two keys are equal.
    NBOR_INLINE void rank_along(int axis, int64_t first, int32_t side_bit,
                                int32_t (&ranks)[size]) const {
        const uint32_t origin = ticks_at(first, axis) + (1U << 31);
        int32_t keys[size];
        NBOR_UNROLLED
        for (int k = 0; k < size; k++) {
            const uint32_t along = (ticks_at(first + k, axis) - origin) >> 6;
            keys[k] = (ranks[k] & side_bit) << 27 | static_cast<int32_t>(along << 4) | k;
            ranks[k] = 0;
        }
        NBOR_UNROLLED
        for (int other = 0; other < size; other++) {
            NBOR_UNROLLED
            for (int k = 0; k < size; k++)
                ranks[k] += keys[other] < keys[k] ? 1 : 0;
        }
    }

    NBOR_INLINE uint32_t ticks_at(int64_t place, int axis) const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
        constexpr bool has_records = true;
#else
        const bool has_records = cells.records != nullptr;
#endif
        if (!has_records)
            return (axis == 0 ? cells.x : axis == 1 ? cells.y : cells.z)[place];
        const Ticks ticks = cells.records[place].ticks;
        return axis == 0 ? ticks.x : axis == 1 ? ticks.y : ticks.z;
    }
};

// Without an index, the wraps bring each particle near the first one of its system.
struct TakeWraps {
    Shift *wraps;
    const Shift *of_index;
    const Frame *frames;
    PointSet particles;

    NBOR_INLINE void operator()(int64_t i) const {
        if (of_index) {
            wraps[i] = of_index[i];
            return;
        }
        const Frame &frame = frames[particles.system_of(i)];
        const Vec3 from_first = particles.positions[i] - particles.positions[frame.particles.begin];
        wraps[i] = to_shift(project(from_first, dual_rows(frame.cell, frame.periodic_axes())));
    }
};

template <class Executor>
void queue_tile_order(Executor &executor, const SearchJob &job, bool has_index,
                      const TileOrder &out) {
    const SearchView &view = job.view;
    const SortedParticles sorted = has_index ? job.index.sources() : SortedParticles{};
    const OrderBlock order{out,
                           sorted.order,
                           has_index && job.index.method == NBOR_CELLS ? job.index.cells
                                                                       : CellIndex{},
                           view.frames,
                           view.plan,
                           view.input.owned,
                           view.input.index_base};
    const TakeWraps wraps{out.wraps, sorted.wraps, view.frames, view.sources};
    executor.run(each(out.padded_count() / TileShape::block, executor.own_form(order), view.gate),
                 only_if(out.wraps != nullptr, each(out.particles, wraps, view.gate)));
}

} // namespace nbor
