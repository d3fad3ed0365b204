// Counts what the CUDA backend executes for each workload, and fails if a list is wrong or a budget
// is exceeded. Usage: nbor_counts [--lines] [WORKLOAD...]
#include <ptxsim.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "counted.hpp"
#include "digest.hpp"
#include "pair_digest.hpp"
#include "placed_problem.hpp"

namespace bench {
namespace {

bool have_the_same_pairs(Context &context, Context &answer, const nbor_options &rule) {
    const bool half = rule.pairs != NBOR_FULL;
    if (rule.layout == NBOR_TILES)
        return digest_pairs(context.tiles(), half) == digest_pairs(answer.tiles(), half);
    return half ? digest_pairs(context.list(), true) == digest_pairs(answer.list(), true)
                : digest_on_host(context.list()) == digest_on_host(answer.list());
}

// Profiles the workload's call, and checks its list.
ptxsim_totals count(const CountedWorkload &workload, const Problem &problem, int detail) {
    Context context(with(problem.options(), &nbor_options::backend, NBOR_CUDA));
    if (workload.call != Call::first_build)
        PlacedProblem(problem, NBOR_CUDA, workload.precision).build(context);
    const bool is_strained = workload.call == Call::strained_update;
    const bool is_kept = is_strained || workload.call == Call::kept_update;
    Problem later = problem;
    if (is_kept)
        later.particles = displaced(problem.particles, problem.rule.skin / 20);
    if (is_strained)
        later.particles = deformed(later.particles, 0.999, 0.001);
    // An engine has the list's pointers before it queues anything.
    if (is_kept && context.list(NBOR_DEVICE).rows == 0)
        throw std::runtime_error("the list has no rows");
    const PlacedProblem placed(later, NBOR_CUDA, workload.precision);

    ptxsim_begin();
    require(is_kept                              ? nbor_enqueue(context.get(), &placed.system, 0)
            : workload.call == Call::kept_search ? nbor_search(context.get(), &placed.points)
                                                 : nbor_build(context.get(), &placed.system));
    const ptxsim_totals totals = ptxsim_end(detail, 1e6 / double(problem.system().count));
    require(nbor_wait(context.get()));

    const nbor_statistics statistics = context.statistics();
    if (statistics.builds != (workload.call == Call::first_build || is_kept ? 1 : 2))
        throw std::runtime_error("the list was not built or kept as meant");
    Context cpu(with(problem.options(), &nbor_options::backend, NBOR_CPU));
    PlacedProblem(problem, NBOR_CPU, workload.precision).build(cpu);
    if (is_kept) {
        const PlacedProblem on_host(later, NBOR_CPU, workload.precision);
        require(nbor_update(cpu.get(), &on_host.system, nullptr));
    }
    if (statistics.entries == 0 || !have_the_same_pairs(context, cpu, problem.rule))
        throw std::runtime_error("the pairs are not those of the CPU backend");
    std::printf("%ld entries, the same as on the CPU; %.1f candidates an entry, groups of %d\n",
                statistics.entries, double(statistics.candidates) / double(statistics.entries),
                statistics.group_size);
    return totals;
}

// Prints the figures as `key value` lines, and returns whether all keep to the budget.
bool report(const CountedWorkload &workload, const ptxsim_totals &totals, double atoms) {
    bool kept_to_budget = true;
    const auto print = [&](const char *key, double value, double limit = 0) {
        const bool over = limit > 0 && value > limit;
        kept_to_budget = kept_to_budget && !over;
        std::printf("%s.%s %.5g", workload.name.c_str(), key, value);
        if (limit > 0)
            std::printf(" (%s %g)", over ? "OVER THE BUDGET OF" : "budget", limit);
        std::printf("\n");
    };
    const Budget &budget = workload.budget;
    print("sass_warp_instructions_per_atom", totals.sass_instructions / atoms, budget.instructions);
    print("ptx_warp_instructions_per_atom", totals.ptx_instructions / atoms);
    print("fp64_warp_instructions_per_atom", totals.fp64_instructions / atoms,
          budget.fp64_instructions);
    print("search_registers", totals.busiest_registers, budget.search_registers);
    print("search_stack_bytes", totals.busiest_stack_bytes);
    if (budget.search_registers > 0 && totals.busiest_stack_bytes > 0) {
        std::printf("%s: THE SEARCH SPILLS\n", workload.name.c_str());
        kept_to_budget = false;
    }
    print("search_occupancy", totals.busiest_occupancy);
    print("sectors_read_per_atom", totals.sectors_read / atoms);
    print("sectors_written_per_atom", totals.sectors_written / atoms);
    print("bank_conflicts_per_atom", totals.bank_conflicts / atoms);
    print("launches", totals.launches, budget.launches);
    print("model_us", 1e6 * totals.model_seconds, budget.model_microseconds);
    print("model_ms_per_million_atoms", 1e3 * totals.scaled_model_seconds);
    return kept_to_budget;
}

bool run(std::vector<std::string_view> names) {
    const int detail = std::erase(names, "--lines") > 0 ? 2 : 1;
    const std::vector<CountedWorkload> all = counted_workloads();
    if (names.empty())
        for (const CountedWorkload &workload : all)
            names.emplace_back(workload.name);

    std::printf("Counted in a simulator. No figure is a measurement of a GPU.\n");
    bool passed = true;
    for (const std::string_view name : names) {
        const auto workload = std::ranges::find(all, name, &CountedWorkload::name);
        if (workload == all.end())
            throw std::runtime_error("no workload is named " + std::string(name));
        const Problem problem = workload->make();
        const auto atoms =
            double((problem.has_two_sets() ? problem.point_system() : problem.system()).count);
        std::printf("\n== %s: %.0f atoms\n", workload->name.c_str(), atoms);
        passed = report(*workload, count(*workload, problem, detail), atoms) && passed;
    }
    return passed;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    try {
        return bench::run({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception &error) {
        std::printf("failed: %s\n", error.what());
        return 1;
    }
}
