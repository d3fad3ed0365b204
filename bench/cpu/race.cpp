#include "race.hpp"

#include "table.hpp"
#include "timing.hpp"

#include <algorithm>
#include <iostream>
#include <map>

namespace bench {
namespace {

constexpr std::array build_phases{NBOR_PHASE_INGEST, NBOR_PHASE_INDEX, NBOR_PHASE_SEARCH,
                                  NBOR_PHASE_FINISH};

struct Runner {
    Case setup;
    Context context{setup.options};
    std::map<int, std::vector<double>> phase_samples{};

    Task task() {
        return {[this] { context.build(setup.system); },
                [this] {
                    const nbor_statistics statistics = context.statistics();
                    for (const int phase : build_phases)
                        phase_samples[phase].push_back(statistics.seconds[phase]);
                }};
    }

    void require_entries(int64_t expected) {
        const nbor_list list = context.list();
        int64_t in_rows = 0;
        for (int64_t i = 0; i < list.rows; i++)
            in_rows += list.counts[i];
        if (in_rows != expected || list.entries != expected)
            throw std::runtime_error(setup.name + ": nbor has " + std::to_string(in_rows) +
                                     " entries in its rows and reports " +
                                     std::to_string(list.entries) + ", but LAMMPS has " +
                                     std::to_string(expected));
    }
};

using Medians = std::map<std::string, double>;

std::string target_text(const Case &setup, const Medians &medians) {
    const auto baseline = medians.find(setup.baseline);
    if (setup.target == 0 || baseline == medians.end())
        return "";
    const double speed_up = baseline->second / medians.at(setup.name);
    const std::string verdict = at_least(setup.target, speed_up, "x");
    return setup.baseline.empty() ? verdict
                                  : fixed(speed_up, 2) + "x " + setup.baseline + ", " + verdict;
}

std::string configuration(const nbor_statistics &statistics) {
    return std::string(nbor_instruction_set_name(statistics.instruction_set)) + " " +
           std::to_string(statistics.grid[0]) + "x" + std::to_string(statistics.grid[1]) + "x" +
           std::to_string(statistics.grid[2]) + (statistics.sparse_cells != 0 ? " sparse" : "");
}

} // namespace

void race(const std::string &title, Lammps &peer, std::vector<Case> cases,
          const Settings &settings) {
    std::vector<Runner> runners;
    for (Case &setup : cases)
        if (settings.selects(setup.name))
            runners.push_back({std::move(setup)});
    if (runners.empty())
        return;

    std::vector<Task> tasks{{[&] { peer.rebuild(); }}};
    for (Runner &runner : runners)
        tasks.push_back(runner.task());
    const std::vector<Summary> times = time_interleaved(tasks, settings.seconds);

    const int64_t entries = count_entries(peer.pair_list());
    Medians medians{{"", times[0].median}};
    for (size_t k = 0; k < runners.size(); k++) {
        runners[k].require_entries(entries);
        medians[runners[k].setup.name] = times[k + 1].median;
    }

    const int64_t atoms = peer.periodic_system().count;
    const auto per_atom = [&](double value) {
        return fixed(value / static_cast<double>(atoms), 1);
    };
    Table table({"case", "ns/atom", "spread", "x LAMMPS", "target", "ingest", "index", "search",
                 "finish", "candidates/atom", "vectors, grid"});
    table.add({"LAMMPS", per_atom(1e9 * times[0].median), percent(times[0].spread)});
    for (size_t k = 0; k < runners.size(); k++) {
        const Runner &runner = runners[k];
        const Summary &time = times[k + 1];
        std::vector<std::string> row{runner.setup.name, per_atom(1e9 * time.median),
                                     percent(time.spread), fixed(times[0].median / time.median, 2),
                                     target_text(runner.setup, medians)};
        for (const int phase : build_phases)
            row.push_back(per_atom(1e9 * summarize(runner.phase_samples.at(phase)).median));
        const nbor_statistics statistics = runner.context.statistics();
        row.push_back(per_atom(static_cast<double>(statistics.candidates)));
        row.push_back(configuration(statistics));
        table.add(row);
    }
    std::cout << title << ": " << atoms << " atoms, " << entries << " entries in each list\n\n";
    table.print();
}

} // namespace bench
