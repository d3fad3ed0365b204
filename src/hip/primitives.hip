// Implements the scan and the sort with rocPRIM.
#include "src/hip/api.hpp"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>

namespace nbor::hip {

// rocPRIM checks its launches with hipGetLastError. Each call here first clears any error that the
// caller's own work left there, which would fail a good build.

template <class Sum>
Api::Status Api::scan(void *stream, void *scratch, size_t &scratch_bytes, const int32_t *counts,
                      Sum *sums, int64_t count) {
    forget_error();
    return rocprim::exclusive_scan(scratch, scratch_bytes, counts, sums, Sum{0},
                                   static_cast<size_t>(count), rocprim::plus<Sum>{},
                                   native(stream));
}

template Api::Status Api::scan(void *, void *, size_t &, const int32_t *, int32_t *, int64_t);
template Api::Status Api::scan(void *, void *, size_t &, const int32_t *, int64_t *, int64_t);

Api::Status Api::sort_pairs(void *stream, void *scratch, size_t &scratch_bytes, uint64_t *keys,
                            int32_t *values, uint64_t *sorted_keys, int32_t *sorted_values,
                            int64_t count, int bits) {
    forget_error();
    return rocprim::radix_sort_pairs(scratch, scratch_bytes, keys, sorted_keys, values,
                                     sorted_values, static_cast<uint32_t>(count), 0,
                                     static_cast<unsigned>(bits), native(stream));
}

} // namespace nbor::hip
