#include "balance.hpp"

#include <limits>

namespace nbor::mpi {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

} // namespace

Balancer::Balancer(World &world, Domains &domains, int32_t rule,
                   const std::vector<Vector> &coordinates)
    : world_(world), domains_(domains), rule_(rule) {
    // These are the highest coordinate on each axis, and then the lowest ones negated.
    World::Values extremes;
    extremes.fill(-infinity);
    for (const Vector &s : coordinates)
        for (int axis = 0; axis < 3; ++axis) {
            extremes[axis] = std::max(extremes[axis], s[axis]);
            extremes[3 + axis] = std::max(extremes[3 + axis], -s[axis]);
        }
    extremes = world.agree(extremes);
    for (int axis = 0; axis < 3; ++axis)
        if (domains.frame.cell().periodic[axis])
            spans_[axis] = {0, 1};
        else if (extremes[axis] > -infinity)
            spans_[axis] = {-extremes[3 + axis], extremes[axis]};
}

std::vector<double> Balancer::cuts(MPI_Comm group, int axis, int parts,
                                   const std::vector<Vector> &coordinates) {
    if (rule_ == NBOR_MPI_BY_LENGTH || parts == 1)
        return even_cuts(spans_[axis], parts);
    std::vector<double> values(coordinates.size());
    std::ranges::transform(coordinates, values.begin(), [&](const Vector &s) { return s[axis]; });
    return quantile_cuts(world_, group, std::move(values), spans_[axis], parts);
}

// Estimates the length that the particles occupy along an axis, from the gaps between quantiles.
// Leaving out the outer gaps ignores vapour and outliers. Leaving out the widest ignores the vacuum
// between the two parts of a droplet that lies across the cell's border.
double Balancer::occupied_length(int axis, const std::vector<Vector> &coordinates) {
    constexpr int parts = 12;
    const std::vector<double> places = cuts(world_.comm(), axis, parts, coordinates);
    double widest = 0;
    for (size_t k = 1; k < places.size(); ++k)
        widest = std::max(widest, places[k] - places[k - 1]);
    const double inner = places.back() - places.front() - widest;
    return inner * parts / (parts - 3) / domains_.frame.per_length(axis);
}

void Balancer::choose_grid(const Shape &fixed, const std::vector<Vector> &coordinates) {
    const int dimensions = domains_.frame.cell().dimensions;
    const bool has_choice = world_.size() > 1 && std::ranges::count(fixed, 0) > 1;
    Vector lengths{};
    for (int axis = 0; axis < dimensions && has_choice; ++axis)
        lengths[axis] = occupied_length(axis, coordinates);
    const auto present = domains_.grid ? std::optional(domains_.grid->shape()) : std::nullopt;
    const Shape shape = choose_shape(world_.size(), fixed, dimensions, lengths, present);
    if (shape != present)
        domains_.grid = std::make_shared<Grid>(world_, shape);
}

void Balancer::cut(int axis, const std::vector<Vector> &coordinates) {
    const bool periodic = domains_.frame.cell().periodic[axis];
    std::vector<double> &bounds = domains_.bounds[axis];
    bounds =
        cuts(domains_.grid->sharing_cuts(axis), axis, domains_.grid->shape()[axis], coordinates);
    bounds.insert(bounds.begin(), periodic ? 0 : -infinity);
    bounds.push_back(periodic ? 1 : infinity);
}

} // namespace nbor::mpi
