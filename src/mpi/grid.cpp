#include "grid.hpp"

#include <algorithm>
#include <bit>

namespace nbor::mpi {
namespace {

std::vector<int> divisors(int number) {
    std::vector<int> result;
    for (int small = 1; small <= number / small; ++small)
        if (number % small == 0)
            result.insert(result.end(), {small, number / small});
    return result;
}

int ring_distance(int from, int to, int size) {
    return std::min(std::abs(to - from), size - std::abs(to - from));
}

} // namespace

Shape choose_shape(int ranks, const Shape &fixed, int dimensions, Vector lengths,
                   const std::optional<Shape> &present) {
    const double longest = std::ranges::max(lengths);
    for (double &length : lengths)
        length = longest > 0 ? std::max(length / longest, 1e-9) : 1;
    const auto area = [&](const Shape &shape) {
        return shape[0] / lengths[0] + shape[1] / lengths[1] + shape[2] / lengths[2];
    };
    const auto allowed = [&](const Shape &shape) {
        for (int axis = 0; axis < 3; ++axis)
            if ((fixed[axis] != 0 && shape[axis] != fixed[axis]) ||
                (axis >= dimensions && shape[axis] != 1))
                return false;
        return true;
    };

    std::optional<Shape> best;
    for (const int first : divisors(ranks))
        for (const int second : divisors(ranks / first)) {
            const Shape shape{first, second, ranks / first / second};
            if (allowed(shape) && (!best || area(shape) < area(*best)))
                best = shape;
        }
    if (!best)
        fail(NBOR_INVALID_ARGUMENT, "options.grid is ", fixed[0], " x ", fixed[1], " x ", fixed[2],
             ", which cannot hold ", ranks, " ranks in ", dimensions, " dimensions");
    // A new shape moves nearly every particle, which noise in the lengths should not cause.
    constexpr double worthwhile_gain = 1.1;
    return present && area(*present) <= worthwhile_gain * area(*best) ? *present : *best;
}

Grid::Grid(World &world, const Shape &shape) : world_(world), shape_(shape) {
    world.agree();
    const Shape strides{shape[1] * shape[2], shape[2], 1};
    for (int axis = 0; axis < 3; ++axis) {
        coordinates_[axis] = world.rank() / strides[axis] % shape[axis];
        const int first_in_line = world.rank() - coordinates_[axis] * strides[axis];
        check_mpi(MPI_Comm_split(world.comm(), first_in_line, 0, lines_[axis]->result()));
    }
    check_mpi(MPI_Comm_split(world.comm(), coordinates_[0], 0, slab_->result()));
}

MPI_Comm Grid::sharing_cuts(int axis) const {
    return std::array{world_.comm(), slab_->get(), lines_[2]->get()}[axis];
}

std::shared_ptr<Neighborhood> Grid::line_within(int axis, int distance) {
    // Powers of two keep the number of communicators small.
    const int reach = static_cast<int>(std::bit_ceil(static_cast<unsigned>(distance)));
    std::shared_ptr<Neighborhood> &line = neighborhoods_[axis][reach];
    if (!line) {
        std::vector<int> ranks;
        for (int other = 0; other < shape_[axis]; ++other)
            if (ring_distance(coordinates_[axis], other, shape_[axis]) <= reach)
                ranks.push_back(other);
        line = std::make_shared<Neighborhood>(world_, lines_[axis]->get(), std::move(ranks));
    }
    return line;
}

std::optional<AxisSwap> Grid::plan_swap(int axis, const std::vector<Outgoing> &outgoing) {
    if (shape_[axis] == 1)
        return std::nullopt;
    int farthest = -1;
    std::vector<int64_t> per_coordinate(shape_[axis]);
    for (const Outgoing &entry : outgoing) {
        farthest =
            std::max(farthest, ring_distance(coordinates_[axis], entry.destination, shape_[axis]));
        ++per_coordinate[entry.destination];
    }
    farthest = static_cast<int>(world_.agree({static_cast<double>(farthest)})[0]);
    if (farthest < 0)
        return std::nullopt;

    const std::shared_ptr<Neighborhood> line = line_within(axis, farthest);
    std::vector<int64_t> counts;
    int64_t start = 0;
    for (const int coordinate : line->ranks()) {
        counts.push_back(std::exchange(per_coordinate[coordinate], start));
        start += counts.back();
    }
    std::vector<int32_t> items(outgoing.size());
    for (const Outgoing &entry : outgoing)
        items[per_coordinate[entry.destination]++] = entry.item;
    return AxisSwap{CommPlan::from_send_counts(world_, line, std::move(counts)), std::move(items)};
}

} // namespace nbor::mpi
