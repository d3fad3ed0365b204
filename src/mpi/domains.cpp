#include "domains.hpp"

namespace nbor::mpi {
namespace {

struct Card {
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

// Each rank's card is copied to the slabs near it, there to the columns, and there to the boxes.
Neighbors Neighbors::find(Team &team, const Domains &domains, const Vector &reach) {
    std::vector<Card> cards{{domains.own_box(), team.rank()}};
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<Parcel> parcels;
        for (size_t card = 0; card < cards.size(); ++card)
            for (int coordinate = 0; coordinate < domains.grid->shape()[axis]; ++coordinate)
                if (near(cards[card].box[axis], domains.span(axis, coordinate),
                         domains.frame.cell().periodic[axis], reach[axis]))
                    parcels.push_back({static_cast<int32_t>(card), coordinate});
        if (const std::optional<Hop> hop = domains.grid->plan_hop(axis, parcels)) {
            std::vector<Card> sent;
            for (const int32_t card : hop->items)
                sent.push_back(cards[card]);
            cards.clear();
            hop->route.carry(team, sent, cards);
        }
    }

    std::ranges::sort(cards, {}, &Card::rank);
    Neighbors neighbors{reach, {}, {}};
    std::vector<int> ranks;
    for (const Card &card : cards) {
        neighbors.boxes.push_back(card.box);
        ranks.push_back(static_cast<int>(card.rank));
    }
    neighbors.neighborhood = std::make_shared<Neighborhood>(team, team.comm(), std::move(ranks));
    return neighbors;
}

} // namespace nbor::mpi
