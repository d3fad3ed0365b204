// Builds one large list in a fresh process, whose peak resident memory then holds nothing else.
#include "footprint.hpp"
#include "melt.hpp"
#include "settings.hpp"

#include <fstream>
#include <iostream>

namespace {

double status_bytes(const std::string &field) {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;)
        if (word == field && status >> kibibytes)
            return 1024 * kibibytes;
    throw std::runtime_error("/proc/self/status has no " + field);
}

bench::Footprint measure(const bench::Particles &particles, const nbor_options &options) {
    const double before = status_bytes("VmRSS:");
    bench::Context context(options);
    // The second build shows storage that is kept while its successor fills.
    context.build(particles.system());
    context.build(particles.system());
    const nbor_statistics statistics = context.statistics();
    return {static_cast<double>(particles.count()), static_cast<double>(context.list().entries),
            status_bytes("VmHWM:") - before, static_cast<double>(statistics.host_bytes)};
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 4)
        throw std::runtime_error("usage: nbor_memory_probe MELT_FILE LAYOUT THREADS");
    nbor_options options = bench::Settings{}.options();
    options.layout = std::stoi(argv[2]);
    options.threads = std::stoi(argv[3]);
    const bench::Footprint footprint =
        measure(replicated(bench::load(argv[1]), bench::million_atom_copies), options);
    std::cout.write(reinterpret_cast<const char *>(&footprint), sizeof footprint);
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
