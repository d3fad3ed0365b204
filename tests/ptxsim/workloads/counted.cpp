#include "counted.hpp"

#include <cmath>
#include <numbers>

#include "clouds.hpp"
#include "liquid.hpp"
#include "real_inputs.hpp"

namespace bench {
namespace {

constexpr double liquid_radius = melt_cutoff + melt_skin;

Problem melt_list(Particles particles, int32_t pairs = NBOR_FULL, int32_t layout = NBOR_ROWS) {
    Problem problem = within(std::move(particles), melt_cutoff);
    problem.rule.skin = melt_skin;
    problem.rule.pairs = pairs;
    problem.rule.layout = layout;
    return problem;
}

std::function<Problem()> liquid_list(int32_t pairs, int32_t layout) {
    return [=] { return melt_list(standard_liquid(), pairs, layout); };
}

Problem with_neighbors(Particles particles, double neighbors, double density) {
    const double radius = std::cbrt(neighbors / density * 3 / (4 * std::numbers::pi));
    return within(sorted_by_bin(std::move(particles), radius / 2), radius);
}

Problem padded_with_shifts(Problem problem) {
    problem.rule.layout = NBOR_PADDED;
    problem.rule.outputs = NBOR_SHIFTS;
    return problem;
}

Problem in_the_tree(Problem problem) {
    problem.rule.method = NBOR_TREE;
    return problem;
}

std::function<Problem()> liquid_with(const std::function<Problem(Problem)> &change) {
    return [=] { return change(melt_list(standard_liquid(), NBOR_HALF)); };
}

std::function<Problem()> liquid_with_network(double per_atom) {
    return liquid_with([=](Problem plain) { return with_network(std::move(plain), per_atom); });
}

Particles cloud() {
    return in_spatial_order(clumps(65'536));
}

} // namespace

const Particles &standard_liquid() {
    static const Particles liquid =
        sorted_by_bin(replicated(melted(simple_cubic(16)), {2, 2, 2}), liquid_radius / 2);
    return liquid;
}

std::vector<CountedWorkload> counted_workloads() {
    constexpr Budget full_rows{260, 8, 80, 9};
    // A second search would cost 200 more.
    constexpr Budget csr{293};
    std::vector<CountedWorkload> all{
        {"full_rows", liquid_list(NBOR_FULL, NBOR_ROWS), full_rows},
        {"full_rows_float", liquid_list(NBOR_FULL, NBOR_ROWS), full_rows, NBOR_F32},
        {"full_rows_shuffled", [] { return melt_list(shuffled(standard_liquid())); }, full_rows},
        {"half_rows", liquid_list(NBOR_HALF, NBOR_ROWS), {182}},
        {"half_tiles", liquid_list(NBOR_HALF, NBOR_TILES), {199}},
        {"full_transposed", liquid_list(NBOR_FULL, NBOR_TRANSPOSED), {270}},
        {"half_transposed", liquid_list(NBOR_HALF, NBOR_TRANSPOSED), {189}},
        {"full_csr", liquid_list(NBOR_FULL, NBOR_CSR), csr},
        {"first_csr", liquid_list(NBOR_FULL, NBOR_CSR), csr, NBOR_F64, Call::first_build},
        {"exclusions_6", liquid_with_network(6), {385}},
        {"exclusions_32", liquid_with_network(32), {725}},
        {"exclusions_56", liquid_with_network(56), {1000}},
        {"hub", liquid_with(with_hub), {365}},
        {"ghosts", liquid_with(with_ghosts), {275}},
        {"half_by_index", liquid_list(NBOR_HALF_BY_INDEX, NBOR_ROWS), {267}},
        {"lattice_short_of_shell", [] { return cubic_lattice(32, 2.997); }, {180}},
        {"lattice_with_shell", [] { return cubic_lattice(32, 3); }, {290}},
        {"small",
         [] { return melt_list(sorted_by_bin(melted(simple_cubic(10)), liquid_radius / 2)); },
         {.launches = 4, .model_microseconds = 35}},
        {"kept",
         liquid_list(NBOR_FULL, NBOR_ROWS),
         {.instructions = 12, .launches = 10},
         NBOR_F64,
         Call::kept_update},
        {"cscl",
         [] { return padded_with_shifts(within(cesium_chloride(41), 6)); },
         {173},
         NBOR_F32},
        {"water", [] { return bonded_water(22); }, {1080}},
        {"sph", [] { return in_the_tree(smoothed(cloud())); }, {1685}, NBOR_F32},
        {"cscl_batch",
         [] { return padded_with_shifts(batch_of(std::vector(512, cesium_chloride(5)), 6)); },
         {535},
         NBOR_F32},
        {"sparse_gas", [] { return with_neighbors(gas(131'072), 5, 1); }, {131}, NBOR_F32},
        {"dense_liquid",
         [] {
             return with_neighbors(replicated(melted(fcc(9)), {2, 2, 2}), 2000, melt_density);
         },
         {3150},
         NBOR_F32},
        {"small_cell", [] { return padded_with_shifts(within(cesium_chloride(2), 30)); }},
        {"nearest", [] { return nearest(in_spatial_order(clumps(8192)), 32); }, {11'043}, NBOR_F32},
    };
    for (const auto &more : {counted_lists(), counted_trees()})
        all.insert(all.end(), more.begin(), more.end());
    return all;
}

} // namespace bench
