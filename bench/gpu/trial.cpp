#include "trial.hpp"

#include <iostream>

#include "timing.hpp"

namespace bench {

Trial::Trial(const Benchmark &chosen)
    : benchmark(chosen), workload(chosen.make()), answer(workload),
      positions(arena.upload(workload.positions)), system(workload.device_system(positions)),
      options(workload.options(NBOR_CUDA)) {
    options.stream = stream();
    std::cout << "### " << chosen.name << ": " << chosen.description << "\n\n"
              << workload.count() << " particles, " << answer.entries() << " entries\n\n";
}

double rough_seconds(const std::function<void()> &work) {
    constexpr size_t most_calls = 15;
    constexpr double budget = 0.02;
    work();
    std::vector<double> samples;
    double spent = 0;
    while (samples.size() < most_calls && spent < budget)
        spent += samples.emplace_back(seconds_of(work));
    return summarize(samples).median;
}

} // namespace bench
