#include "border.hpp"

namespace nbor::mpi {

Border::Border(const CoordinateFrame &frame, const Box &own, const Positions &positions,
               const Vector &width)
    : periodic_(frame.cell().periodic), width_(width) {
    positions.for_each([&](int32_t particle, const Vector &x) {
        const Vector s = frame.coordinates(x);
        int faces = 0;
        for (int axis = 0; axis < 3; ++axis)
            faces = 4 * faces + (s[axis] - own[axis].low <= width[axis] ? 2 : 0) +
                    (own[axis].high - s[axis] <= width[axis] ? 1 : 0);
        if (faces != 0)
            zones_[faces].members.push_back({s, particle});
    });
    for (Zone &zone : zones_) {
        if (!zone.members.empty())
            zone.lowest = zone.highest = zone.members.front().s;
        for (const Member &member : zone.members)
            for (int axis = 0; axis < 3; ++axis) {
                zone.lowest[axis] = std::min(zone.lowest[axis], member.s[axis]);
                zone.highest[axis] = std::max(zone.highest[axis], member.s[axis]);
            }
    }
}

bool Border::spans_cells() const {
    for (int axis = 0; axis < 3; ++axis)
        if (periodic_[axis] && width_[axis] > 1)
            return true;
    return false;
}

} // namespace nbor::mpi
