#include "src/cpu/runtime/entry_sort.hpp"

#include <array>
#include <bit>
#include <utility>

namespace nbor::cpu {
namespace {

// Counting the smaller keys takes quadratic time, but has no branches and no tables to clear.
constexpr int32_t most_counted = 64;

void sort_by_counting(const Kernels &kernels, const uint64_t *items, uint64_t *out, int32_t count) {
    std::array<int32_t, most_counted + max_lanes> keys;
    std::array<int32_t, most_counted + max_lanes> ranks;
    std::array<uint8_t, most_counted> ties{};
    for (int32_t k = 0; k < count; k++)
        keys[k] = static_cast<int32_t>(items[k] >> 32) ^ INT32_MIN;
    kernels.count_smaller(keys.data(), count, ranks.data());
    for (int32_t k = 0; k < count; k++)
        out[ranks[k] + ties[ranks[k]]++] = items[k];
}

constexpr int most_digit_bits = 11;

// Distributes the items by the digit at `shift` of their key less `lowest`.
void distribute(const uint64_t *items, uint64_t *out, int64_t count, uint64_t lowest, int shift,
                int bits) {
    const uint32_t mask = (1U << bits) - 1;
    std::array<uint32_t, 1 << most_digit_bits> starts;
    std::fill_n(starts.begin(), mask + 1, 0);
#pragma GCC unroll 4
    for (int64_t k = 0; k < count; k++)
        starts[(items[k] - lowest) >> shift & mask]++;
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (uint32_t digit = 0; digit <= mask; digit++)
        sum += std::exchange(starts[digit], sum);
#pragma GCC unroll 4
    for (int64_t k = 0; k < count; k++)
        out[starts[(items[k] - lowest) >> shift & mask]++] = items[k];
}

} // namespace

uint64_t *sort_by_key(const Kernels &kernels, uint64_t *items, uint64_t *spare, int64_t count) {
    if (count <= most_counted) {
        sort_by_counting(kernels, items, spare, static_cast<int32_t>(count));
        return spare;
    }
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (int64_t k = 0; k < count; k++) {
        low = smaller(low, static_cast<uint32_t>(items[k] >> 32));
        high = larger(high, static_cast<uint32_t>(items[k] >> 32));
    }
    // A digit has at most about twice as many values as there are items.
    const auto bits = static_cast<int>(std::bit_width(high - low));
    const int widest = smaller(highest_bit(count) + 2, most_digit_bits);
    const auto passes = static_cast<int>(divide_up(bits, widest));
    for (int pass = 0; pass < passes; pass++) {
        const int from = bits * pass / passes;
        distribute(items, spare, count, sort_item(low, 0), 32 + from,
                   bits * (pass + 1) / passes - from);
        std::swap(items, spare);
    }
    return items;
}

} // namespace nbor::cpu
