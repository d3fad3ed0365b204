// The CPU's pair loop, with the vectors that the compiler's flags allow.
#include <nbor/pair_loop.hpp>

#include "suite.hpp"

namespace {

using namespace loop_test;

template <class Loop>
using OnHost = Trial<Loop, NBOR_HOST>;

void test_results_repeat() {
    using Mixed = OnHost<nbor::PairLoop<float>>;
    const Result first = Mixed(liquid(0)).run(LennardJones{});
    for (int round = 0; round < 5; round++)
        expect_close(Mixed(liquid(0)).run(LennardJones{}), first, 0);
    Case alone = liquid(0);
    alone.options.threads = 1;
    expect_close(Mixed(alone).run(LennardJones{}), first, 1e-12);
    expect_close(OnHost<nbor::PairLoop<double>>(alone).run(LennardJones{}), first, 2e-6);
}

} // namespace

int main() try {
    test_all<OnHost<nbor::PairLoop<float>>>("mixed precision", 90, 3e-6);
    test_all<OnHost<nbor::PairLoop<double>>>("double precision", 60, 1e-12);
    test_random_cases<OnHost<nbor::PairLoop<float>>, AllMath<false>>(60, 3e-6);
#if HWY_TARGET == HWY_AVX2
    // These spread a tile as 16 floats do, and as 2 doubles do.
    test_random_cases<OnHost<nbor::PairLoop<float, 4>>>(60, 3e-6);
    test_random_cases<OnHost<nbor::PairLoop<double, 8>>>(30, 1e-12);
#endif
    test_results_repeat();
    std::printf("passed with %d floats in a vector\n", nbor::HWY_NAMESPACE::Math<float>::lanes);
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
