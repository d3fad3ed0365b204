#include <numeric>

#include "border.hpp"
#include "halo.hpp"

namespace nbor::mpi {
namespace {

// These widths are in the frame's coordinates, and are the same on all ranks.
struct Widths {
    Vector range; // The ghost range is widened by a bound on rounding.
    Vector stray; // No particle lies farther than this outside its domain.
};

// The halo is widened by as much as particles stray. So it is complete whichever way rounding put a
// particle that lies on a cut, and also if the caller has not migrated since the last steps.
Widths measure(World &world, const CoordinateFrame &frame, const Box &own,
               const Positions &positions, double range) {
    Vector extent{};
    Vector stray{};
    std::array<int32_t, 3> farthest{};
    positions.for_each([&](int32_t particle, const Vector &x) {
        const Vector s = frame.coordinates(x);
        for (int axis = 0; axis < 3; ++axis) {
            extent[axis] = std::max(extent[axis], std::abs(x[axis]));
            const double outside = std::max(own[axis].low - s[axis], s[axis] - own[axis].high);
            if (outside > stray[axis]) {
                stray[axis] = outside;
                farthest[axis] = particle;
            }
        }
    });
    World::Values values{};
    for (int axis = 0; axis < 3; ++axis) {
        // Rounding counts once for each particle of a pair, which may be on different ranks.
        values[axis] = range * frame.per_length(axis) +
                       2 * frame.rounding(axis, extent, range, positions.precision());
        values[3 + axis] = stray[axis];
        require(stray[axis] <= values[axis], "particle ", farthest[axis], " (from 0) is ",
                stray[axis] / frame.per_length(axis),
                " outside this rank's domain, more than the range; migrate the positions first");
    }
    values = world.agree(values);
    return {{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
}

void update_neighbors(World &world, const Domains &domains, const Widths &widths,
                      std::shared_ptr<NeighborDomains> &neighbors) {
    // With this slack, a cell whose size fluctuates keeps its neighbor graph.
    constexpr double slack = 1.02;
    Vector reach{};
    bool suits = neighbors != nullptr;
    for (int axis = 0; axis < 3; ++axis) {
        const double needed = widths.range[axis] + 2 * widths.stray[axis];
        reach[axis] = slack * needed;
        suits = suits && neighbors->reach[axis] >= needed &&
                neighbors->reach[axis] <= slack * reach[axis];
    }
    if (suits)
        return;
    auto found = std::make_shared<NeighborDomains>();
    *found = NeighborDomains::find(world, domains, reach);
    neighbors = std::move(found);
}

// Where the range spans many cells, the ghosts are counted before any is stored. A range in the
// wrong unit is then refused before it takes time or memory.
void limit_records(const Memory &memory, const Border &border, const NeighborDomains &neighbors) {
    double records = 0;
    for (const Box &box : neighbors.boxes)
        border.images_near(box,
                           [&](int32_t, const ImageRange &images) { records += images.count(); });
    limit_particles(records, "the ghosts to send");
    constexpr double bytes_per_record = 128; // This covers the plan and the positions in transit.
    constexpr double too_few_to_ask = 1e6;
    if (records > too_few_to_ask &&
        records * bytes_per_record > static_cast<double>(memory.available(NBOR_HOST)))
        fail(NBOR_LIMIT_EXCEEDED, records, " ghosts to send do not fit the available memory; ",
             "use more nodes, or check the units of the cell and the range");
}

void select(const Border &border, const CoordinateFrame &frame, const Box &box, bool is_own,
            Halo &halo) {
    std::vector<int32_t> &sent = halo.sent_particles.values;
    // Successive particles of the border mostly have the same images.
    std::optional<ImageRange> known;
    std::vector<int32_t> table_indices;
    border.images_near(box, [&](int32_t particle, const ImageRange &images) {
        if (known != images) {
            known = images;
            table_indices.clear();
            images.for_each([&](const Vector &image) {
                if (!is_own || image != Vector{})
                    table_indices.push_back(halo.shifts.index_of(frame.shift(image)));
            });
        }
        for (const int32_t table_index : table_indices) {
            halo.shifts.add(static_cast<int32_t>(sent.size()), table_index);
            sent.push_back(particle);
        }
    });
    limit_particles(static_cast<double>(sent.size()), "the ghosts to send");
}

// A particle's n-th ghost is summed in pass n.
void plan_sums(Halo &halo) {
    const std::vector<int32_t> &sent = halo.sent_particles.values;
    std::vector<int32_t> seen(halo.owned);
    halo.passes = {0};
    for (const int32_t particle : sent) {
        const size_t end = ++seen[particle];
        halo.passes.resize(std::max(halo.passes.size(), end + 1));
        ++halo.passes[end];
    }
    std::partial_sum(halo.passes.begin(), halo.passes.end(), halo.passes.begin());

    Offsets next = halo.passes;
    std::ranges::fill(seen, 0);
    halo.summed_records.values.resize(sent.size());
    halo.summed_particles.values.resize(sent.size());
    for (size_t record = 0; record < sent.size(); ++record) {
        const int64_t place = next[seen[sent[record]]++]++;
        halo.summed_records.values[place] = static_cast<int32_t>(record);
        halo.summed_particles.values[place] = sent[record];
    }
}

} // namespace

Halo plan_halo(World &world, const Memory &memory, const Domains &domains,
               const CoordinateFrame &frame, const Positions &positions, double range,
               std::shared_ptr<NeighborDomains> &neighbors) {
    range = world.agree({range})[0];
    const Box own = domains.own_box();
    const Widths widths = measure(world, frame, own, positions, range);
    update_neighbors(world, domains, widths, neighbors);

    Halo halo;
    halo.cell = frame.cell();
    halo.owned = positions.count();
    Vector width{};
    std::ranges::transform(widths.range, widths.stray, width.begin(), std::plus{});
    const Border border(frame, own, positions, width);
    if (border.spans_cells())
        limit_records(memory, border, *neighbors);
    std::vector<int64_t> counts;
    for (size_t n = 0; n < neighbors->boxes.size(); ++n) {
        const int64_t before = halo.sent_particles.size();
        const bool is_own = neighbors->neighborhood->ranks()[n] == world.rank();
        select(border, frame, neighbors->boxes[n], is_own, halo);
        counts.push_back(halo.sent_particles.size() - before);
    }
    plan_sums(halo);
    halo.neighbor_hashes.resize(counts.size());
    halo.comm_plan = CommPlan::from_send_counts(world, neighbors->neighborhood, std::move(counts));
    limit_particles(static_cast<double>(halo.owned + halo.ghosts()), "particles and ghosts");
    world.agree();
    return halo;
}

} // namespace nbor::mpi
