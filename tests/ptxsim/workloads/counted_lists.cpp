// Sorting, trimming and refreshing, and the plain calls that no other workload counts.
#include "counted.hpp"

namespace bench {
namespace {

Particles liquid(int cells, double radius) {
    return sorted_by_bin(wrapped(displaced(fcc(cells), 0.3)), radius / 2);
}

using Make = std::function<Problem()>;

Make half_list(int cells, int32_t layout = NBOR_ROWS, int32_t outputs = 0) {
    return [=] {
        Problem problem = within(liquid(cells, melt_cutoff + melt_skin), melt_cutoff);
        problem.rule.skin = melt_skin;
        problem.rule.pairs = NBOR_HALF;
        problem.rule.layout = layout;
        problem.rule.outputs = outputs;
        return problem;
    };
}

Make full_list(double cutoff) {
    return [=] { return within(liquid(8, cutoff), cutoff); };
}

Make with_flag(const Make &make, int32_t nbor_options::*flag) {
    return [=] {
        Problem problem = make();
        problem.rule.*flag = 1;
        return problem;
    };
}

} // namespace

std::vector<CountedWorkload> counted_lists() {
    const auto sorted = [](const Make &make) { return with_flag(make, &nbor_options::sorted); };
    const auto update = [](const char *name, const Make &make, Budget budget,
                           Call call = Call::kept_update) {
        return CountedWorkload{name, make, budget, NBOR_F64, call};
    };
    const Make rows_of_40 = half_list(20);
    const Make shifts = half_list(20, NBOR_ROWS, NBOR_SHIFTS);
    const Make outputs = half_list(20, NBOR_CSR, NBOR_SHIFTS | NBOR_VECTORS | NBOR_DISTANCES);
    // Beside their plain builds, these budgets keep sorting under 2.2 for short rows and under 6
    // for long ones, trimming under 1.3 and refreshing under 0.9.
    return {
        {"sorted_40", sorted(rows_of_40), {360}},
        {"rows_of_40_shifts", shifts, {235}},
        {"sorted_40_shifts", sorted(shifts), {480}},
        {"sorted_760", sorted(full_list(6)), {13'000}},
        {"sorted_1800", sorted(full_list(8)), {37'500}},
        update("trim", with_flag(rows_of_40, &nbor_options::trim), {195}),
        update("trim_shifts", with_flag(shifts, &nbor_options::trim), {270}),
        {"csr_outputs", outputs, {570}},
        update("refresh_csr_outputs", outputs, {360}),
        update("new_cell_shifts", half_list(4, NBOR_ROWS, NBOR_SHIFTS), {135},
               Call::strained_update),
        update("new_cell_images", half_list(4, NBOR_ROWS, NBOR_IMAGES), {140},
               Call::strained_update),
    };
}

} // namespace bench
