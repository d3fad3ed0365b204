#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace bench {
namespace {

// Far above the clock's resolution, and below the time over which a machine's speed drifts.
constexpr double shortest_sample = 0.01;

double quantile(const std::vector<double> &sorted, double fraction) {
    const double place = fraction * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     place - static_cast<double>(below));
}

double seconds_of_calls(const Task &task, int calls) {
    return seconds_of([&] {
        for (int call = 0; call < calls; call++)
            task.run();
    });
}

int calls_per_sample(const Task &task) {
    task.run(); // the first call allocates
    int calls = 1;
    while (seconds_of_calls(task, calls) < shortest_sample)
        calls *= 2;
    return calls;
}

} // namespace

Summary summarize(std::vector<double> samples) {
    std::sort(samples.begin(), samples.end());
    const double median = quantile(samples, 0.5);
    return {median, median > 0 ? (quantile(samples, 0.75) - quantile(samples, 0.25)) / median : 0};
}

double seconds_of(const std::function<void()> &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<Summary> time_interleaved(const std::vector<Task> &tasks, double seconds,
                                      int min_rounds) {
    std::vector<int> calls(tasks.size());
    std::transform(tasks.begin(), tasks.end(), calls.begin(), calls_per_sample);

    std::vector<std::vector<double>> samples(tasks.size());
    double spent = 0;
    for (int round = 0; !tasks.empty() && (round < min_rounds || spent < seconds); round++)
        for (size_t k = 0; k < tasks.size(); k++) {
            const double sample = seconds_of_calls(tasks[k], calls[k]);
            samples[k].push_back(sample / calls[k]);
            spent += sample;
            tasks[k].after_round();
        }

    std::vector<Summary> summaries(tasks.size());
    std::transform(samples.begin(), samples.end(), summaries.begin(), summarize);
    return summaries;
}

} // namespace bench
