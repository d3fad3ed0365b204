// The profile of kernels whose costs can be worked out.
#include <cmath>

#include <ptxsim.h>

#include "check.cuh"

__global__ void gather(const float *in, float *out, int stride) {
    __shared__ float staged[32 * 32];
    staged[threadIdx.x * stride] = in[threadIdx.x * stride];
    __syncwarp();
    atomicAdd(out, staged[(31 - threadIdx.x) * stride]);
}

template <int unrolling>
__global__ void recur(double *values, int steps) {
    double x = values[threadIdx.x];
#pragma unroll unrolling
    for (int step = 0; step < steps; ++step)
        x = fma(x, x, 0.125);
    values[threadIdx.x] = x;
}

__global__ void divide(double *values, int steps) {
    double x = values[threadIdx.x];
#pragma unroll 1
    for (int step = 0; step < steps; ++step)
        x = 3 / x;
    values[threadIdx.x] = x;
}

// Its 40 doubles need 80 registers.
template <int registers>
__global__ void __maxnreg__(registers) rotate(double *values, int steps) {
    constexpr int count = 40;
    double x[count];
#pragma unroll
    for (int k = 0; k < count; ++k)
        x[k] = values[k];
#pragma unroll 1
    for (int step = 0; step < steps; ++step)
#pragma unroll
        for (int k = 0; k < count; ++k)
            x[k] *= x[(k + 1) % count];
#pragma unroll
    for (int k = 0; k < count; ++k)
        values[k] = x[k];
}

template <class Work>
ptxsim_totals profile(Work work) {
    ptxsim_begin();
    work();
    return ptxsim_end(0, 1);
}

int main() {
    const Array<float> in(32 * 32, 1), out(1, 0);
    for (const int stride : {1, 2, 32}) {
        const ptxsim_totals totals = profile([&] { gather<<<3, 32>>>(in.data, out.data, stride); });
        CHECK(totals.launches == 1 && totals.atomics == 3 * 32 && totals.sectors_written == 3);
        CHECK(totals.sectors_read == 3 * std::min(4 * stride, 32));
        CHECK(totals.bank_conflicts == 3 * 2 * (stride - 1));
    }

    // Each step is one DFMA for each of two warps, however the loop is unrolled.
    const Array<double> values(64, 0.25);
    for (const auto kernel : {recur<1>, recur<4>, recur<16>}) {
        const ptxsim_totals totals = profile([&] { kernel<<<1, 64>>>(values.data, 1600); });
        CHECK(std::abs(totals.fp64_instructions / (2 * 1600) - 1) < 0.02);
        CHECK(totals.sass_instructions > 2 * 1600 && totals.sass_instructions < 5 * 2 * 1600);
    }

    const ptxsim_totals roomy = profile([&] { rotate<128><<<1, 1>>>(values.data, 100); });
    CHECK(roomy.busiest_stack_bytes == 0 && roomy.busiest_local_requests == 0);
    // At least 24 doubles do not fit, and each step loads and stores them.
    const ptxsim_totals tight = profile([&] { rotate<32><<<1, 1>>>(values.data, 100); });
    CHECK(tight.busiest_registers <= 32 && tight.busiest_stack_bytes >= 24 * 8);
    CHECK(tight.busiest_local_requests >= 2 * 24 * 100);

    // A division is one PTX instruction, and about eight FP64 ones without its slow path.
    const ptxsim_totals totals = profile([&] { divide<<<1, 32>>>(values.data, 1000); });
    CHECK(totals.ptx_instructions > 4 * 1000 && totals.ptx_instructions < 5.1 * 1000);
    CHECK(totals.fp64_instructions >= 6 * 1000 && totals.fp64_instructions <= 10 * 1000);
}
