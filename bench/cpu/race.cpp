#include "race.hpp"

#include "table.hpp"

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
        return {[this] { setup.build(context, setup.system); },
                [this] {
                    const nbor_statistics statistics = context.statistics();
                    for (const int phase : build_phases)
                        phase_samples[phase].push_back(statistics.seconds[phase]);
                }};
    }

    PairDigest digest(std::span<const int32_t> tags) {
        const nbor_list list = context.list();
        const PairDigest digest = digest_pairs(list, setup.options.pairs != NBOR_FULL, tags);
        if (digest.entries != list.entries)
            throw std::runtime_error(setup.name + ": nbor has " + std::to_string(digest.entries) +
                                     " entries in its rows and reports " +
                                     std::to_string(list.entries));
        return digest;
    }
};

// The times of the peers, and then of the runners.
std::vector<Summary> time_all(const std::vector<Peer> &peers, std::vector<Runner> &runners,
                              const Settings &settings) {
    std::vector<std::vector<double>> own_times(peers.size());
    std::vector<Task> tasks;
    for (size_t k = 0; k < peers.size(); k++) {
        tasks.push_back({peers[k].build});
        if (peers[k].seconds)
            tasks.back().after_round = [&, k] { own_times[k].push_back(peers[k].seconds()); };
    }
    for (Runner &runner : runners)
        tasks.push_back(runner.task());

    std::vector<Summary> times = settings.time(tasks);
    for (size_t k = 0; k < peers.size(); k++)
        if (peers[k].seconds)
            times[k] = summarize(own_times[k]);
    return times;
}

// Returns the number of entries.
int64_t require_same_pairs(const std::vector<Peer> &peers, std::vector<Runner> &runners) {
    const auto require = [&](const std::string &name, const PairDigest &found,
                             const PairDigest &expected, bool count_only) {
        if (count_only ? found.entries != expected.entries : found != expected)
            throw std::runtime_error("the " + std::to_string(found.entries) + " entries of '" +
                                     name + "' are not the " + std::to_string(expected.entries) +
                                     " of '" + runners[0].setup.name + "'");
    };
    const bool first_is_renumbered = runners[0].setup.renumbered;
    for (const Peer &peer : peers)
        if (peer.digest)
            require(peer.name, peer.digest(), runners[0].digest(peer.tags), first_is_renumbered);

    const auto tags = peers.empty() ? std::span<const int32_t>{} : peers[0].tags;
    const PairDigest first = runners[0].digest(tags);
    for (size_t k = 1; k < runners.size(); k++)
        require(runners[k].setup.name, runners[k].digest(tags), first,
                first_is_renumbered || runners[k].setup.renumbered);
    return first.entries;
}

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
    if (statistics.method == NBOR_TREE)
        return "tree, leaves of " + std::to_string(statistics.leaf_size) + ", depth " +
               std::to_string(statistics.tree_levels);
    return "cells " + std::to_string(statistics.grid[0]) + "x" +
           std::to_string(statistics.grid[1]) + "x" + std::to_string(statistics.grid[2]) +
           (statistics.sparse_cells != 0 ? " sparse" : "");
}

} // namespace

void race(const std::string &title, const std::vector<Peer> &peers, std::vector<Case> cases,
          const Settings &settings) {
    std::vector<Runner> runners;
    for (Case &setup : cases)
        if (settings.selects(setup.name))
            runners.push_back({std::move(setup)});
    if (runners.empty())
        return;

    const std::vector<Summary> times = time_all(peers, runners, settings);
    const int64_t entries = require_same_pairs(peers, runners);
    Medians medians;
    if (!peers.empty())
        medians[""] = times[0].median;
    for (size_t k = 0; k < runners.size(); k++)
        medians[runners[k].setup.name] = times[peers.size() + k].median;

    const int64_t rows = runners[0].context.list().rows;
    const auto per_row = [&](double value) { return fixed(value / static_cast<double>(rows), 1); };
    const auto start_of_line = [&](const std::string &name, const Summary &time) {
        return std::vector{name, per_row(1e9 * time.median), percent(time.spread),
                           fixed(times[0].median / time.median, 2)};
    };
    const std::vector<std::string> headings{"case",   "ns/particle", "spread", "speed-up",
                                            "target", "ingest",      "index",  "search",
                                            "finish", "candidates",  "setting"};
    Table table(headings);
    for (size_t k = 0; k < peers.size(); k++) {
        std::vector<std::string> line = start_of_line(peers[k].name, times[k]);
        line.resize(headings.size());
        line.back() = peers[k].setting + (peers[k].digest ? "" : "; pairs not compared");
        table.add(line);
    }
    for (size_t k = 0; k < runners.size(); k++) {
        const Runner &runner = runners[k];
        std::vector<std::string> line = start_of_line(runner.setup.name, times[peers.size() + k]);
        line.push_back(target_text(runner.setup, medians));
        for (const int phase : build_phases)
            line.push_back(per_row(1e9 * summarize(runner.phase_samples.at(phase)).median));
        const nbor_statistics statistics = runner.context.statistics();
        line.push_back(per_row(static_cast<double>(statistics.candidates)));
        line.push_back(std::string(nbor_instruction_set_name(statistics.instruction_set)) + ", " +
                       configuration(statistics));
        table.add(line);
    }
    std::cout << title << ": " << rows << " particles, " << entries << " entries in each list\n\n";
    table.print();
}

} // namespace bench
