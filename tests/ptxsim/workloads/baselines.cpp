// Counts nbor beside the conventional searches of bench/gpu, on the same float positions. Fails
// unless all lists are right and nbor's modelled time is the shortest.
#include <ptxsim.h>

#include <cstdio>

#include "answer.hpp"
#include "baseline.hpp"
#include "counted.hpp"

namespace bench {
namespace {

std::vector<RowDigest> digest_of(nbor_list on_device) {
    const auto counts = download(on_device.counts, on_device.rows);
    const auto offsets = download(on_device.offsets, on_device.rows);
    const auto neighbors = download(on_device.neighbors, on_device.slots);
    on_device.counts = counts.data();
    on_device.offsets = offsets.data();
    on_device.neighbors = neighbors.data();
    return digest_on_host(on_device);
}

// Prints one line, and returns the modelled seconds for a million atoms.
double count(const std::string &name, double atoms, const std::function<void()> &build) {
    ptxsim_begin();
    build();
    const ptxsim_totals totals = ptxsim_end(0, 1e6 / atoms);
    std::printf("%7.0f %8.1f %8.1f %5d %8d %9.2f  %s\n", totals.sass_instructions / atoms,
                totals.sectors_read / atoms, totals.sectors_written / atoms,
                totals.busiest_registers, totals.launches, 1e3 * totals.scaled_model_seconds,
                name.c_str());
    return totals.scaled_model_seconds;
}

bool nbor_is_ahead() {
    const Workload workload(standard_liquid(), melt_cutoff + melt_skin);
    const Answer answer(workload);
    DeviceArena arena;
    const float *positions = arena.upload(workload.positions);
    std::printf("For each atom, counted in a simulator. No figure is a measurement of a GPU.\n"
                "  ~SASS  sect.rd  sect.wr  regs launches  MODEL ms at 1M atoms\n");

    Context context(workload.options(NBOR_CUDA));
    const auto build = [&] { context.build(workload.device_system(positions)); };
    build();
    const double own = count("nbor", workload.count(), build);
    answer.require_exact(digest_on_host(context.list()));

    bool is_ahead = true;
    Baseline baseline(workload, positions, answer.longest_row());
    for (const BaselineSetting setting : {BaselineSetting{0, 128, true},
                                          {0, 128, false},
                                          {1, 128, false},
                                          {2, 128, false},
                                          {3, 128, false},
                                          {4, 128, false},
                                          {5, 128, false}}) {
        baseline.choose(setting);
        const double seconds = count(setting.text(), workload.count(), [&] { baseline.build(); });
        answer.require_right_in_float(digest_of(baseline.fresh_list()));
        is_ahead = is_ahead && own < seconds;
    }
    return is_ahead;
}

} // namespace
} // namespace bench

int main() {
    try {
        return bench::nbor_is_ahead() ? 0 : 1;
    } catch (const std::exception &error) {
        std::printf("failed: %s\n", error.what());
        return 1;
    }
}
