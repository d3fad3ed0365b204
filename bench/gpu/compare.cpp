// nbor beside the baselines and the memory's own limit.
#include <algorithm>
#include <iostream>

#include "baseline.hpp"
#include "context.hpp"
#include "timing.hpp"
#include "trial.hpp"

namespace bench {
namespace {

constexpr double seconds_per_table = 0.6;

// The rows that both tables start with.
enum { by_nbor, by_thread, by_team };

Baseline tuned_baseline(const Trial &trial, Design design) {
    Baseline baseline(trial.workload, trial.positions, trial.answer.longest_row());
    const std::vector<BaselineSetting> settings = baseline_settings(design, trial.workload);
    std::vector<double> seconds;
    for (const BaselineSetting &setting : settings) {
        baseline.choose(setting);
        const Graph graph([&] { baseline.enqueue(); });
        seconds.push_back(rough_seconds([&] { graph.replay(trial.replays_per_wait()); }));
    }
    baseline.choose(settings[std::min_element(seconds.begin(), seconds.end()) - seconds.begin()]);
    trial.answer.require_right_in_float(digest_on_device(baseline.fresh_list()));
    return baseline;
}

// Over a buffer far larger than the cache.
double written_bytes_per_second() {
    constexpr size_t bytes = size_t{1} << 30;
    DeviceArena arena;
    char *buffer = arena.allocate<char>(bytes);
    return bytes / rough_seconds([&] {
               require_cuda(cudaMemsetAsync(buffer, 0x5A, bytes, stream()));
               synchronize();
           });
}

void print_write_time(const Trial &trial) {
    const double bytes =
        static_cast<double>(trial.answer.entries()) * (trial.workload.with_shifts() ? 16 : 4);
    const double rate = written_bytes_per_second();
    std::cout << "Writing the list's " << fixed(bytes / 1e6, 1) << " MB at the measured "
              << fixed(rate / 1e9, 0) << " GB/s takes " << microseconds(bytes / rate) << " us.\n\n";
}

// In a context of its own, since the timing events slow a build.
void print_phases(const Trial &trial) {
    constexpr int builds = 21;
    nbor_options options = trial.options;
    options.time_gpu_phases = 1;
    Context context(options);
    std::vector<std::vector<double>> samples(NBOR_PHASE_FINISH + 1);
    nbor_statistics last{};
    for (int build = 0; build < builds; build++) {
        context.build(trial.system);
        last = context.statistics();
        for (size_t phase = 0; phase < samples.size(); phase++)
            samples[phase].push_back(last.seconds[phase]);
    }
    const auto phase = [&](int index) { return microseconds(summarize(samples[index]).median); };
    Table table({"grid", "candidates per entry", "device MB", "ingest, us", "index, us",
                 "search, us", "finish, us"});
    table.add({std::to_string(last.grid[0]) + " x " + std::to_string(last.grid[1]) + " x " +
                   std::to_string(last.grid[2]),
               fixed(static_cast<double>(last.candidates) / static_cast<double>(last.entries), 1),
               fixed(static_cast<double>(last.device_bytes) / 1e6, 1), phase(NBOR_PHASE_INGEST),
               phase(NBOR_PHASE_INDEX), phase(NBOR_PHASE_SEARCH), phase(NBOR_PHASE_FINISH)});
    table.print();
}

struct Rival {
    std::string name;
    std::function<void()> run;
    int builds_per_run = 1;
};

// Prints a table, and returns the seconds per build of each rival.
std::vector<double> race(const std::string &title, const std::vector<Rival> &rivals) {
    std::vector<Task> tasks(rivals.size());
    std::transform(rivals.begin(), rivals.end(), tasks.begin(),
                   [](const Rival &rival) { return Task{rival.run}; });
    const std::vector<Summary> summaries = time_interleaved(tasks, seconds_per_table);
    std::vector<double> seconds;
    Table table({title, "median, us", "spread"});
    for (size_t k = 0; k < rivals.size(); k++) {
        seconds.push_back(summaries[k].median / rivals[k].builds_per_run);
        table.add({rivals[k].name, microseconds(seconds[k]), percent(summaries[k].spread)});
    }
    table.print();
    return seconds;
}

class Comparison {
  public:
    Comparison(Trial &trial, Table &targets)
        : trial_(trial), targets_(targets), context_(trial.options),
          threads_(tuned_baseline(trial, Design::thread_per_particle)),
          teams_(tuned_baseline(trial, Design::lanes_per_particle)) {}

