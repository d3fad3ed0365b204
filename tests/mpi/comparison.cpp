// What must hold for any decomposition, whatever the scene.
#include <algorithm>
#include <cmath>
#include <set>

#include "part.hpp"

namespace {

double tolerance(const Scene &scene) {
    return scene.storage == Storage::float_xyzw ? 1e-4 : 1e-9;
}

void check_payload(const Part &part) {
    const Scene &scene = part.scene;
    for (const Particle &particle : part.particles) {
        CHECK(particle.label == label_of(particle.tag));
        if (scene.storage == Storage::float_xyzw)
            CHECK(particle.xyzw[3] == static_cast<float>(particle.tag));
        const Shift &image = particle.image;
        const Vector away = scene.at({1.0 * image[0], 1.0 * image[1], 1.0 * image[2]});
        for (int k = 0; k < 3; ++k)
            CHECK(std::abs(part.position(particle)[k] + away[k] -
                           scene.positions[particle.tag][k]) < tolerance(scene));
    }
}

void check_ownership(const Part &part) {
    const nbor_mpi_statistics seen = part.statistics();
    CHECK(seen.count == part.count && seen.ghost_count == std::ssize(part.particles) - part.count);
    CHECK(seen.largest_count == over_ranks(part.count, MPI_MAX));
    CHECK(seen.grid[0] * seen.grid[1] * seen.grid[2] == ranks);
    std::vector<int64_t> tags;
    for (int64_t i = 0; i < part.count; ++i) {
        tags.push_back(part.particles[i].tag);
        const Vector x = part.position(part.particles[i]);
        for (int axis = 0; axis < 3; ++axis) {
            const double *along = seen.axes[axis];
            const double s = along[0] * x[0] + along[1] * x[1] + along[2] * x[2];
            const double slack = tolerance(part.scene);
            CHECK(s > seen.lower[axis] - slack && s < seen.upper[axis] + slack);
            if (axis < part.scene.dimensions && part.scene.periodic[axis])
                CHECK(std::abs(s - part.scene.options.corner[axis] - 0.5) < 0.5 + slack);
        }
    }
    tags = gathered(tags);
    CHECK(tags.size() == part.scene.positions.size());
    CHECK(std::set(tags.begin(), tags.end()).size() == tags.size());
}

// Unlike the lists, this does not depend on how a ghost's coordinates were rounded.
void check_halo(const Part &part, const std::vector<Pair> &reference) {
    std::set<std::pair<int64_t, Shift>> present;
    for (const Particle &particle : part.particles)
        CHECK(present.insert({particle.tag, particle.image}).second);
    for (int64_t i = 0; i < part.count; ++i) {
        const Shift &own = part.particles[i].image;
        const int64_t tag = part.particles[i].tag;
        for (auto pair = std::ranges::lower_bound(reference, tag, {}, &Pair::i);
             pair != reference.end() && pair->i == tag; ++pair) {
            const Shift &shift = pair->shift;
            CHECK(present.contains(
                {pair->j, {own[0] - shift[0], own[1] - shift[1], own[2] - shift[2]}}));
        }
    }
}

// Each copy of a particle contributes numbers that tell its rank and image, exactly.
void check_reverse_sums(Part &part) {
    std::vector<std::array<double, 2>> totals(part.scene.positions.size());
    for (Particle &particle : part.particles) {
        const Shift &image = particle.image;
        particle.sum = {rank + 1.0, image[0] + 3.0 * image[1] + 7.0 * image[2]};
        particle.float_sum = static_cast<float>(rank + 1);
        for (int k = 0; k < 2; ++k)
            totals[particle.tag][k] += particle.sum[k];
    }
    MPI_Allreduce(MPI_IN_PLACE, totals.data(), static_cast<int>(2 * totals.size()), MPI_DOUBLE,
                  MPI_SUM, MPI_COMM_WORLD);
    SUCCEEDS(part.reverse());
    for (int64_t i = 0; i < std::ssize(part.particles); ++i) {
        const Particle &particle = part.particles[i];
        CHECK(i < part.count ? particle.sum == totals[particle.tag] : particle.sum[0] == rank + 1);
        CHECK(particle.float_sum == particle.sum[0]);
    }
}

} // namespace

void check_against_reference(Part &part) {
    const std::vector<Pair> reference = part.scene.reference(part.scene.range());
    check_payload(part);
    check_ownership(part);
    check_halo(part, reference);
    check_reverse_sums(part);
    if (part.scene.borderline)
        return;

    part.build(NBOR_FULL);
    CHECK(part.union_of_lists() == reference);

    part.build(NBOR_HALF);
    std::vector<Pair> both_ways;
    for (const Pair &pair : part.union_of_lists())
        both_ways.insert(both_ways.end(), {pair, pair.reversed()});
    std::ranges::sort(both_ways);
    CHECK(both_ways == reference);
}
