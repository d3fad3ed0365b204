#include "src/cpu/runtime/team.hpp"

#include <algorithm>
#include <array>

#include "lib/lists/sort_rows.hpp"
#include "src/cpu/runtime/entry_sort.hpp"

namespace nbor::cpu {

void Team::sort(const Run &run) const {
    constexpr int64_t longest = max_nearest;
    const ListView &list = run.list;
    if (run.count > longest) {
        sort_in_place(run, *this);
        return;
    }
    const auto count = static_cast<int32_t>(run.count);
    std::array<uint64_t, longest> items;
    std::array<uint64_t, longest> spare;
    for (int32_t k = 0; k < count; k++)
        items[k] = sort_item(list.sort_key(list.neighbors[run.slot(k)]), k);
    uint64_t *order = sort_by_key(*kernels, items.data(), spare.data(), count);
    if (list.stores_shifts())
        order_images(order, count, [&](int64_t k) { return list.shift(run.slot(k)); });

    // Each array is permuted one word at a time, through the items that are free.
    auto *copy = order == items.data() ? spare.data() : items.data();
    const auto permute = [&]<class T>(T *array, int64_t words) {
        for (int64_t word = 0; array && word < words; word++) {
            for (int32_t k = 0; k < count; k++)
                copy[k] = array[words * run.slot(static_cast<uint32_t>(order[k])) + word];
            for (int32_t k = 0; k < count; k++)
                array[words * run.slot(k) + word] = static_cast<T>(copy[k]);
        }
    };
    permute(list.neighbors, 1);
    permute(reinterpret_cast<int32_t *>(list.shifts), 3);
    permute(list.images, 1);
}

void Team::select_nearest(Found *found, int32_t count, int32_t wanted, Found *out) const {
    constexpr int32_t longest = 512;
    wanted = smaller(wanted, count);
    if (count > longest) {
        std::nth_element(found, found + wanted, found + count);
        std::sort(out, std::copy_n(found, wanted, out));
        return;
    }
    // The high 32 bits of d2 rank nearly all entries. Those that tie are inserted in order.
    std::array<int32_t, longest + max_lanes> words;
    std::array<int32_t, longest + max_lanes> ranks;
    std::array<int16_t, longest> sharing;
    for (int32_t k = 0; k < count; k++)
        words[k] = static_cast<int32_t>(to_bits(found[k].d2) >> 32);
    kernels->count_smaller(words.data(), count, ranks.data());
    std::fill_n(sharing.begin(), count, 0);
    for (int32_t k = 0; k < count; k++) {
        int32_t rank = ranks[k] + sharing[ranks[k]]++;
        for (; rank > ranks[k] && found[k] < out[rank - 1]; rank--)
            out[rank] = out[rank - 1];
        out[rank] = found[k];
    }
}

} // namespace nbor::cpu
