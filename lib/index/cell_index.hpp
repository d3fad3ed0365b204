// Holds particles sorted into cells, and finds the ranges of them that a group must search.
#pragma once

#include "lib/index/sorted_particles.hpp"
#include "lib/plan/plan.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

// Holds the low 32 bits of a point's coordinates in ticks.
struct Ticks {
    uint32_t x, y, z;

    NBOR_INLINE static Ticks of(Vec3 point) {
        return {low_word(point.x), low_word(point.y), low_word(point.z)};
    }
};

// A GPU's search loads this record of a sorted particle in one instruction.
struct alignas(16) CellRecord {
    Ticks ticks;
    int32_t particle;
};

// Within a cell, particles keep the caller's order.
struct CellIndex : SortedParticles {
    // The sorted coordinates are an array for each axis on the host, and records on a GPU.
    uint32_t *x = nullptr;
    uint32_t *y = nullptr;
    uint32_t *z = nullptr;
    CellRecord *records = nullptr;
    int32_t *starts = nullptr; // A dense index stores each cell's first place, and then the end.
    Keys keys;                 // A sparse index stores each place's cell key instead.

    // Returns the first place whose key is not below `wanted`. A nearby `hint` makes it faster.
    NBOR_HD int32_t find(CellKey wanted, int32_t hint) const {
        int64_t low = smaller(hint, count); // All keys before `low` are below `wanted`.
        int64_t high = low;                 // No key from `high` on is below `wanted`.
        for (int64_t step = 16; high < count && keys[high] < wanted; step *= 8) {
            low = high + 1;
            high = smaller<int64_t>(high + step, count);
        }
        for (int64_t step = 16; low > 0 && keys[low - 1] >= wanted; step *= 8) {
            high = low - 1;
            low = larger<int64_t>(high - step, 0);
        }
        for (int64_t left = high - low; left > 0; left /= 2)
            low += keys[low + left / 2] < wanted ? left - left / 2 : 0;
        return static_cast<int32_t>(low);
    }

    NBOR_INLINE int32_t first_place(const Grid &grid, int32_t set, Vec3 cell, int32_t hint) const {
        return starts ? starts[grid.dense_key(set, cell)] : find(grid.sparse_key(set, cell), hint);
    }

    NBOR_INLINE void store(int64_t place, int32_t particle, Ticks ticks) const {
        order[place] = particle;
        if (records) {
            records[place] = {ticks, particle};
            return;
        }
        x[place] = ticks.x;
        y[place] = ticks.y;
        z[place] = ticks.z;
    }
};

// The difference is exact as long as the two points are within 2^31 ticks.
NBOR_INLINE int32_t ticks_between(uint32_t from, uint32_t to) {
    return static_cast<int32_t>(to - from);
}

// A group is a run of consecutive places in one pencil, which is a row of cells along x. Its
// members share one list of candidates.
struct Group {
    // This set holds query points, which are not candidates.
    static constexpr int32_t second_set = -1;

    int32_t begin, end;
    int32_t set;
    Vec3 cell;   // This is the first member's cell.
    Vec3 centre; // The centre of the members' box is in whole ticks.
    Vec3 half;   // These are half the side lengths of the box.

    // Returns the longest group that starts at `place` and ends by `limit`. Its box is not set yet.
    NBOR_INLINE static Group starting_at(int32_t place, int32_t limit, int32_t set, Vec3 position,
                                         const Plan &plan, const Grid &grid,
                                         const CellIndex &index) {
        const Location first =
            set == second_set ? grid.locate_near(position) : grid.locate(position);
        Vec3 past = first.cell;
        past.x = smaller(past.x + plan.group_cells, grid.cells.x);
        const int32_t left =
            smaller(limit, index.first_place(grid, larger(set, 0), past, place)) - place;
        const Vec3 p = first.point;
        return {place,
                place + smaller(left, plan.group_size - (place & (plan.group_alignment - 1))),
                set,
                first.cell,
                {nearest_integer(p.x), nearest_integer(p.y), nearest_integer(p.z)},
                {}};
    }

    // Sets the box from the members' lowest and highest ticks, counted from the first member.
    NBOR_INLINE void set_box(Shift low, Shift high) {
        const Shift middle{(low.a + high.a) / 2, (low.b + high.b) / 2, (low.c + high.c) / 2};
        centre = centre + to_vector(middle);
        half = upper_corner(to_vector(high - middle), to_vector(middle - low));
    }

    // Owned particles are not candidates of a ghost, except in a full list.
    NBOR_INLINE static int32_t first_candidate_set(int32_t set, int32_t pairs) {
        return pairs == NBOR_FULL ? 0 : set;
    }

    // Returns the set of the row at a place. Ghosts are sorted after the owned particles.
    NBOR_INLINE static int32_t set_at(int32_t place, const Rule &rule, const Shape &shape) {
        return rule.two_sets ? second_set : place < shape.owned ? 0 : 1;
    }

    // Returns the band, which bounds the error of a float d2 - r2 for a pair near or inside the
    // radius; docs/design.md derives it. The defining formula settles the pairs inside the band.
    NBOR_INLINE float rounding_band(const Grid &grid) const {
        const double reach = grid.reach;
        const double error = grid.slack + 0x1p-23 * (half.x + half.y + half.z + 2 * reach);
        return static_cast<float>(error * (2 * reach + error) + 0x1p-20 * reach * reach);
    }
};