    void time_builds() {
        context_.build(trial_.system);
        const std::vector<float> &floats = trial_.workload.positions;
        nbor_system in_double = trial_.system;
        in_double.positions =
            trial_.arena.upload(std::vector<double>(floats.begin(), floats.end()));
        in_double.precision = NBOR_F64;
        Context double_context(trial_.options);

        const std::vector<double> seconds =
            race("build and wait",
                 {{name_of_nbor(), [&] { context_.build(trial_.system); }},
                  {name_of(threads_), [&] { threads_.build(); }},
                  {name_of(teams_), [&] { teams_.build(); }},
                  {"nbor, positions in double", [&] { double_context.build(in_double); }}});
        require_exact(context_);
        require_exact(double_context);

        const Targets &wanted = trial_.benchmark.targets;
        const double speedup = std::min(seconds[by_thread], seconds[by_team]) / seconds[by_nbor];
        add_time("build", seconds[by_nbor], wanted.build_microseconds);
        targets_.add({trial_.benchmark.name, "better baseline / build", fixed(speedup, 2) + "x",
                      wanted.speedup > 0 ? at_least(wanted.speedup, speedup, "x") : ""});
    }

    void time_replays() {
        const int times = trial_.replays_per_wait();
        const Graph forced([&] { require(nbor_enqueue(context_.get(), &trial_.system, 1)); });
        const Graph threads([&] { threads_.enqueue(); });
        const Graph teams([&] { teams_.enqueue(); });

        const int64_t earlier_builds = context_.statistics().builds;
        const std::vector<double> seconds = race(
            "graph replays in a row", {{name_of_nbor(), [&] { forced.replay(times); }, times},
                                       {name_of(threads_), [&] { threads.replay(times); }, times},
                                       {name_of(teams_), [&] { teams.replay(times); }, times},
                                       {"nbor, waiting after each", [&] { forced.replay(1); }}});
        require(nbor_wait(context_.get()));
        if (context_.statistics().builds < earlier_builds + times)
            throw std::runtime_error("the replays did not build");
        require_exact(context_);
        add_time("graph replay", seconds[by_nbor], trial_.benchmark.targets.replay_microseconds);
    }

  private:
    std::string name_of_nbor() const {
        const nbor_statistics statistics = context_.statistics();
        return "nbor (group " + std::to_string(statistics.group_size) + ", block " +
               std::to_string(statistics.block_size) + ")";
    }

    static std::string name_of(const Baseline &baseline) {
        const BaselineSetting &setting = baseline.setting();
        return (setting.log2_lanes ? "lanes per particle (" : "thread per particle (") +
               setting.text() + ")";
    }

    void require_exact(Context &context) const {
        trial_.answer.require_exact(digest_on_device(context.list(NBOR_DEVICE)));
    }

    void add_time(const std::string &what, double seconds, double target) {
        targets_.add({trial_.benchmark.name, what, microseconds(seconds) + " us",
                      target > 0 ? at_most(target, seconds * 1e6, " us") : ""});
    }

    Trial &trial_;
    Table &targets_;
    Context context_;
    Baseline threads_;
    Baseline teams_;
};

} // namespace

void compare(Trial &trial, Table &targets) {
    print_write_time(trial);
    print_phases(trial);
    Comparison comparison(trial, targets);
    comparison.time_builds();
    comparison.time_replays();
}

} // namespace bench
