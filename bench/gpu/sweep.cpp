// nbor_build over cell_size, group_size and block_size, beside the model's and nbor_autotune's.
#include <iostream>
#include <limits>
#include <stdexcept>

#include "context.hpp"
#include "trial.hpp"

namespace bench {
namespace {

// Zero leaves the choice to the library.
constexpr double cells_in_radii[] = {0, 0.25, 0.35, 0.5, 0.7, 1, 1.5};
constexpr int group_sizes[] = {0, 1, 2, 4, 8, 16, 24, 32};
constexpr int block_sizes[] = {64, 128, 256};

std::string or_model(double value, int decimals) {
    return value > 0 ? fixed(value, decimals) : "model";
}

std::string text_of(const nbor_options &options) {
    return "cell " + or_model(options.cell_size / options.cutoff, 2) + ", group " +
           or_model(options.group_size, 0) + ", block " + or_model(options.block_size, 0);
}

double time_setting(const Trial &trial, Context &context, const nbor_options &options) {
    require(nbor_set_options(context.get(), &options));
    const double seconds = rough_seconds([&] { context.build(trial.system); });
    if (context.statistics().entries != trial.answer.entries())
        throw std::runtime_error("the list has the wrong number of entries");
    return seconds;
}

class Sweep {
  public:
    Sweep(const Trial &trial, Context &context) : trial_(trial), context_(context) {}

    // Prints the table even if settings fail, and throws after it.
    nbor_options find_fastest() {
        std::vector<std::string> headings = {"cell / r", "block"};
        for (const int group_size : group_sizes)
            headings.push_back("group " + or_model(group_size, 0));
        Table table(headings);
        nbor_options options = trial_.options;
        for (const double cell : cells_in_radii) {
            options.cell_size = cell * options.cutoff;
            for (const int block_size : block_sizes) {
                options.block_size = block_size;
                std::vector<std::string> row = {or_model(cell, 2), std::to_string(block_size)};
                for (const int group_size : group_sizes) {
                    options.group_size = group_size;
                    row.push_back(figure_for(options));
                }
                table.add(row);
            }
        }
        std::cout << "Microseconds per nbor_build:\n\n";
        table.print();
        if (!first_failure_.empty())
            throw std::runtime_error(first_failure_);
        return fastest_;
    }

  private:
    std::string figure_for(const nbor_options &options) {
        try {
            const double seconds = time_setting(trial_, context_, options);
            if (seconds < least_seconds_) {
                least_seconds_ = seconds;
                fastest_ = options;
            }
            return microseconds(seconds);
        } catch (const std::runtime_error &error) {
            if (first_failure_.empty())
                first_failure_ = text_of(options) + ": " + error.what();
            return "FAILED";
        }
    }

    const Trial &trial_;
    Context &context_;
    nbor_options fastest_{};
    double least_seconds_ = std::numeric_limits<double>::infinity();
    std::string first_failure_;
};

} // namespace

void sweep(Trial &trial, Table &best) {
    Context context(trial.options);
    const double model_seconds = time_setting(trial, context, trial.options);
    const nbor_options fastest = Sweep(trial, context).find_fastest();

    // Timed anew, since the least of many noisy figures flatters.
    const double fastest_seconds = time_setting(trial, context, fastest);
    trial.answer.require_exact(digest_on_device(context.list(NBOR_DEVICE)));

    nbor_options tuned = trial.options;
    require(nbor_set_options(context.get(), &tuned));
    require(nbor_autotune(context.get(), &trial.system, &tuned));
    best.add({trial.benchmark.name, microseconds(model_seconds), microseconds(fastest_seconds),
              text_of(fastest), microseconds(time_setting(trial, context, tuned)), text_of(tuned)});
}

} // namespace bench
