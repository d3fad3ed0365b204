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

std::vector<RowDigest> digest_on_device(nbor_list list) {
    const auto counts = download(list.counts, list.rows);
    const auto offsets = download(list.offsets, list.rows);
    const auto neighbors = download(list.neighbors, list.slots);
    const auto shifts = list.shifts ? download(list.shifts, 3 * list.slots) : std::vector<int>();
    list.counts = counts.data();
    list.offsets = offsets.data();
    list.neighbors = neighbors.data();
    list.shifts = list.shifts ? shifts.data() : nullptr;
    return digest(list);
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
