#include "device.hpp"

#include <stdexcept>
#include <string>

namespace bench {

void require_cuda(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    cudaGetLastError(); // or the next launch would be blamed too
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
}

cudaStream_t stream() {
    static cudaStream_t only = nullptr;
    if (!only)
        require_cuda(cudaStreamCreateWithFlags(&only, cudaStreamNonBlocking));
    return only;
}

void synchronize() {
    require_cuda(cudaStreamSynchronize(stream()));
}

void copy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    require_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream()));
    synchronize();
}

void *DeviceArena::allocate_bytes(size_t bytes) {
    void *block = nullptr;
    require_cuda(cudaMalloc(&block, bytes));
    blocks_.emplace_back(block, cudaFree);
    require_cuda(cudaMemsetAsync(block, 0xFF, bytes, stream()));
    return block;
}

Graph::Graph(const std::function<void()> &enqueue) {
    cudaGraph_t captured = nullptr;
    require_cuda(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
    try {
        enqueue();
    } catch (...) {
        // A stream left capturing would fail all later workloads.
        if (cudaStreamEndCapture(stream(), &captured) == cudaSuccess)
            cudaGraphDestroy(captured);
        cudaGetLastError();
        throw;
    }
    require_cuda(cudaStreamEndCapture(stream(), &captured));
    cudaGraphExec_t executable = nullptr;
    require_cuda(cudaGraphInstantiate(&executable, captured, 0));
    graph_.reset(executable);
    require_cuda(cudaGraphDestroy(captured));
}

void Graph::replay(int times) const {
    for (int time = 0; time < times; time++)
        require_cuda(cudaGraphLaunch(graph_.get(), stream()));
    synchronize();
}

} // namespace bench
