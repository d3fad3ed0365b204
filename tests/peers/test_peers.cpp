// nbor must find the pairs that another code finds. Usage: nbor_peer_tests pysph|scipy
#include "clouds.hpp"
#include "pair_digest.hpp"
#include "python_peer.hpp"

#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
}

namespace {

using namespace bench;
using Pairs = std::vector<std::array<int32_t, 2>>;

constexpr int exit_skipped = 77;
constexpr int count = 3000;

struct Case {
    const char *name;
    const char *setting;
    Problem (*make)();
    PythonPeer *peer = nullptr;
};

Particles flattened(Particles particles, double factor) {
    for (Vector &position : particles.positions)
        position[2] *= factor;
    particles.cell[2][2] *= factor;
    return particles;
}

Problem bounded(Problem problem, double cutoff) {
    problem.rule.cutoff = cutoff;
    return problem;
}

std::vector<Case> pysph_cases() {
    const char *cells = "LinkedListNNPS";
    const char *octree = "OctreeNNPS, leaf_max_particles 10";
    return {{"clumps, linked cells", cells, [] { return smoothed(clumps(count)); }},
            {"Plummer sphere, octree", octree, [] { return smoothed(plummer_sphere(count)); }},
            {"a sheet", cells, [] { return smoothed(flattened(clumps(count), 0)); }},
            {"two sets", octree, [] { return split_in_two(smoothed(clumps(count))); }}};
}

// SciPy knows only the nearest image, and these boxes are wide enough for that.
std::vector<Case> scipy_cases() {
    const char *usual = "leaves of 16, median, compact";
    return {{"clumps", usual, [] { return nearest(clumps(count), 32); }},
            {"periodic gas", usual, [] { return nearest(gas(count), 32); }},
            {"periodic gas, k = 200", usual, [] { return nearest(gas(count), 200); }},
            {"periodic slab", usual, [] { return nearest(flattened(gas(count), 0.4), 12); }},
            {"within a cutoff", usual, [] { return bounded(nearest(gas(count), 16), 1.5); }},
            {"fewer than k", usual, [] { return nearest(plummer_sphere(20), 32); }},
            {"two sets", usual, [] { return split_in_two(nearest(clumps(count), 1)); }},
            {"two sets, periodic", usual, [] { return split_in_two(nearest(gas(count), 8)); }}};
}

Pairs pairs_from_nbor(const Problem &problem, int32_t backend, int32_t method) {
    nbor_options options = problem.rule;
    options.backend = backend;
    options.method = method;
    Context context(options);
    if (problem.has_two_sets()) {
        context.build_index(problem.system());
        context.search(problem.point_system());
    } else {
        context.build(problem.system());
    }
    Pairs pairs;
    for_each_pair(context.list(), [&](int64_t i, int32_t j) {
        pairs.push_back({static_cast<int32_t>(i), j});
    });
    return pairs;
}

// CMocka fails by longjmp, so everything with a destructor ends in here.
bool agrees(const Case &test) try {
    const Problem problem = test.make();
    test.peer->pose(problem);
    test.peer->choose(test.setting);
    test.peer->search();
    // Nearest neighbors must come in the same order too.
    const auto comparable = [&](Pairs pairs) {
        if (problem.rule.nearest == 0)
            std::ranges::sort(pairs);
        return pairs;
    };
    const Pairs expected = comparable(test.peer->pairs());

    bool same = !expected.empty();
    for (const int32_t backend : {NBOR_CPU, NBOR_CUDA, NBOR_HIP})
        for (const int32_t method : {NBOR_CELLS, NBOR_TREE}) {
            if (nbor_query_backend(backend, nullptr) != NBOR_OK)
                continue;
            const Pairs found = comparable(pairs_from_nbor(problem, backend, method));
            if (found != expected)
                print_error("%s, method %d: %zu entries against the peer's %zu, apart from entry "
                            "%td on\n",
                            nbor_backend_name(backend), method, found.size(), expected.size(),
                            std::ranges::mismatch(found, expected).in1 - found.begin());
            same &= found == expected;
        }
    return same;
} catch (const std::exception &error) {
    print_error("%s\n", error.what());
    return false;
}

void test_case(void **state) {
    assert_true(agrees(*static_cast<Case *>(*state)));
}

} // namespace

int main(int argc, char **argv) try {
    const std::string name = argc == 2 ? argv[1] : "";
    if (name != "pysph" && name != "scipy")
        throw std::runtime_error("usage: nbor_peer_tests pysph|scipy");
    PythonPeer peer(name);
    print_message("%s\n", peer.version().c_str());

    std::vector<Case> cases = name == "pysph" ? pysph_cases() : scipy_cases();
    std::vector<CMUnitTest> tests;
    for (Case &test : cases) {
        test.peer = &peer;
        tests.push_back({test.name, test_case, nullptr, nullptr, &test});
    }
    return _cmocka_run_group_tests(argv[1], tests.data(), tests.size(), nullptr, nullptr);
} catch (const AbsentPeer &absence) {
    print_message("Skipped: %s\n", absence.what());
    return exit_skipped;
} catch (const std::exception &error) {
    print_error("%s\n", error.what());
    return 1;
}
