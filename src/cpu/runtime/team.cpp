#include "src/cpu/runtime/team.hpp"

#include <algorithm>
#include <array>

#include "lib/lists/finish.hpp"

namespace nbor::cpu {

void Team::sort(const Run &run) const {
    // Counting the smaller entries takes quadratic time, but no branches.
    constexpr int64_t longest = 2048;
    const ListView &list = run.list;
    if (run.count > longest) {
        sort_run(run, *this);
        return;
    }
    const auto count = static_cast<int32_t>(run.count);
    std::array<int32_t, longest + max_lanes> particles;
    std::array<int32_t, longest + max_lanes> ranks;
    std::array<int16_t, longest> order;
    for (int32_t k = 0; k < count; k++)
        particles[k] = list.particle(run.slot(k));
    kernels->count_smaller(particles.data(), count, ranks.data());

    // Images of one particle tie in that count, so they are then ordered by their shifts.
    std::array<int16_t, longest> sharing;
    std::fill_n(sharing.begin(), count, 0);
    for (int32_t k = 0; k < count; k++)
        order[ranks[k] + sharing[ranks[k]]++] = static_cast<int16_t>(k);
    for (int32_t rank = 0; list.stores_shifts() && rank < count; rank++)
        if (sharing[rank] > 1)
            std::sort(&order[rank], &order[rank] + sharing[rank], [&](int16_t p, int16_t q) {
                return list.shift(run.slot(p)) < list.shift(run.slot(q));
            });

    const auto permute = [&]<class T>(T *array) {
        std::array<T, longest> copy;
        for (int32_t k = 0; array && k < count; k++)
            copy[k] = array[run.slot(order[k])];
        for (int32_t k = 0; array && k < count; k++)
            array[run.slot(k)] = copy[k];
    };
    permute(list.neighbors);
    permute(list.shifts);
    permute(list.images);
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
