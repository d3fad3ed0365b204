// Usage: nbor_bench_gpu card|compare|sweep|profile [workload]...
// Exits with 1 if a list is wrong or a call fails, and with 77 if there is no GPU. A missed target
// is printed, and is no failure.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "context.hpp"
#include "jobs.hpp"
#include "timing.hpp"
#include "trial.hpp"

namespace bench {
namespace {

constexpr int skipped = 77;

void print_card() {
    cudaDeviceProp card{};
    int driver = 0;
    require_cuda(cudaGetDeviceProperties(&card, 0));
    require_cuda(cudaDriverGetVersion(&driver));
    require(nbor_query_backend(NBOR_CUDA, nullptr));
    std::cout << "Card: " << card.name << ", sm_" << card.major << card.minor << ", "
              << card.multiProcessorCount << " multiprocessors, " << (card.totalGlobalMem >> 20)
              << " MiB, driver for CUDA " << driver / 1000 << '.' << driver % 1000 / 10 << ", nbor "
              << nbor_version() << "\n\n";
}

// A first build and a steady one, with no other kernel, to run under a profiler.
void profile(Trial &trial, Table &builds) {
    Context context(trial.options);
    context.build(trial.system);
    context.build(trial.system);
    builds.add({trial.benchmark.name, std::to_string(context.statistics().regrowths)});
}

struct Mode {
    std::string name;
    void (*run)(Trial &, Table &);
    JobSettings::Extent extent;
    std::vector<std::string> summary_headings;
};

std::vector<Mode> all_modes() {
    return {
        {"card", nullptr, {}, {}},
        {"compare",
         compare,
         JobSettings::compare,
         {"workload", "figure", "measured", "target on an H100"}},
        {"sweep",
         sweep,
         JobSettings::sweep,
         {"workload", "model, us", "best, us", "at", "autotuned, us", "at"}},
        {"profile", profile, JobSettings::profile, {"workload", "regrowths"}},
    };
}

template <class Named>
Named find_named(const std::vector<Named> &choices, const std::string &name) {
    std::string names;
    for (const Named &choice : choices) {
        if (choice.name == name)
            return choice;
        names += ' ' + choice.name;
    }
    throw std::runtime_error("expected one of" + names + ", not '" + name + "'");
}

struct Entry {
    std::string name;
    std::function<void(Table &)> run;
};

std::vector<Entry> all_entries(const Mode &mode) {
    std::vector<Entry> entries;
    const auto add = [&](const std::string &name, auto run) { entries.push_back({name, run}); };
    for (const Benchmark &benchmark : all_benchmarks())
        add(benchmark.name, [=](Table &summary) {
            Trial trial(benchmark);
            mode.run(trial, summary);
        });

    JobSettings settings{.extent = mode.extent, .time = rough_seconds};
    if (mode.extent == JobSettings::compare)
        settings.time = [](const auto &work) { return time_interleaved({{work}}, 0.2)[0].median; };
    for (const Job &job : all_jobs())
        add(job.name, [=](Table &summary) { run_job(job, settings, summary); });
    return entries;
}

// Goes on after a failure, since time on a GPU is scarce.
bool run_all(const Mode &mode, const std::vector<Entry> &entries) {
    Table summary(mode.summary_headings);
    bool passed = true;
    for (const Entry &entry : entries) {
        try {
            entry.run(summary);
        } catch (const std::exception &error) {
            std::cout << entry.name << " FAILED: " << error.what() << "\n\n";
            summary.add({entry.name, "FAILED"});
            passed = false;
        }
    }
    std::cout << "### Summary\n\n";
    summary.print();
    return passed;
}

int run(const std::vector<std::string> &arguments) {
    const Mode mode = find_named(all_modes(), arguments.empty() ? "compare" : arguments[0]);
    std::vector<Entry> chosen;
    for (size_t k = 1; k < arguments.size(); k++)
        chosen.push_back(find_named(all_entries(mode), arguments[k]));

    // CUDA is asked, not nbor: a library that misses a working GPU has failed.
    int devices = 0;
    if (const cudaError_t error = cudaGetDeviceCount(&devices); error != cudaSuccess) {
        std::cout << "No usable GPU: " << cudaGetErrorString(error) << '\n';
        return skipped;
    }
    print_card();
    return !mode.run || run_all(mode, chosen.empty() ? all_entries(mode) : chosen) ? 0 : 1;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    std::cout << std::unitbuf; // a time limit must not cost what was measured
    try {
        return bench::run({argv + 1, argv + argc});
    } catch (const std::exception &error) {
        std::cerr << "nbor_bench_gpu: " << error.what() << '\n';
        return 1;
    }
}
