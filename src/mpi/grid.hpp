// The ranks form a grid in row-major order. Data travel to their owner along axis 0, then 1, then
// 2, as in LAMMPS, so a rank needs to know only the three lines of ranks through itself.
#pragma once

#include <map>
#include <optional>

#include "coordinate_frame.hpp"
#include "neighborhood.hpp"

namespace nbor::mpi {

using Shape = std::array<int, 3>;

// Returns the shape with the least area between domains, for particles spread over these lengths.
// Nonzero entries of `fixed` are kept. So is `present`, unless another shape is clearly better.
Shape choose_shape(int ranks, const Shape &fixed, int dimensions, Vector lengths,
                   const std::optional<Shape> &present);

struct Outgoing {
    int32_t item;
    int destination; // This is the receiver's grid coordinate along the axis.
};

struct AxisSwap {
    CommPlan comm_plan;
    std::vector<int32_t> items; // They are in the order in which they are sent.
};

class Grid {
  public:
    // The constructor is collective.
    Grid(World &world, const Shape &shape);

    const Shape &shape() const { return shape_; }
    const Shape &coordinates() const { return coordinates_; }
    // Returns the ranks that have the same cuts on an axis: all ranks for axis 0, this rank's slab
    // for axis 1, and its column for axis 2.
    MPI_Comm sharing_cuts(int axis) const;

    // Plans one round of messages along an axis, and is collective. Only ranks as near as the
    // farthest destination take part, which in a running simulation are the two adjacent ones.
    // Returns nothing if no rank has anything to send.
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
