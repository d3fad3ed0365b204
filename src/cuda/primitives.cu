// Implements the scan and the sort with CUB.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "src/cuda/api.hpp"

namespace nbor::cuda {

// CUB fails with whatever error cudaGetLastError holds, and libnbor.a shares that state with the
// caller. So each call here first clears it.

// ExclusiveSum would not do: the type of the initial value is what makes the sums 64-bit.
template <class Sum>
Api::Status Api::scan(void *stream, void *scratch, size_t &scratch_bytes, const int32_t *counts,
                      Sum *sums, int64_t count) {
    forget_error();
    return cub::DeviceScan::ExclusiveScan(scratch, scratch_bytes, counts, sums,
                                          ::cuda::std::plus<Sum>{}, Sum{0}, count, native(stream));
}

template Api::Status Api::scan(void *, void *, size_t &, const int32_t *, int32_t *, int64_t);
template Api::Status Api::scan(void *, void *, size_t &, const int32_t *, int64_t *, int64_t);

// The values are int32_t indices, so their count fits 32 bits.
Api::Status Api::sort_pairs(void *stream, void *scratch, size_t &scratch_bytes, uint64_t *keys,
                            int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                            int64_t count, int bits) {
    forget_error();
    return cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, sorted_keys, values,
                                           sorted_values, static_cast<uint32_t>(count), 0, bits,
                                           native(stream));
}

} // namespace nbor::cuda
