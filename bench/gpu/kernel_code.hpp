#pragma once

// For functions that nvcc compiles for kernels, and other compilers for the host.
#ifdef __CUDACC__
#define BENCH_KERNEL_CODE __device__ __forceinline__
#else
#define BENCH_KERNEL_CODE inline
#endif
