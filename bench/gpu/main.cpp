// Usage: nbor_bench_gpu card|compare|sweep|profile [workload]...
// Exits with 1 if a list is wrong or a call fails, and with 77 if there is no GPU. A missed target
// is printed, and is no failure.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "context.hpp"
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
    std::vector<std::string> summary_headings;
};

std::vector<Mode> all_modes() {
    return {
        {"card", nullptr, {}},
        {"compare", compare, {"workload", "figure", "measured", "target on an H100"}},
        {"sweep", sweep, {"workload", "model, us", "best, us", "at", "autotuned, us", "at"}},
        {"profile", profile, {"workload", "regrowths"}},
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

// Goes on after a failure, since time on a GPU is scarce.
bool run_all(const Mode &mode, const std::vector<Benchmark> &benchmarks) {
    Table summary(mode.summary_headings);
    bool passed = true;
    for (const Benchmark &benchmark : benchmarks) {
        try {
            Trial trial(benchmark);
            mode.run(trial, summary);
        } catch (const std::exception &error) {
            std::cout << benchmark.name << " FAILED: " << error.what() << "\n\n";
            summary.add({benchmark.name, "FAILED"});
            passed = false;
        }
    }
    std::cout << "### Summary\n\n";
    summary.print();
    return passed;
}

int run(const std::vector<std::string> &arguments) {
    const Mode mode = find_named(all_modes(), arguments.empty() ? "compare" : arguments[0]);
    std::vector<Benchmark> benchmarks;
    for (size_t k = 1; k < arguments.size(); k++)
        benchmarks.push_back(find_named(all_benchmarks(), arguments[k]));

    // CUDA is asked, not nbor: a library that misses a working GPU has failed.
    int devices = 0;
    if (const cudaError_t error = cudaGetDeviceCount(&devices); error != cudaSuccess) {
        std::cout << "No usable GPU: " << cudaGetErrorString(error) << '\n';
        return skipped;
    }
    print_card();
    return !mode.run || run_all(mode, benchmarks.empty() ? all_benchmarks() : benchmarks) ? 0 : 1;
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
