// nbor, reading LAMMPS's arrays in place, must give LAMMPS's own list: pairs and special bits.
// Arguments name the backends to test; by default, all that are present.
#include "context.hpp"
#include "pairs.hpp"
#include "scenarios.hpp"

#include <algorithm>
#include <csetjmp>
#include <cstdarg>
#include <set>

extern "C" {
#include <cmocka.h>
}

namespace lammps_test {
namespace {

constexpr int exit_skipped = 77;

struct Mode {
    const char *name;
    int32_t pairs;
    bool newton;
    bool ghosts = true; // else nbor gets only the owned atoms, and makes the images itself
};

constexpr std::array modes{Mode{"full", NBOR_FULL, true}, Mode{"newton on", NBOR_HALF, true},
                           Mode{"newton off", NBOR_HALF_BY_INDEX, false},
                           Mode{"half, without ghosts", NBOR_HALF, true, false}};

struct Backend {
    int32_t id;
    int32_t instruction_set = 0;
    int32_t method = 0;

    [[nodiscard]] std::string name() const {
        return (instruction_set != 0 ? nbor_instruction_set_name(instruction_set)
                                     : nbor_backend_name(id)) +
               std::string(method == 0           ? ""
                           : method == NBOR_TREE ? ", tree"
                                                 : ", cells");
    }
};

struct Case {
    std::string name;
    Scenario scenario;
    Mode mode;
    std::vector<Backend> backends;
};

std::vector<Backend> present_backends(const std::set<std::string> &wanted) {
    std::vector<Backend> backends;
    for (const int32_t id : {NBOR_REFERENCE, NBOR_CPU, NBOR_CUDA, NBOR_HIP}) {
        if (!wanted.empty() && !wanted.contains(nbor_backend_name(id)))
            continue;
        if (nbor_query_backend(id, nullptr) != NBOR_OK)
            print_message("[  SKIPPED ] %s: %s\n", nbor_backend_name(id), nbor_last_error());
        else if (id != NBOR_CPU)
            backends.push_back({id});
        else {
            backends.insert(backends.end(), {{id, 0, NBOR_CELLS}, {id, 0, NBOR_TREE}});
            for (int32_t set = NBOR_PORTABLE; set <= NBOR_NEON; set++)
                if (nbor_query_instruction_set(set) == NBOR_OK)
                    backends.push_back({id, set});
        }
    }
    return backends;
}

Pairs lammps_pairs(bench::Lammps &lammps, const Mode &mode) {
    if (mode.pairs != NBOR_FULL) {
        lammps.set_up();
        return pairs_of(lammps.pair_list());
    }
    // This compute asks for a full list with the pair style's cutoffs; the output makes it run.
    lammps.execute(R"(
        compute full all coord/atom cutoff 1
        compute total all reduce sum c_full
        thermo_style custom c_total)");
    lammps.set_up();
    return pairs_of(lammps.compute_list("full"));
}

std::vector<int32_t> levels_in(const Pairs &pairs) {
    std::set<int32_t> levels;
    for (const Pair &pair : pairs)
        levels.insert(pair.level);
    return {levels.begin(), levels.end()};
}

// A line for each backend that differs from LAMMPS.
std::string differences(const Case &test) {
    const Mode &mode = test.mode;
    bench::Lammps lammps;
    lammps.execute(mode.newton ? "newton on" : "newton off");
    nbor_options options = test.scenario.create(lammps);
    options.pairs = mode.pairs;
    options.outputs = mode.ghosts ? 0 : NBOR_SHIFTS;

    // Either atom may hold a pair of a newton-on list. The others must agree row by row.
    const auto comparable = [&](const Pairs &pairs) {
        return mode.pairs == NBOR_HALF ? unordered(pairs, lammps.ghost_system()) : pairs;
    };
    const Pairs expected = comparable(lammps_pairs(lammps, mode));
    if (levels_in(expected) != test.scenario.levels)
        return "LAMMPS's list does not have the special bits that the scenario is about\n";

    nbor_system system = mode.ghosts ? lammps.ghost_system() : lammps.periodic_system();
    if (options.radius_rule == 0)
        system.radii = nullptr;
    if (test.scenario.molecules_are_bodies)
        system.bodies = lammps.molecules();

    std::string report;
    for (const Backend &backend : test.backends) {
        options.backend = backend.id;
        options.instruction_set = backend.instruction_set;
        options.method = backend.method;
        bench::Context context(options);
        context.build(system);
        const std::string found = difference(expected, comparable(pairs_of(context.list())));
        if (!found.empty())
            report += backend.name() + ": " + found + "\n";
    }
    return report;
}

// CMocka fails by longjmp, so everything with a destructor ends in here.
bool agrees_with_lammps(const Case &test) try {
    const std::string report = differences(test);
    print_error("%s", report.c_str());
    return report.empty();
} catch (const std::exception &error) {
    print_error("%s\n", error.what());
    return false;
}

void test_case(void **state) {
    assert_true(agrees_with_lammps(*static_cast<Case *>(*state)));
}

} // namespace
} // namespace lammps_test

int main(int argc, char **argv) {
    using namespace lammps_test;
    const std::vector<Backend> backends = present_backends({argv + 1, argv + argc});
    if (backends.empty())
        return exit_skipped;

    std::vector<Case> cases;
    for (const Scenario &scenario : scenarios()) {
        std::vector<Backend> suited = backends;
        if (scenario.is_large)
            std::erase_if(suited, [](const Backend &one) {
                return one.id == NBOR_REFERENCE || one.instruction_set != 0;
            });
        for (const Mode &mode : modes)
            if (!suited.empty() && (scenario.has_full_list || mode.pairs != NBOR_FULL))
                cases.push_back({scenario.name + ": " + mode.name, scenario, mode, suited});
    }
    std::vector<CMUnitTest> tests(cases.size());
    std::ranges::transform(cases, tests.begin(), [](Case &test) {
        return CMUnitTest{test.name.c_str(), test_case, nullptr, nullptr, &test};
    });
    return _cmocka_run_group_tests("lammps", tests.data(), tests.size(), nullptr, nullptr);
}
