// Owned CUDA objects whose failures throw.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <vector>

namespace bench {

void require_cuda(cudaError_t error);

// The one stream of the benchmarks, non-blocking.
cudaStream_t stream();
void synchronize();

// Copies on the stream, and waits.
void copy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind);

template <class T>
std::vector<T> download(const T *on_device, size_t count) {
    std::vector<T> values(count);
    copy(values.data(), on_device, count * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
}

// Holds device memory until it is destroyed.
class DeviceArena {
  public:
    // Every byte starts as 0xFF, which is no valid index or count.
    template <class T>
    T *allocate(size_t count) {
        return static_cast<T *>(allocate_bytes(count * sizeof(T)));
    }

    template <class T>
    T *upload(const std::vector<T> &values) {
        T *on_device = allocate<T>(values.size());
        copy(on_device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
        return on_device;
    }

  private:
    void *allocate_bytes(size_t bytes);

    std::vector<std::unique_ptr<void, decltype(&cudaFree)>> blocks_;
};

class Graph {
  public:
    // Captures what the function queues on the stream.
    explicit Graph(const std::function<void()> &enqueue);

    // Launches it so many times in a row, then waits.
    void replay(int times) const;

  private:
    std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> graph_{nullptr,
                                                                            cudaGraphExecDestroy};
};

} // namespace bench
