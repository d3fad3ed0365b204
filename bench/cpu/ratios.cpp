#include "ratios.hpp"

#include "pair_digest.hpp"
#include "table.hpp"

#include <iostream>

namespace bench {
namespace {

struct Builder {
    Problem problem;
    Context context;

    Builder(Problem given, const Settings &settings)
        : problem(std::move(given)), context(settings.options(problem.options())) {}

    void build() { context.build(problem.system()); }
    PairDigest digest() { return digest_pairs(context.list(), problem.rule.pairs != NBOR_FULL); }
};

} // namespace

Work build_of(Problem problem, const Settings &settings) {
    return
        [builder = std::make_shared<Builder>(std::move(problem), settings)] { builder->build(); };
}

Ratio build_ratio(std::string name, const Problem &subject, const Problem &baseline, double target,
                  const Settings &settings) {
    const auto timed = std::make_shared<Builder>(subject, settings);
    const auto check = [timed, name, other = settings]() mutable {
        other.tuning.method =
            timed->context.statistics().method == NBOR_TREE ? NBOR_CELLS : NBOR_TREE;
        Builder second(timed->problem, other);
        second.build();
        if (second.digest() != timed->digest())
            throw std::runtime_error(name + ": cells and the tree find other pairs");
    };
    return {std::move(name), [timed] { timed->build(); }, build_of(baseline, settings), target,
            check};
}

void print_ratios(const std::string &title, const std::vector<Ratio> &ratios,
                  const Settings &settings) {
    std::vector<Ratio> chosen;
    std::ranges::copy_if(ratios, std::back_inserter(chosen),
                         [&](const Ratio &ratio) { return settings.selects(ratio.name); });
    if (chosen.empty())
        return;
    Settings each = settings;
    each.seconds = settings.seconds / 4;
    Table table({"case", "us", "spread", "baseline us", "ratio", "target"});
    for (const Ratio &row : chosen) {
        const std::vector<Summary> times = each.time({{row.subject}, {row.baseline}});
        row.check();
        const double ratio = times[0].median / times[1].median;
        table.add({row.name, fixed(1e6 * times[0].median, 1), percent(times[0].spread),
                   fixed(1e6 * times[1].median, 1), fixed(ratio, 2),
                   row.target > 0 ? at_most(row.target, ratio, "x") : ""});
    }
    std::cout << title << "\n\n";
    table.print();
}

} // namespace bench