// A range holds places whose images, moved by whole periods, may be within reach of the group.
struct Range {
    int32_t begin, end;
    Vec3 image;       // The image is counted in the grid's periods.
    uint32_t x, y, z; // This is the group's centre in these places' own ticks.
    bool home;        // The range lies in the group's own pencil and image.
};

// Walks the cells around a group: layers along z, pencils along y, images along x. Layer and pencil
// numbers run on past the brick into its images.
//
// A half stencil visits only what comes after the group in the order (layer, pencil, image, place).
// That order is antisymmetric, so each pair is met from exactly one side.
class Stencil {
  public:
    struct Span {
        double first, last; // Both are whole numbers. The span is empty if first > last.

        NBOR_INLINE int64_t begin() const { return static_cast<int64_t>(first); }
        NBOR_INLINE int64_t end() const { return static_cast<int64_t>(last) + 1; }
    };

    // A Row is one layer or one pencil of the walk.
    struct Row {
        Span inner;       // This spans a layer's pencils, or a pencil's images along x.
        Vec3 cell, image; // Only the axes that the walk has fixed so far are set.
        Vec3 centre;      // This is the group's centre, less the offset of that image.
        double reach;     // This much of the reach is left for the remaining axes.
        bool home;
    };

    NBOR_INLINE Stencil(const Grid &grid, const Group &group, int32_t set, bool half)
        : grid_(grid), group_(group), set_(set), half_(half && set == group.set) {}

    NBOR_INLINE Span layers() const {
        Span span = cells_within<2>(group_.centre.z, grid_.reach);
        if (half_)
            span.first = group_.cell.z;
        return span;
    }

    NBOR_INLINE Row layer(double number) const {
        Row row{{}, {}, {}, group_.centre, grid_.reach, set_ == group_.set};
        enter<2>(number, row);
        row.inner = cells_within<1>(row.centre.y, row.reach);
        if (half_ && row.home)
            row.inner.first = group_.cell.y;
        return row;
    }

    NBOR_INLINE Row pencil(Row row, double number) const {
        enter<1>(number, row);
        const double extent = group_.half.x + row.reach;
        row.inner = {floor((row.centre.x - extent) * grid_.inverse_period.x),
                     floor((row.centre.x + extent) * grid_.inverse_period.x)};
        if (half_ && row.home)
            row.inner.first = 0;
        return row;
    }

    NBOR_INLINE Range range(const Row &pencil, double image, const CellIndex &index,
                            int32_t hint) const {
        const Vec3 centre{pencil.centre.x - image * grid_.periods.a.x, pencil.centre.y,
                          pencil.centre.z};
        const double extent = group_.half.x + pencil.reach;
        const double count = grid_.cells.x;
        Vec3 first = pencil.cell;
        Vec3 past = pencil.cell;
        first.x = clamped(floor((centre.x - extent) * grid_.inverse_width.x), 0.0, count);
        past.x = clamped(floor((centre.x + extent) * grid_.inverse_width.x) + 1, 0.0, count);
        const bool home = pencil.home && image == 0;
        const int32_t begin =
            half_ && home ? group_.begin : index.first_place(grid_, set_, first, hint);
        return {begin,
                index.first_place(grid_, set_, past, begin),
                {image, pencil.image.y, pencil.image.z},
                low_word(centre.x),
                low_word(centre.y),
                low_word(centre.z),
                home};
    }

    // Visits every range on one thread, until a visit returns false. Ranges may be empty.
    template <class Visit>
    NBOR_INLINE void each_range(const CellIndex &index, Visit &&visit) const {
        const Span all = layers();
        int32_t hint = group_.begin;
        for (int64_t z = all.begin(); z < all.end(); z++) {
            const Row sheet = layer(static_cast<double>(z));
            for (int64_t y = sheet.inner.begin(); y < sheet.inner.end(); y++) {
                const Row row = pencil(sheet, static_cast<double>(y));
                for (int64_t x = row.inner.begin(); x < row.inner.end(); x++) {
                    const Range found = range(row, static_cast<double>(x), index, hint);
                    hint = found.end;
                    if (!visit(found))
                        return;
                }
            }
        }
    }

  private:
    template <int axis>
    NBOR_INLINE Span cells_within(double centre, double reach) const {
        const double extent = group_.half[axis] + reach;
        const Span span{floor((centre - extent) * grid_.inverse_width[axis]),
                        floor((centre + extent) * grid_.inverse_width[axis])};
        if (grid_.inverse_period[axis] != 0)
            return span;
        return {larger(span.first, 0.0), smaller(span.last, grid_.cells[axis] - 1)};
    }

    template <int axis>
    NBOR_INLINE void enter(double number, Row &row) const {
        const double width = grid_.width[axis];
        const double gap = larger(fabs((number + 0.5) * width - row.centre[axis]) -
                                      (0.5 * width + group_.half[axis]),
                                  0.0);
        // The gap is rounded down by the slack, so what is left of the reach is never too short.
        row.reach = sqrt(larger(squared(row.reach) - squared(larger(gap - grid_.slack, 0.0)), 0.0));
        const double image = floor((number + 0.5) * grid_.inverse_cells[axis]);
        row.image[axis] = image;
        row.cell[axis] = number - image * grid_.cells[axis];
        row.centre = row.centre - image * grid_.periods[axis];
        row.home = row.home && number == group_.cell[axis];
    }

    const Grid &grid_;
    const Group &group_;
    int32_t set_;
    bool half_;
};

} // namespace nbor
