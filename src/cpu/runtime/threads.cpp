#include "src/cpu/runtime/threads.hpp"

#include <omp.h>

namespace nbor::cpu {
namespace {

constexpr int max_digit_bits = 12; // The cursors of one pass then stay in the first-level cache.

} // namespace

void Threads::enter(const nbor_options &options) {
    if (options.instruction_set != wished_instruction_set_)
        kernels_ = &kernels_for(options.instruction_set);
    wished_instruction_set_ = options.instruction_set;
    const bool nested = omp_get_active_level() >= omp_get_max_active_levels();
    const int wished = options.threads > 0 ? options.threads : omp_get_max_threads();
    threads_ = may_have_lost_threads() || nested ? 1 : smaller(wished, max_parts);
}

void Threads::counts_to_cursors(int32_t *cursors, int parts, int64_t buckets,
                                int32_t *starts) const {
    const int shares = smaller(parts, parts_for(buckets * parts / 4));
    std::array<int32_t, max_parts> totals; // Each share of the buckets has a total.
    in_intervals(buckets, shares, [&](Interval interval, int share) {
        int32_t total = 0;
        for (int part = 0; shares > 1 && part < parts; part++)
            total += std::reduce(cursors + part * buckets + interval.begin,
                                 cursors + part * buckets + interval.end);
        totals[share] = total;
    });
    in_intervals(buckets, shares, [=, &totals](Interval interval, int share) {
        int32_t place = std::reduce(totals.begin(), totals.begin() + share);
        for (int64_t bucket = interval.begin; bucket < interval.end; bucket++)
            for (int part = 0; part < parts; part++)
                place += std::exchange(cursors[part * buckets + bucket], place);
        if (!starts)
            return;
        std::copy(cursors + interval.begin, cursors + interval.end, starts + interval.begin);
        if (interval.end == buckets)
            starts[buckets] = place;
    });
}

void Threads::sort_pairs(uint64_t *keys, int32_t *values, uint64_t *sorted_keys,
                         int32_t *sorted_values, int64_t count, int bits, ScratchSpan scratch) {
    int32_t *const result = sorted_values;
    const int widest = count < 512 ? 6 : count < 8192 ? 10 : max_digit_bits;
    const auto passes = static_cast<int>(divide_up(bits, widest));
    const auto digit_bits = static_cast<int>(divide_up(bits, passes));
    const uint64_t mask = (uint64_t{1} << digit_bits) - 1;
    for (int shift = 0; shift < bits; shift += digit_bits) {
        distribute(
            count, parts_for(count), int64_t{1} << digit_bits,
            reinterpret_cast<int32_t *>(scratch.data), nullptr,
            [=](int64_t k) { return keys[k] >> shift & mask; },
            [=](int64_t k, int32_t place) {
                sorted_keys[place] = keys[k];
                sorted_values[place] = values[k];
            });
        std::swap(keys, sorted_keys);
        std::swap(values, sorted_values);
    }
    if (values != result)
        run(each(count, [=](int64_t k) {
            sorted_keys[k] = keys[k];
            sorted_values[k] = values[k];
        }));
}

int64_t Threads::sort_bytes(int64_t count) const {
    return int64_t{4} * parts_for(count) << max_digit_bits;
}

} // namespace nbor::cpu
