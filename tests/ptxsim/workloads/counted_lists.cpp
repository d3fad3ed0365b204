// Sorting, trimming and refreshing, each beside the plain call that it is measured against.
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
    return {
        {"rows_of_40", rows_of_40},
        {"sorted_40", sorted(rows_of_40)},
        {"rows_of_40_shifts", shifts},
        {"sorted_40_shifts", sorted(shifts)},
        {"rows_of_760", full_list(6)},
        {"sorted_760", sorted(full_list(6))},
        {"rows_of_1800", full_list(8)},
        {"sorted_1800", sorted(full_list(8))},
        update("trim", with_flag(rows_of_40, &nbor_options::trim), {}),
        update("trim_shifts", with_flag(shifts, &nbor_options::trim), {}),
        {"csr_outputs", outputs},
        update("refresh_csr_outputs", outputs, {}),
        update("new_cell_shifts", half_list(4, NBOR_ROWS, NBOR_SHIFTS), {}, Call::strained_update),
        update("new_cell_images", half_list(4, NBOR_ROWS, NBOR_IMAGES), {}, Call::strained_update),
    };
}

} // namespace bench
