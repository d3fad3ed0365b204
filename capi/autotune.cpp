#include "capi/autotune.hpp"

#include <chrono>
#include <initializer_list>

#include "lib/base/error.hpp"

namespace nbor {
namespace {

// Returns the shortest time of a few builds, after a first one that sizes the storage.
double seconds_per_build(Context &context, const nbor_system &system, const nbor_options &options) {
    context.set_options(options);
    context.update(system, true);
    double best = INFINITY;
    for (int round = 0; round < 3; round++) {
        const auto start = std::chrono::steady_clock::now();
        context.update(system, true);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        best = smaller(best, taken.count());
    }
    return best;
}

} // namespace

// Tunes one setting at a time, starting from the cost model's choice.
void autotune(Context &context, const nbor_system &system) {
    // This copy keeps the table of cutoffs alive while the context's options are replaced.
    const Settings kept(context.options());
    nbor_options best = kept.options;
    best.type_cutoffs = best.type_count > 0 ? kept.type_cutoffs.data() : nullptr;
    const nbor_options original = best;
    best.cell_size = 0;
    best.group_size = best.block_size = best.leaf_size = 0;
    try {
        double fastest = seconds_per_build(context, system, best);
        const nbor_statistics model = context.statistics();
        const auto try_values = [&]<class T>(T nbor_options::*field,
                                             std::initializer_list<T> values) {
            for (const T value : values) {
                nbor_options trial = best;
                trial.*field = value;
                const double seconds = seconds_per_build(context, system, trial);
                if (seconds < fastest) {
                    fastest = seconds;
                    best = trial;
                }
            }
        };
        if (model.method != 0 && best.nearest == 0)
            try_values(&nbor_options::group_size, {2, 4, 8, 12, 16, 24, 32});
        if (model.method == NBOR_TREE)
            try_values(&nbor_options::leaf_size, {16, 32, 64, 128, 256});
        if (model.method == NBOR_CELLS) {
            const double width = larger(model.cell_size[1], model.cell_size[2]);
            try_values(&nbor_options::cell_size,
                       {0.5 * width, 0.7 * width, 1.3 * width, 1.9 * width});
        }
        if (model.block_size != 0)
            try_values(&nbor_options::block_size, {64, 128, 256});
    } catch (const Error &) {
        context.set_options(original);
        throw;
    }
    context.set_options(best);
    context.update(system, true);
}

} // namespace nbor
