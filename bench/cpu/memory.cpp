// Peak memory of a large build, each layout in a process of its own.
#include "footprint.hpp"
#include "melt.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <cstdio>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

Footprint probe(int32_t layout, int32_t threads) {
    std::ostringstream command;
    command << std::filesystem::path(NBOR_MEMORY_PROBE) << ' ' << melt_file() << ' ' << layout
            << ' ' << threads;
    FILE *output = popen(command.str().c_str(), "r"); // NOLINT(cert-env33-c): our own program
    Footprint footprint;
    const bool read = output != nullptr && std::fread(&footprint, sizeof footprint, 1, output) == 1;
    if (output == nullptr || pclose(output) != 0 || !read)
        throw std::runtime_error("failed: " + command.str());
    return footprint;
}

} // namespace

void measure_memory(const Settings &settings) {
    melt(); // the probe reads its file
    const auto megabytes = [](double bytes) { return fixed(bytes / 1e6, 1); };
    Table table({"case", "list MB", "allocated MB", "peak resident MB", "target"});
    for (const auto &[name, layout] : {std::pair{"rows", NBOR_ROWS}, {"csr", NBOR_CSR}})
        for (const int32_t threads : {1, 2}) {
            const std::string label = name + std::string(threads == 1 ? "" : ", 2 threads");
            if (!settings.selects(label))
                continue;
            const Footprint footprint = probe(layout, threads);
            const double list_bytes = footprint.entries * sizeof(int32_t) +
                                      footprint.atoms * (sizeof(int32_t) + sizeof(int64_t));
            const double limit = 1.5 * list_bytes + 100 * footprint.atoms;
            table.add({label, megabytes(list_bytes), megabytes(footprint.held_bytes),
                       megabytes(footprint.peak_resident_bytes),
                       at_most(limit / 1e6, footprint.peak_resident_bytes / 1e6, "")});
        }
    std::cout << "Memory for the half list of the replicated melt, beyond the caller's positions\n"
                 "(list: entries, counts and offsets; target: 1.5x that + 100 bytes an atom)\n\n";
    table.print();
}

} // namespace bench
