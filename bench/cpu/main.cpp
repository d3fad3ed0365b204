// The CPU benchmarks: picks workloads and settings from the command line.
#include "workloads.hpp"

#include <getopt.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <optional>
#include <sstream>

namespace bench {
namespace {

struct Workload {
    std::string_view name;
    std::string_view description;
    void (*run)(const Settings &);
};

constexpr auto workloads = std::to_array<Workload>({
    {"melt", "32,000 atoms of liquid, half list: instruction sets and threads", time_melt},
    {"engines", "the melt in HOOMD-blue and GROMACS, installed under $NBOR_ENGINES", time_engines},
    {"full", "the melt's full list", time_full_list},
    {"layouts", "the melt by index, in each layout, with shifts, sorted, with ghosts",
     time_layouts},
    {"million", "1M atoms, in sorted and in shuffled order", time_million_atoms},
    {"water", "water at 12 angstrom", time_water},
    {"triclinic", "the melt in a sheared cell", time_triclinic},
    {"droplet", "a droplet in a huge box, and with a far outlier", time_droplet},
    {"small", "64 atoms", time_small_system},
    {"peptide", "36,072 atoms with special bits and ghosts", time_peptide},
    {"reuse", "nbor_check, nbor_update and trimming, as shares of a build", time_reuse},
    {"grains", "radii spread 100:1, against LAMMPS's neighbor multi", time_grains},
    {"sph", "clustered clouds, against PySPH's fastest search", time_sph},
    {"nearest", "the 32 nearest neighbors, against SciPy's cKDTree", time_nearest},
    {"methods", "cells, the tree and the automatic choice, on many systems", time_methods},
    {"batches", "many small systems in one call", time_batches},
    {"two-sets", "searches of one set by another", time_two_sets},
    {"refits", "a refitted tree against a sorted one", time_refits},
    {"gravity", "nbor_build_tree", time_gravity},
    {"filters", "exclusions, ghosts, lattices and the like, over the plain build",
     time_filter_cliffs},
    {"trees", "types, bodies, nearest neighbors and kept trees, over the plain case",
     time_tree_cliffs},
    {"upkeep", "sorting, trimming and refreshing, over a build", time_list_cliffs},
    {"reading", "a Lennard-Jones loop over nbor's list and over LAMMPS's", time_reading},
    {"tiles", "the melt as tiles: their sizes, and their build over that of rows", time_tiles},
    {"sums", "counts, clusters, and a histogram against freud under $NBOR_ENGINES", time_sums},
    {"refusals", "input past a limit, under a cap on memory", time_refusals},
    {"mistakes", "refusals of a million particles in wrong units, or blown up", time_mistakes},
    {"scaling", "ten times the particles, and a billion times the volume", time_scaling},
    {"cliffs", "the slowest of many random systems and options", find_cliffs},
    {"memory", "peak resident memory at 1M atoms", measure_memory},
});

void print_help() {
    std::cout
        << "usage: nbor_bench [OPTION]... [WORKLOAD]...   (default: every workload)\n\n"
           "  --seconds S             time each table for about this long (default 2)\n"
           "  --rounds N              and for at least this many rounds (default 5)\n"
           "  --processor-time        leave out the time that other programs get (not in the\n"
           "                          phases, or for GROMACS)\n"
           "  --case TEXT             only the cases whose name contains TEXT; in grains,\n"
           "                          sph and nearest, the tables whose title does\n"
           "  --scale F               multiply the sizes of clouds, packings and batches,\n"
           "                          and the number of inputs in cliffs\n"
           "  --seed N                the first of the inputs that cliffs draws (default 1)\n"
           "  --no-peers              time nbor alone in grains, sph and nearest\n"
           "  --method NAME           cells or tree\n"
           "  --leaf-size N           as in nbor_options\n"
           "  --cell-size LENGTH      as in nbor_options\n"
           "  --group-size N          as in nbor_options\n"
           "  --instruction-set NAME  avx512, avx2, sse4, neon or portable\n\n";
    for (const Workload &workload : workloads)
        std::cout << "  " << std::left << std::setw(11) << workload.name << workload.description
                  << '\n';
}

template <typename Number>
Number number(const std::string &text) {
    std::istringstream stream(text);
    Number value = 0;
    if (!(stream >> value) || !stream.eof() || value < 0)
        throw std::runtime_error("expected a number that is not negative, got '" + text + "'");
    return value;
}

int32_t instruction_set_named(const std::string &name) {
    for (int32_t set = NBOR_PORTABLE; set <= NBOR_NEON; set++)
        if (name == nbor_instruction_set_name(set))
            return set;
    throw std::runtime_error("no instruction set is called '" + name + "'; see --help");
}

int32_t method_named(const std::string &name) {
    if (name != "cells" && name != "tree")
        throw std::runtime_error("no method is called '" + name + "'; see --help");
    return name == "tree" ? NBOR_TREE : NBOR_CELLS;
}

const Workload &workload_named(const std::string &name) {
    const auto *found = std::find_if(workloads.begin(), workloads.end(),
                                     [&](const Workload &known) { return known.name == name; });
    if (found == workloads.end())
        throw std::runtime_error("no workload is called '" + name + "'; see --help");
    return *found;
}

// Nothing after --help. Leaves optind at the first workload.
std::optional<Settings> parse_options(int argc, char **argv) {
    constexpr auto options = std::to_array<option>({
        {"seconds", required_argument, nullptr, 's'},
        {"rounds", required_argument, nullptr, 'r'},
        {"processor-time", no_argument, nullptr, 'p'},
        {"scale", required_argument, nullptr, 'f'},
        {"seed", required_argument, nullptr, 'e'},
        {"no-peers", no_argument, nullptr, 'n'},
        {"method", required_argument, nullptr, 'm'},
        {"leaf-size", required_argument, nullptr, 'l'},
        {"case", required_argument, nullptr, 'c'},
        {"cell-size", required_argument, nullptr, 'z'},
        {"group-size", required_argument, nullptr, 'g'},
        {"instruction-set", required_argument, nullptr, 'i'},
        {"help", no_argument, nullptr, 'h'},
        {},
    });
    Settings settings;
    for (int key = 0; (key = getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;)
        switch (key) {
        case 's':
            settings.seconds = number<double>(optarg);
            break;
        case 'r':
            settings.rounds = std::max(number<int>(optarg), 1);
            break;
        case 'p':
            settings.clock = Clock::processor;
            break;
        case 'f':
            settings.scale = number<double>(optarg);
            break;
        case 'e':
            settings.seed = number<uint32_t>(optarg);
            break;
        case 'n':
            settings.peers = false;
            break;
        case 'm':
            settings.tuning.method = method_named(optarg);
            break;
        case 'l':
            settings.tuning.leaf_size = number<int32_t>(optarg);
            break;
        case 'c':
            settings.case_filter = optarg;
            break;
        case 'z':
            settings.tuning.cell_size = number<double>(optarg);
            break;
        case 'g':
            settings.tuning.group_size = number<int32_t>(optarg);
            break;
        case 'i':
            settings.tuning.instruction_set = instruction_set_named(optarg);
            break;
        case 'h':
            print_help();
            return std::nullopt;
        default:
            throw std::runtime_error("see --help");
        }
    return settings;
}

void run(int argc, char **argv) {
    const std::optional<Settings> settings = parse_options(argc, argv);
    if (!settings)
        return;
    std::vector<Workload> chosen;
    std::transform(argv + optind, argv + argc, std::back_inserter(chosen), workload_named);
    if (chosen.empty())
        chosen.assign(workloads.begin(), workloads.end());

    std::cout << "nbor " << nbor_version() << ", LAMMPS " << NBOR_LAMMPS_VERSION
              << ". One thread unless a case says otherwise.\n"
                 "Times are medians of interleaved rounds, in ns per particle; spread is their "
                 "interquartile range.\n"
              << std::endl;
    for (const Workload &workload : chosen)
        workload.run(*settings);
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
    bench::run(argc, argv);
} catch (const std::exception &error) {
    std::cerr << "nbor_bench: " << error.what() << '\n';
    return 1;
}
