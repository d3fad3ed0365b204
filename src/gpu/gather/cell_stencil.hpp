// Numbers the ranges of the Stencil in lib/index/cell_index.hpp, so that each lane can work out
// one. A half list visits the same half as there. Only coordinates in the whole grid are doubles.
// Distances from the group are floats, rounded so that no range is too short.
#pragma once

#include "lib/index/cell_index.hpp"
#include "lib/index/tree_index.hpp"
#include "src/gpu/gather/ranges.hpp"

namespace nbor::gpu {

// Holds what the stencil needs of a Group.
struct StencilOrigin {
    Vec3 centre;
    double cell_y, cell_z;
    Offset half;
    int32_t begin, end;
    int32_t set;
};

class CellStencil {
  public:
    struct Found {
        PlaceRange<Ticks> range;
        bool is_home; // The range lies in the group's own pencil and image.
    };

    NBOR_KERNEL_CODE CellStencil(const Grid &grid, const StencilOrigin &group, int32_t set,
                                 bool half)
        : grid_(grid), group_(group), set_(set), half_(half && set == group.set),
          reach_(static_cast<float>(grid.reach) * widening),
          slack_(static_cast<float>(grid.slack) * widening) {
        const Span layers = span<2>(group.centre.z, group.half.z);
        first_layer_ = half_ ? group.cell_z : layers.first;
        layers_ = larger<int64_t>(static_cast<int64_t>(layers.last - first_layer_) + 1, 0);
        pencil_bits_ = bits_for(most_pencils());
        image_bits_ = bits_for(most_touched(group.half.x, grid.inverse_period.x));
    }

    // Returns the number of items, many of which are empty ranges.
    NBOR_KERNEL_CODE int64_t size() const { return layers_ << (pencil_bits_ + image_bits_); }

    NBOR_KERNEL_CODE Found at(int64_t item, const CellIndex &index) const {
        Row row{group_.centre, {}, {}, reach_, set_ == group_.set};
        const int64_t layer = item >> (pencil_bits_ + image_bits_);
        const int64_t pencil = (item >> image_bits_) - (layer << pencil_bits_);
        const int64_t image = item - (item >> image_bits_ << image_bits_);
        if (layer >= layers_ ||
            !enter<2>(first_layer_ + static_cast<double>(layer), group_.cell_z, group_.half.z, row))
            return {};

        const double first_pencil =
            half_ && row.is_home ? group_.cell_y
                                 : first_cell<1>(row.centre.y, extent(group_.half.y, row.reach));
        const double number = first_pencil + static_cast<double>(pencil);
        if ((!wraps<1>() && number >= grid_.cells.y) ||
            !enter<1>(number, group_.cell_y, group_.half.y, row))
            return {};
        return along_pencil(row, image, index);
    }

  private:
    static constexpr float widening = 1 + 0x1p-20F;

    struct Span {
        double first, last;
    };

    // A Row is one layer or one pencil of the stencil.
    struct Row {
        Vec3 centre; // This is the group's centre, less the offset of the row's image.
        Vec3 cell, image;
        float reach; // This much of the reach is left for the remaining axes.
        bool is_home;
    };

    template <int axis>
    NBOR_KERNEL_CODE bool wraps() const {
        return to_bits(grid_.inverse_period[axis]) != 0;
    }

    NBOR_KERNEL_CODE static double extent(float half, float reach) {
        return (half + reach) * widening;
    }

    NBOR_KERNEL_CODE static int bits_for(int64_t count) {
        return count > 1 ? highest_bit(static_cast<uint64_t>(count - 1)) + 1 : 0;
    }

    template <int axis>
    NBOR_KERNEL_CODE double first_cell(double centre, double extent) const {
        const double first = floor((centre - extent) * grid_.inverse_width[axis]);
        return wraps<axis>() ? first : larger(first, 0.0);
    }

    template <int axis>
    NBOR_KERNEL_CODE Span span(double centre, float half) const {
        const double whole = extent(half, reach_);
        const double last = floor((centre + whole) * grid_.inverse_width[axis]);
        return {first_cell<axis>(centre, whole),
                wraps<axis>() ? last : smaller(last, grid_.cells[axis] - 1)};
    }

    // Returns the most cells or periods that the group's reach can touch, wherever it lies.
    NBOR_KERNEL_CODE int64_t most_touched(float half, double per_tick) const {
        const float intervals = 2.001F * (half + reach_) * static_cast<float>(per_tick);
        return intervals > 0 ? static_cast<int64_t>(intervals + 0.01F) + 2 : 1;
    }

    // In a skewed cell, each image along z sees the group at another y.
    NBOR_KERNEL_CODE int64_t most_pencils() const {
        if (grid_.periods.c.y != 0)
            return most_touched(group_.half.y, grid_.inverse_width.y);
        const Span pencils = span<1>(group_.centre.y, group_.half.y);
        return static_cast<int64_t>(pencils.last - pencils.first) + 1;
    }

    // Moves `row` into a layer or pencil. Returns false if that is out of reach.
    template <int axis>
    NBOR_KERNEL_CODE bool enter(double number, double own, float half, Row &row) const {
        const auto width = static_cast<float>(grid_.width[axis]);
        const auto low = static_cast<float>(fma(number, grid_.width[axis], -row.centre[axis]));
        const float doubt = slack_ + 0x1p-21F * (fabsf(low) + width + half);
        const float gap = fmaxf(fmaxf(low, -(low + width)) - half - doubt, 0);
        const float left = squared(row.reach) * widening - squared(gap);
        if (left < 0)
            return false;
        row.reach = fminf(sqrtf(left) * widening, row.reach);
        const double image = floor((number + 0.5) * grid_.inverse_cells[axis]);
        row.image[axis] = image;
        row.cell[axis] = fma(-image, grid_.cells[axis], number);
        for (int lower = 0; lower <= axis; lower++)
            row.centre[lower] = fma(-image, grid_.periods[axis][lower], row.centre[lower]);
        row.is_home = row.is_home && number == own;
        return true;
    }

    // An image that is out of reach gives an empty range.
    NBOR_KERNEL_CODE Found along_pencil(const Row &row, int64_t later_images,
                                        const CellIndex &index) const {
        const double whole = extent(group_.half.x, row.reach);
        const double lowest =
            half_ && row.is_home ? 0 : floor((row.centre.x - whole) * grid_.inverse_period.x);
        const double image = lowest + static_cast<double>(later_images);
        const double centre = fma(-image, grid_.periods.a.x, row.centre.x);
        const auto cells = static_cast<int64_t>(grid_.cells.x);
        const auto place_at = [&](double ticks, int64_t more, int32_t hint) NBOR_INLINE_LAMBDA {
            const int64_t x = static_cast<int64_t>(floor(ticks * grid_.inverse_width.x)) + more;
            const auto within = static_cast<double>(clamped<int64_t>(x, 0, cells));
            return index.first_place(grid_, set_, {within, row.cell.y, row.cell.z}, hint);
        };
        const bool is_home = row.is_home && image == 0;
        const int32_t begin =
            half_ && is_home ? group_.begin : place_at(centre - whole, 0, group_.begin);
        const int32_t end = place_at(centre + whole, 1, begin);
        return {{Ticks::of({centre, row.centre.y, row.centre.z}), end, end - begin,
                 grid_.shift_of(to_shift({image, row.image.y, row.image.z}))},
                is_home};
    }

    const Grid &grid_;
    const StencilOrigin &group_;
    int32_t set_;
    bool half_;
    float reach_, slack_;
    double first_layer_;
    int64_t layers_;
    int pencil_bits_, image_bits_;
};

} // namespace nbor::gpu
