#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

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

double now(Clock clock) {
    using std::chrono::steady_clock;
    return clock == Clock::processor
               ? static_cast<double>(std::clock()) / CLOCKS_PER_SEC
               : std::chrono::duration<double>(steady_clock::now().time_since_epoch()).count();
}

double seconds_of_calls(const Task &task, int calls, Clock clock = Clock::wall) {
    const auto work = [&] {
        for (int call = 0; call < calls; call++)
            task.run();
    };
    return seconds_of(work, clock);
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

double seconds_of(const std::function<void()> &work, Clock clock) {
    const double start = now(clock);
    work();
    return now(clock) - start;
}

std::vector<Summary> time_interleaved(const std::vector<Task> &tasks, double seconds,
                                      int min_rounds, Clock clock) {
    std::vector<int> calls(tasks.size());
    std::transform(tasks.begin(), tasks.end(), calls.begin(), calls_per_sample);

    std::vector<std::vector<double>> samples(tasks.size());
    const double end = now(Clock::wall) + seconds;
    for (int round = 0; !tasks.empty() && (round < min_rounds || now(Clock::wall) < end); round++)
        for (size_t k = 0; k < tasks.size(); k++) {
            samples[k].push_back(seconds_of_calls(tasks[k], calls[k], clock) / calls[k]);
            tasks[k].after_round();
        }

    std::vector<Summary> summaries(tasks.size());
    std::transform(samples.begin(), samples.end(), summaries.begin(), summarize);
    return summaries;
}

} // namespace bench
