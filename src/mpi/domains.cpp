#include "domains.hpp"

namespace nbor::mpi {
namespace {

struct RankBox {
    Box box;
    int64_t rank;
};

// Swapping the spans gives the same answer bit for bit, which makes the graph symmetric.
bool near(Span one, Span other, bool periodic, double reach) {
    const auto gap = [&](double shift) {
        return std::max((other.low - one.high) + shift, (one.low - other.high) - shift);
    };
    return gap(0) <= reach || (periodic && std::min(gap(-1), gap(1)) <= reach);
}

} // namespace

// Each rank's box is sent to the slabs near it, from there to the columns near it, and from there
// to the ranks near it.
NeighborDomains NeighborDomains::find(World &world, const Domains &domains, const Vector &reach) {
    std::vector<RankBox> rank_boxes{{domains.own_box(), world.rank()}};
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<Outgoing> outgoing;
        for (size_t k = 0; k < rank_boxes.size(); ++k)
            for (int coordinate = 0; coordinate < domains.grid->shape()[axis]; ++coordinate)
                if (near(rank_boxes[k].box[axis], domains.span(axis, coordinate),
                         domains.frame.cell().periodic[axis], reach[axis]))
                    outgoing.push_back({static_cast<int32_t>(k), coordinate});
        if (const std::optional<AxisSwap> swap = domains.grid->plan_swap(axis, outgoing)) {
            std::vector<RankBox> sent;
            for (const int32_t k : swap->items)
                sent.push_back(rank_boxes[k]);
            rank_boxes.clear();
            swap->comm_plan.communicate(world, sent, rank_boxes);
        }
    }

    std::ranges::sort(rank_boxes, {}, &RankBox::rank);
    NeighborDomains neighbors{reach, {}, {}};
    std::vector<int> ranks;
    for (const RankBox &rank_box : rank_boxes) {
        neighbors.boxes.push_back(rank_box.box);
        ranks.push_back(static_cast<int>(rank_box.rank));
    }
    neighbors.neighborhood = std::make_shared<Neighborhood>(world, world.comm(), std::move(ranks));
    return neighbors;
}

} // namespace nbor::mpi
