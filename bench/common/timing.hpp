// Timing of rivals, in interleaved rounds so that drift of the machine hits all alike.
#pragma once

#include <functional>
#include <vector>

namespace bench {

struct Summary {
    double median = 0;
    double spread = 0; // the interquartile range, as a fraction of the median
};

// Of one or more samples.
Summary summarize(std::vector<double> samples);

// The processor's clock leaves out the time that other programs get.
enum class Clock { wall, processor };

double seconds_of(const std::function<void()> &work, Clock clock = Clock::wall);

struct Task {
    std::function<void()> run;
    std::function<void()> after_round = [] {}; // not timed
};

// Seconds per call of each task. After a warm-up, rounds go on for about `seconds` in all, and at
// least `min_rounds` times. Within a round a short task is repeated to fill some milliseconds.
std::vector<Summary> time_interleaved(const std::vector<Task> &tasks, double seconds,
                                      int min_rounds = 5, Clock clock = Clock::wall);

} // namespace bench
