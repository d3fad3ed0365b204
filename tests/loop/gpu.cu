// The GPU's pair loop. hipcc compiles this file too.
#include <nbor/gpu_pair_loop.hpp>

#include "suite.hpp"

namespace {

using namespace loop_test;

template <class Real>
using OnDevice = Trial<nbor::GpuPairLoop<Real>, NBOR_DEVICE>;

#if !defined(__HIPCC__)
void require(cudaError_t error) {
    expect(error == cudaSuccess, cudaGetErrorString(error));
}

// The graph's update finds the tiles stale, and builds them anew.
void test_a_step_in_a_graph() {
    Case given = liquid(0);
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    given.options.stream = stream;
    {
        OnDevice<float> trial(given);
        const Result expected = trial.run(LennardJones{});
        trial.system.positions = trial.put(liquid(1).positions);
        double *forces = trial.zero_forces();
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t step = nullptr;
        require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        trial.loop.enqueue(trial.system);
        trial.loop.add_forces(trial.system, LennardJones{}, forces);
        require(cudaStreamEndCapture(stream, &graph));
        require(cudaGraphInstantiate(&step, graph, 0));
        require(cudaGraphLaunch(step, stream));
        trial.loop.context().wait();
        expect(trial.loop.context().statistics().builds == 2, "the graph did not build");
        expect_close({trial.take_forces(forces), expected.sums}, expected, 2e-6);
        require(cudaGraphExecDestroy(step));
        require(cudaGraphDestroy(graph));
    }
    require(cudaStreamDestroy(stream));
}
#endif

} // namespace

int main() try {
    test_all<OnDevice<float>>("mixed precision", 30, 3e-6);
    test_all<OnDevice<double>>("double precision", 15, 1e-12);
#if !defined(__HIPCC__)
    test_a_step_in_a_graph();
#endif
    std::printf("passed\n");
} catch (const nbor::Error &error) {
    const bool has_no_gpu = error.status() == NBOR_NO_DEVICE;
    std::printf("%s: %s\n", has_no_gpu ? "skipped" : "failed", error.what());
    return has_no_gpu ? 77 : 1;
} catch (const std::exception &error) {
    std::printf("failed: %s\n", error.what());
    return 1;
}
