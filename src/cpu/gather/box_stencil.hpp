// Replaces the Stencil in a dense grid whose pencils are about as wide as the reach, or wider.
// There little is gained by trimming each range to a sphere, so each periodic image has one box of
// cells, and its ranges need no floating point. Its half stencil is the same as the Stencil's.
#pragma once

#include "lib/index/cell_index.hpp"

namespace nbor::cpu {

class BoxStencil {
  public:
    NBOR_INLINE static bool suits(const Grid &grid, const CellIndex &index) {
        return index.starts && smaller(grid.width.y, grid.width.z) > 0.75 * grid.reach &&
               grid.reach * grid.inverse_period.x < 1;
    }

    NBOR_INLINE BoxStencil(const Grid &grid, const Group &group, int32_t set, bool half)
        : grid_(grid), group_(group), set_(set), half_(half && set == group.set) {}

    // Ranges may be empty. There are at most a few hundred, so the walk never stops early.
    template <class Visit>
    NBOR_INLINE void each_range(const CellIndex &index, Visit &&visit) const {
        each_image<2>(group_.centre, [&](Vec3 in_layers, Cells z) NBOR_INLINE_LAMBDA {
            each_image<1>(in_layers, [&](Vec3 in_pencils, Cells y) NBOR_INLINE_LAMBDA {
                each_image<0>(in_pencils, [&](Vec3 centre, Cells x) NBOR_INLINE_LAMBDA {
                    visit_box(index, centre, x, y, z, visit);
                });
            });
        });
    }

  private:
    // Holds the cells within reach along one axis of one image.
    struct Cells {
        int32_t image, begin, end;
    };

    // Calls visit(the group's centre as the image sees it, the cells within reach).
    template <int axis, class Visit>
    NBOR_INLINE void each_image(Vec3 centre, const Visit &visit) const {
        const double extent = group_.half[axis] + grid_.reach;
        const auto image_at = [&](double ticks) NBOR_INLINE_LAMBDA {
            return static_cast<int32_t>(floor(ticks * grid_.inverse_period[axis]));
        };
        const auto cell_at = [&](double ticks, double more) NBOR_INLINE_LAMBDA {
            return static_cast<int32_t>(
                clamped(floor(ticks * grid_.inverse_width[axis]) + more, 0.0, grid_.cells[axis]));
        };
        const int32_t last = image_at(centre[axis] + extent);
        for (int32_t image = image_at(centre[axis] - extent); image <= last; image++) {
            const Vec3 seen = centre - static_cast<double>(image) * grid_.periods[axis];
            visit(seen, {image, cell_at(seen[axis] - extent, 0), cell_at(seen[axis] + extent, 1)});
        }
    }

    template <class Visit>
    NBOR_INLINE void visit_box(const CellIndex &index, Vec3 centre, Cells x, Cells y, Cells z,
                               Visit &visit) const {
        const Shift cells = to_shift(grid_.cells);
        const Shift own = to_shift(group_.cell);
        const bool is_home = set_ == group_.set && (x.image | y.image | z.image) == 0;
        // This is the first pencil of the group's layer that does not come before the group.
        const int32_t first_later = y.image == 0 ? own.b + (x.image < 0) : y.image < 0 ? y.end : 0;
        if (half_ && z.image <= 0)
            z.begin = z.image < 0 ? z.end : larger(z.begin, own.c);
        for (int32_t layer = z.begin; layer < z.end; layer++) {
            const bool own_layer = z.image == 0 && layer == own.c;
            for (int32_t pencil = half_ && own_layer ? larger(y.begin, first_later) : y.begin;
                 pencil < y.end; pencil++) {
                const int32_t *starts =
                    index.starts + ((int64_t{set_} * cells.c + layer) * cells.b + pencil) * cells.a;
                const bool home = is_home && own_layer && pencil == own.b;
                // Most groups have no ghosts nearby.
                if (set_ != group_.set && starts[x.begin] == starts[x.end])
                    continue;
                visit(Range{half_ && home ? group_.begin : starts[x.begin], starts[x.end],
                            to_vector({x.image, y.image, z.image}), low_word(centre.x),
                            low_word(centre.y), low_word(centre.z), home});
            }
        }
    }

    const Grid &grid_;
    const Group &group_;
    int32_t set_;
    bool half_;
};

} // namespace nbor::cpu
