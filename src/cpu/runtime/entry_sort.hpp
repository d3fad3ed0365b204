// Sorts a few hundred or thousand entries on one thread.
#pragma once

#include <algorithm>

#include "src/cpu/runtime/kernels.hpp"

namespace nbor::cpu {

// An item has its key in the upper half, and the number of what it stands for in the lower one.
inline uint64_t sort_item(uint32_t key, int64_t number) {
    return uint64_t{key} << 32 | static_cast<uint32_t>(number);
}

// Sorts by key, stably. Returns `items` or `spare`, whichever holds the result.
uint64_t *sort_by_key(const Kernels &kernels, uint64_t *items, uint64_t *spare, int64_t count);

// Images of one particle have the same key. This orders them by shift_of(number).
template <class ShiftOf>
void order_images(uint64_t *items, int64_t count, const ShiftOf &shift_of) {
    for (int64_t end = 1; end < count; end++) {
        if ((items[end] ^ items[end - 1]) >> 32)
            continue;
        uint64_t *const begin = items + end - 1;
        while (end < count && !((items[end] ^ *begin) >> 32))
            end++;
        std::sort(begin, items + end, [&](uint64_t p, uint64_t q) {
            return shift_of(static_cast<uint32_t>(p)) < shift_of(static_cast<uint32_t>(q));
        });
    }
}

} // namespace nbor::cpu
