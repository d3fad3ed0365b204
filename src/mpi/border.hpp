// The border holds the particles near the surface of this rank's domain, and finds which of their
// images another domain needs as ghosts.
#pragma once

#include "domains.hpp"
#include "positions.hpp"

namespace nbor::mpi {

// A range of periodic images runs from `first` to `last` cells along each axis. The bounds are
// doubles because they may be too large for integers.
struct ImageRange {
    Vector first{};
    Vector last{};

    bool operator==(const ImageRange &) const = default;
    double count() const {
        return (last[0] - first[0] + 1) * (last[1] - first[1] + 1) * (last[2] - first[2] + 1);
    }
    template <class Visit>
    void for_each(Visit visit) const {
        for (int64_t i = 0; first[0] + i <= last[0]; ++i)
            for (int64_t j = 0; first[1] + j <= last[1]; ++j)
                for (int64_t k = 0; first[2] + k <= last[2]; ++k)
                    visit(Vector{first[0] + i, first[1] + j, first[2] + k});
    }
};

class Border {
  public:
    Border(const CoordinateFrame &frame, const Box &own, const Positions &positions,
           const Vector &width);

    bool spans_cells() const;

    // Calls visit(particle, images) for each particle that has images within the halo's width of
    // the box.
    template <class Visit>
    void images_near(const Box &box, Visit visit) const {
        for (const Zone &zone : zones_) {
            const std::optional<ImageRange> of_any =
                images_near_box(box, zone.lowest, zone.highest);
            if (zone.members.empty() || !of_any)
                continue;
            // With the corners swapped, the range holds the images that every member needs.
            const bool all_alike = images_near_box(box, zone.highest, zone.lowest) == of_any;
            for (const Member &member : zone.members)
                if (all_alike)
                    visit(member.particle, *of_any);
                else if (const std::optional<ImageRange> own =
                             images_near_box(box, member.s, member.s))
                    visit(member.particle, *own);
        }
    }

  private:
    struct Member {
        Vector s;
        int32_t particle;
    };

    // A zone holds the particles near one face, edge or corner of the domain. Most neighbors need
    // all of them or none.
    struct Zone {
        std::vector<Member> members;
        Vector lowest{};
        Vector highest{};
    };

    // Returns the images in which some point between `lowest` and `highest` is near the box.
    // Rounding is monotonic, so they include the images of each single such point.
    std::optional<ImageRange> images_near_box(const Box &box, const Vector &lowest,
                                              const Vector &highest) const {
        ImageRange images;
        for (int axis = 0; axis < 3; ++axis) {
            const double low = box[axis].low - width_[axis] - highest[axis];
            const double high = box[axis].high + width_[axis] - lowest[axis];
            if (periodic_[axis]) {
                images.first[axis] = std::ceil(low);
                images.last[axis] = std::floor(high);
            }
            if (images.first[axis] < low || images.first[axis] > high)
                return std::nullopt;
        }
        return images;
    }

    std::array<bool, 3> periodic_;
    Vector width_;
    std::array<Zone, 64> zones_; // A zone's index has one bit for each of the six faces.
};

} // namespace nbor::mpi
