// Times calls against other calls of nbor, such as the plain build of the same particles.
#pragma once

#include "problems.hpp"
#include "settings.hpp"

namespace bench {

using Work = std::function<void()>;

struct Ratio {
    std::string name;
    Work subject, baseline;
    double target = 0;  // the most that the subject may take, in baselines; 0: none
    Work check = [] {}; // throws if the subject's answer was wrong
};

// Returns a whole build on one thread, which owns the problem and its context.
Work build_of(Problem problem, const Settings &settings);

// The check compares the subject's pairs with those that the other method finds.
Ratio build_ratio(std::string name, const Problem &subject, const Problem &baseline, double target,
                  const Settings &settings);

// Prints one table, in microseconds a call. Each row takes turns with its own baseline.
void print_ratios(const std::string &title, const std::vector<Ratio> &ratios,
                  const Settings &settings);

} // namespace bench
