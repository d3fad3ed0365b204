#include "border.hpp"

namespace nbor::mpi {

Border::Border(const Frame &frame, const Box &own, const Positions &positions, const Vector &width)
    : periodic_(frame.cell().periodic), width_(width) {
    positions.for_each([&](int32_t particle, const Vector &x) {
        const Vector s = frame.coordinates(x);
        int faces = 0;
        for (int axis = 0; axis < 3; ++axis)
            faces = 4 * faces + (s[axis] - own[axis].low <= width[axis] ? 2 : 0) +
                    (own[axis].high - s[axis] <= width[axis] ? 1 : 0);
        if (faces != 0)
            regions_[faces].members.push_back({s, particle});
    });
    for (Region &region : regions_) {
        if (!region.members.empty())
            region.lowest = region.highest = region.members.front().s;
        for (const Member &member : region.members)
            for (int axis = 0; axis < 3; ++axis) {
                region.lowest[axis] = std::min(region.lowest[axis], member.s[axis]);
                region.highest[axis] = std::max(region.highest[axis], member.s[axis]);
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
