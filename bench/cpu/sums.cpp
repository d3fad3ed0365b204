// Counts, histograms and clusters of the liquid. The histogram races freud's.
#include "melt.hpp"
#include "python_peer.hpp"
#include "ratios.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <iostream>
#include <numeric>
#include <optional>

namespace bench {
namespace {

using Call = nbor_status(nbor_context *, const nbor_system *, nbor_analysis *);

constexpr int bins = 200; // as in freud_search.py

class Sum {
  public:
    Sum(Call *call, double cutoff, const Settings &settings)
        : problem(within(melt(), cutoff)), context(settings.options(problem.options())),
          results(problem.particles.count()), call_(call) {
        for (int k = 0; k <= bins; k++)
            edges_.push_back(cutoff * k / bins);
    }

    void run() {
        auto analysis = sized<nbor_analysis>();
        analysis.results = results.data();
        analysis.capacity = std::ssize(results);
        analysis.edges = edges_.data();
        analysis.bins = bins;
        const nbor_system system = problem.system();
        require(call_(context.get(), &system, &analysis));
    }

    Problem problem;
    Context context;
    std::vector<int64_t> results;

  private:
    Call *call_;
    std::vector<double> edges_;
};

// freud works in floats, so pairs near an edge may be in the next bin.
void require_same_bins(const Sum &ours, PythonPeer &freud) {
    int64_t lead = 0;
    for (const auto &[bin, count] : freud.pairs()) {
        lead += ours.results[bin] - count;
        if (std::abs(lead) > 20 + count / 1000)
            throw std::runtime_error("freud's histogram differs in bin " + std::to_string(bin));
    }
}

void race_freud(const Settings &settings) {
    std::optional<PythonPeer> freud;
    try {
        const char *prefix = std::getenv("NBOR_ENGINES");
        if (settings.peers)
            freud.emplace("freud", prefix == nullptr ? "" : prefix + std::string("/bin/python3"));
    } catch (const AbsentPeer &absence) {
        std::cout << "Not measured: freud is absent (" << absence.what() << ")\n\n";
    }
    Table table({"last edge", "entries an atom", "ns an entry", "bytes an atom", "freud's ns",
                 "its index", "times freud", "target"});
    for (const double cutoff : {2.5, 5.0, 10.0}) {
        Sum ours(nbor_histogram, cutoff, settings);
        std::vector<Task> tasks{{[&] { ours.run(); }}};
        std::vector<double> their_seconds;
        std::string setting;
        if (freud) {
            freud->pose(ours.problem, settings.clock);
            setting = freud->choose_fastest();
            tasks[0].after_round = [&] { their_seconds.push_back(freud->search()); };
        }
        const double seconds = settings.time(tasks)[0].median;
        const auto entries = double(std::reduce(ours.results.begin(), ours.results.end()));
        const auto atoms = double(ours.problem.particles.count());
        std::vector<std::string> row{
            figure(cutoff), fixed(entries / atoms, 0), fixed(1e9 * seconds / entries, 2),
            fixed(double(ours.context.statistics().host_bytes) / atoms, 0)};
        if (freud) {
            require_same_bins(ours, *freud);
            const double theirs = summarize(their_seconds).median;
            row.insert(row.end(),
                       {fixed(1e9 * theirs / entries, 1), setting, fixed(theirs / seconds, 1),
                        at_least(15, theirs / seconds, "x")});
        }
        table.add(row);
    }
    std::cout << "A histogram of the liquid in " << bins << " bins"
              << (freud ? ", against " + freud->version() : "") << "\n\n";
    table.print();
}

} // namespace

void time_sums(const Settings &settings) {
    race_freud(settings);
    Sum counts(nbor_count_neighbors, melt_cutoff, settings);
    Sum clusters(nbor_find_clusters, 1.1, settings);
    print_ratios(
        "Sums over pairs, over the build of the full list",
        {{"counts within 2.5", [&] { counts.run(); }, build_of(counts.problem, settings)},
         {"clusters within 1.1", [&] { clusters.run(); }, build_of(clusters.problem, settings)}},
        settings);
}

} // namespace bench
