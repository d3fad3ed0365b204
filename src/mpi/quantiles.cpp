#include "quantiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace nbor::mpi {
namespace {

constexpr int trials_per_round = 31;
constexpr uint64_t sign_bit = uint64_t{1} << 63;

// Maps doubles to integers in the same order. A search over these ends within 64 bits, however far
// away an outlier is.
uint64_t key_of(double value) {
    const auto bits = std::bit_cast<uint64_t>(value + 0.0);
    return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

double value_of(uint64_t key) {
    return std::bit_cast<double>((key & sign_bit) != 0 ? key ^ sign_bit : ~key);
}

struct Trial {
    uint64_t key = 0;
    int64_t below = 0; // The whole group has this many values below the key.
};

// This search narrows in on the place that has `wanted` values below it.
struct CutSearch {
    int64_t wanted = 0;
    Trial low;
    Trial high;

    bool done() const {
        return low.below == wanted || high.below == wanted || high.key - low.key <= 1;
    }
    uint64_t trial(int index) const {
        const uint64_t step = (high.key - low.key - 1) / (trials_per_round + 1) + 1;
        return std::min(low.key + step * (index + 1), high.key);
    }
    void narrow(const int64_t *counts) {
        const CutSearch before = *this;
        for (int index = 0; index < trials_per_round; ++index) {
            const Trial found{before.trial(index), counts[index]};
            if (found.below >= wanted) {
                high = found;
                return;
            }
            low = found;
        }
    }
    double place() const {
        return value_of(wanted - low.below <= high.below - wanted ? low.key : high.key);
    }
};

} // namespace

std::vector<double> even_cuts(Span span, int parts) {
    std::vector<double> cuts;
    for (int part = 1; part < parts; ++part)
        cuts.push_back(std::lerp(span.low, span.high, static_cast<double>(part) / parts));
    return cuts;
}

std::vector<double> quantile_cuts(World &world, MPI_Comm group, std::vector<double> values,
                                  Span span, int parts) {
    std::vector<double> cuts = even_cuts(span, parts);
    std::vector<CutSearch> searches(cuts.size());
    std::vector<int64_t> counts(cuts.size() * trials_per_round);
    // Each cut gets the nearest value below it, and the nearest above it negated.
    std::vector<double> beside(2 * cuts.size());
    std::ranges::sort(values);
    const auto first_from = [&](double place) { return std::ranges::lower_bound(values, place); };
    world.agree();

    auto total = static_cast<int64_t>(values.size());
    world.reduce(group, &total, 1, MPI_INT64_T, MPI_SUM);
    if (total == 0)
        return cuts;
    for (int part = 1; part < parts; ++part)
        searches[part - 1] = {total / parts * part + total % parts * part / parts,
                              {key_of(span.low), 0},
                              {key_of(span.high) + 1, total}};

    while (!std::ranges::all_of(searches, &CutSearch::done)) {
        for (size_t k = 0; k < counts.size(); ++k) {
            const uint64_t key =
                searches[k / trials_per_round].trial(static_cast<int>(k % trials_per_round));
            counts[k] = first_from(value_of(key)) - values.begin();
        }
        world.reduce(group, counts.data(), counts.size(), MPI_INT64_T, MPI_SUM);
        for (size_t cut = 0; cut < cuts.size(); ++cut)
            if (!searches[cut].done())
                searches[cut].narrow(&counts[cut * trials_per_round]);
    }

    // Each cut moves midway between two values, because a cut on a plane of a crystal would have
    // its particles change ranks as they vibrate.
    for (size_t cut = 0; cut < cuts.size(); ++cut) {
        const auto above = first_from(searches[cut].place());
        beside[2 * cut] = above == values.begin() ? span.low : above[-1];
        beside[2 * cut + 1] = -(above == values.end() ? span.high : *above);
    }
    world.reduce(group, beside.data(), beside.size(), MPI_DOUBLE, MPI_MAX);
    for (size_t cut = 0; cut < cuts.size(); ++cut) {
        const double middle = std::midpoint(beside[2 * cut], -beside[2 * cut + 1]);
        cuts[cut] = middle > beside[2 * cut] ? middle : -beside[2 * cut + 1];
    }
    return cuts;
}

} // namespace nbor::mpi
