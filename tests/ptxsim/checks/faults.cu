// Planted faults. Usage: faults NAME 0|1. With 0 the same code runs without its fault.
#include <map>
#include <string>

#include "check.cuh"

using Kernel = void (*)(int *data, int fault);

__global__ void overrun(int *data, int fault) {
    data[threadIdx.x + fault] = 1; // faults.sh expects this line's number
}

__global__ void underrun(int *data, int fault) {
    data[int(threadIdx.x) - fault] = 1;
}

__global__ void misaligned(int *data, int fault) {
    *reinterpret_cast<long *>(data + fault) = 1;
}

__global__ void shared_overrun(int *data, int fault) {
    __shared__ volatile int first[64], second[64];
    second[threadIdx.x] = 2;
    first[threadIdx.x + fault] = 1;
    data[threadIdx.x] = first[threadIdx.x + fault] + second[threadIdx.x];
}

__global__ void local_overrun(int *data, int fault) {
    volatile int values[4] = {};
    data[threadIdx.x] = values[3 + fault];
}

__global__ void unwritten_global(int *data, int fault) {
    if (!fault || threadIdx.x != 5)
        data[threadIdx.x] = 0;
    atomicAdd(data + threadIdx.x, 1);
}

__global__ void unwritten_shared(int *data, int fault) {
    __shared__ int values[64];
    if (!fault || threadIdx.x != 5)
        values[threadIdx.x] = fault;
    __syncthreads();
    data[threadIdx.x] = values[63 - threadIdx.x];
}

__global__ void mask_without_self(int *data, int fault) {
    data[threadIdx.x] = __ballot_sync(~0U << fault, true);
}

__global__ void masks_differ(int *data, int fault) {
    data[threadIdx.x] = __ballot_sync(threadIdx.x == 0 && fault ? 3 : ~0U, true);
}

__global__ void absent_lane(int *data, int fault) {
    if (threadIdx.x < 16)
        data[threadIdx.x] = __shfl_sync(0xFFFF, threadIdx.x, 15 + fault);
}

// Lane 0 skips a block's barrier, and waits for lanes that are held there.
__global__ void skipped_barrier(int *data, int fault) {
    if (!fault || threadIdx.x != 0)
        __syncthreads();
    data[threadIdx.x] = __ballot_sync(~0U, true);
}

__global__ void endless_wait(int *data, int fault) {
    volatile int *flag = data;
    *flag = fault;
    while (*flag) {
    }
}

template <bool within_warp>
__global__ void race(int *data, int fault) {
    __shared__ int values[64];
    values[threadIdx.x] = 0;
    __syncthreads();
    values[threadIdx.x] = threadIdx.x;
    if (within_warp && !fault)
        __syncwarp();
    else if (!within_warp && !fault)
        __syncthreads();
    data[threadIdx.x] = values[threadIdx.x ^ (within_warp ? 1 : 32)];
}

// Threads may write the bytes of one word together, but only once its last writer is done.
__global__ void race_in_word(int *data, int fault) {
    __shared__ int words[64];
    words[threadIdx.x] = fault;
    if (!fault)
        __syncthreads();
    if (threadIdx.x % 4 != 0)
        reinterpret_cast<char *>(words)[threadIdx.x] = 1;
    __syncthreads();
    data[threadIdx.x] = words[63 - threadIdx.x];
}

__global__ void zero_divisor(int *data, int fault) {
    data[threadIdx.x] = int(threadIdx.x) / (1 - fault);
}

__global__ void unknown_instruction(int *data, int) {
    *data = __sad(threadIdx.x, 3, 4);
}

__global__ void unknown_modifier(int *data, int) {
    asm("add.sat.s32 %0, %1, 1;" : "=r"(*data) : "r"(threadIdx.x));
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    const std::string name = argv[1];
    const int fault = std::atoi(argv[2]);
    const std::map<std::string, Kernel> kernels = {
        {"overrun", overrun},
        {"underrun", underrun},
        {"misaligned", misaligned},
        {"shared_overrun", shared_overrun},
        {"local_overrun", local_overrun},
        {"unwritten_global", unwritten_global},
        {"unwritten_shared", unwritten_shared},
        {"mask_without_self", mask_without_self},
        {"masks_differ", masks_differ},
        {"absent_lane", absent_lane},
        {"skipped_barrier", skipped_barrier},
        {"endless_wait", endless_wait},
        {"race_in_warp", race<true>},
        {"race_in_block", race<false>},
        {"race_in_word", race_in_word},
        {"zero_divisor", zero_divisor},
        {"unknown_instruction", fault ? unknown_instruction : overrun},
        {"unknown_modifier", fault ? unknown_modifier : overrun}};
    int *data = nullptr;
    int on_host[65] = {};
    CHECK_CUDA(cudaMalloc(&data, 64 * sizeof(int)));
    if (kernels.count(name)) {
        kernels.at(name)<<<1, 64>>>(data, fault);
    } else if (name == "freed") {
        if (fault)
            CHECK_CUDA(cudaFree(data));
        overrun<<<1, 64>>>(data, 0);
    } else if (name == "host_pointer") {
        overrun<<<1, 64>>>(fault ? on_host : data, 0);
    } else if (name == "host_access") {
        *static_cast<volatile int *>(fault ? data : on_host) = 1;
    } else if (name == "long_copy") {
        cudaMemcpy(on_host, data, (64 + fault) * sizeof(int), cudaMemcpyDeviceToHost);
    } else if (name == "empty_grid") {
        overrun<<<1 - fault, 64>>>(data, 0);
    } else if (name == "too_much_shared") {
        overrun<<<1, 64, 48 * 1024 + fault>>>(data, 0);
    } else if (name == "allocation_in_capture" || name == "wait_in_capture") {
        cudaGraph_t graph = nullptr;
        CHECK_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
        if (fault && name == "wait_in_capture")
            cudaStreamSynchronize(cudaStreamPerThread);
        else if (fault)
            cudaMalloc(&data, 4);
        CHECK_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    } else {
        CHECK(name == "leak");
        if (fault)
            return 0;
    }
    CHECK_CUDA(cudaDeviceSynchronize());
    CHECK_CUDA(cudaFree(data));
}
