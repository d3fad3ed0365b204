// A row in a few bytes, so that lists can be compared without copying them from the device.
#pragma once

#include <nbor.h>

#include <vector>

#include "kernel_code.hpp"

namespace bench {

struct RowDigest {
    int32_t count = 0;
    uint64_t hash = 0; // of the entries and their shifts, in any order

    bool operator==(const RowDigest &) const = default;
};

BENCH_KERNEL_CODE RowDigest digest_row(const nbor_list &list, int64_t i) {
    constexpr uint64_t odd = 0x9E3779B97F4A7C15U;
    RowDigest row{list.counts[i], 0};
    for (int32_t k = 0; k < row.count; k++) {
        const int64_t slot = list.offsets[i] + k * list.stride;
        if (slot < 0 || slot >= list.slots)
            return {-1, 0}; // a wrong list must not cost the device
        auto word = static_cast<uint64_t>(list.neighbors[slot]) + 1;
        for (int axis = 0; list.shifts && axis < 3; axis++)
            word = word * odd + static_cast<uint64_t>(list.shifts[3 * slot + axis]);
        word *= odd;
        row.hash += (word ^ word >> 32) * odd;
    }
    return row;
}

std::vector<RowDigest> digest_on_host(const nbor_list &list);
std::vector<RowDigest> digest_on_device(const nbor_list &list);

} // namespace bench
