// Peak memory of a large build, each layout in a process of its own.
#include "footprint.hpp"
#include "melt.hpp"
#include "problems.hpp"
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

// The atoms are so far apart that the list needs the same storage however they are divided.
int64_t bytes_of_batch(int systems, int atoms, bool periodic, const nbor_options &options) {
    const Particles model =
        with(replicated(simple_cubic(1, 1e-9), {atoms / 4, 2, 2}), &Particles::periodic, periodic);
    std::vector<Particles> members;
    members.reserve(systems);
    for (int k = 0; k < systems; k++)
        members.push_back(deformed(model, 1 + 1e-5 * k, 0.01 * (k % 5)));
    const Problem batch = batch_of(members, options.cutoff);
    const nbor_system system = batch.system();
    Context context(options);
    context.build(system);
    require(nbor_update(context.get(), &system, nullptr));
    return context.statistics().host_bytes;
}

void print_bytes_of_systems() {
    constexpr int many = 10'000;
    constexpr int few = 100;
    auto plain = sized<nbor_options>();
    plain.cutoff = 1;
    plain.threads = 1;
    plain.outputs = NBOR_SHIFTS;
    const nbor_options kept = with(plain, &nbor_options::skin, 0.2);
    Table table({"case", "open", "periodic, each cell different", "target"});
    const auto add = [&](const std::string &label, const nbor_options &options, bool has_target) {
        const auto bytes = [&](bool periodic) {
            return static_cast<double>(bytes_of_batch(many, 4, periodic, options) -
                                       bytes_of_batch(few, 4 * many / few, periodic, options)) /
                   (many - few);
        };
        const double open = bytes(false);
        const double periodic = bytes(true);
        table.add({label, fixed(open, 0), fixed(periodic, 0),
                   has_target ? at_most(500, std::max(open, periodic), "") : ""});
    };
    add("with a skin", kept, true);
    add("nearest", with(plain, &nbor_options::nearest, 2), false);
    add("trimmed", with(kept, &nbor_options::trim, 1), false);
    std::cout << "\nBytes for each system of a batch, beyond those for its atoms\n\n";
    table.print();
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
    if (settings.selects("batch"))
        print_bytes_of_systems();
}

} // namespace bench
