// The ranks as a grid in row-major order. Whatever must find its owner travels along axis 0, then
// 1, then 2, so that a rank needs to know only the three lines of ranks through itself.
#pragma once

#include <map>
#include <optional>

#include "coordinate_frame.hpp"
#include "neighborhood.hpp"

namespace nbor::mpi {

using Shape = std::array<int, 3>;

// The shape with the least area between domains, for particles spread over these lengths. Nonzero
// entries of `fixed` are kept. So is `present`, unless another shape is clearly better.
Shape choose_shape(int ranks, const Shape &fixed, int dimensions, Vector lengths,
                   const std::optional<Shape> &present);

struct Outgoing {
    int32_t item;
    int destination; // a coordinate on the line
};

struct AxisSwap {
    CommPlan comm_plan;
    std::vector<int32_t> items; // in the order in which they are sent
};

class Grid {
  public:
    // Collective.
    Grid(World &world, const Shape &shape);

    const Shape &shape() const { return shape_; }
    const Shape &coordinates() const { return coordinates_; }
    // The ranks that have the same cuts on an axis: all, a slab, a column.
    MPI_Comm sharing_cuts(int axis) const;

    // Collective. Only ranks as near as the farthest parcel's destination exchange messages: in a
    // running simulation, the two adjacent ones. Empty if no rank has a parcel.
    std::optional<AxisSwap> plan_swap(int axis, const std::vector<Outgoing> &outgoing);

  private:
    std::shared_ptr<Neighborhood> line_within(int axis, int distance);

    World &world_;
    Shape shape_;
    Shape coordinates_{};
    std::shared_ptr<Communicator> slab_ = world_.new_communicator();
    std::array<std::shared_ptr<Communicator>, 3> lines_{
        world_.new_communicator(), world_.new_communicator(), world_.new_communicator()};
    std::array<std::map<int, std::shared_ptr<Neighborhood>>, 3> neighborhoods_;
};

} // namespace nbor::mpi
