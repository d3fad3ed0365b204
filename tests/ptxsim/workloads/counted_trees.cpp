#include "counted.hpp"

#include "clouds.hpp"
#include "tree_inputs.hpp"

namespace bench {
namespace {

constexpr double r = melt_cutoff + melt_skin;
constexpr int32_t k = 16;
constexpr double far = 100;

std::function<Problem()> typed_liquid(const std::vector<double> &table, int64_t one_in,
                                      int32_t rare) {
    return
        [=] { return with_rare_type(within(standard_liquid(), r), table, one_in, rare, 1 - rare); };
}

Particles open_gas(int count) {
    return with(gas(count), &Particles::periodic, false);
}

Problem nearest_in_gas(double cutoff, int32_t layout = NBOR_ROWS) {
    return nearest_within(gas(4096), k, cutoff, layout);
}

std::function<Problem()> ten_points_among(int count, int32_t method) {
    return [=] {
        Problem problem = within(gas(count + 10), 2.5);
        problem.rule.method = method;
        std::vector<Vector> &positions = problem.particles.positions;
        problem.points.positions.assign(positions.begin() + count, positions.end());
        positions.resize(count);
        return problem;
    };
}

} // namespace

// The plain liquid's budget is 260, and that of the plain nearest is the first of its kind here.
std::vector<CountedWorkload> counted_trees() {
    const auto rare_nearest = [] {
        return with_rare_type(nearest_in_gas(far), {0, far, far, far}, 250);
    };
    return {
        {"rare_type", typed_liquid({r, 14, 14, r}, 30'000, 1), {770}},
        {"rare_type_first", typed_liquid({0, 20, 20, r}, 30'000, 0), {790}},
        {"equal_table", typed_liquid({r, r, r, r}, 2, 1), {270}},
        {"one_body", [] { return in_one_body(within(open_gas(32'768), far), 32'768); }, {240}},
        {"nearest_gas", [] { return nearest_in_gas(0); }, {6000}},
        {"nearest_coincident",
         [] { return nearest_within(on_sites(gas(4096), 1000), k, 0); },
         {2800}},
        {"nearest_rare_type", rare_nearest, {11'000}},
        {"nearest_outside_body", [] { return with_ball(nearest_in_gas(far), 0.9); }, {9500}},
        {"nearest_csr", [] { return nearest_in_gas(1.6, NBOR_CSR); }, {5500}},
        {"kept_tree_small",
         ten_points_among(10'000, NBOR_TREE),
         {9500},
         NBOR_F64,
         Call::kept_search},
        {"kept_tree", ten_points_among(300'000, NBOR_TREE), {9500}, NBOR_F64, Call::kept_search},
        {"kept_cells", ten_points_among(300'000, NBOR_CELLS), {6500}, NBOR_F64, Call::kept_search},
    };
}

} // namespace bench
