// A stable sort of the particles by keys of up to 128 bits, a word at a time.
#pragma once

#include "lib/slots.hpp"

namespace nbor {

// In the sort's scratch.
struct Sorted {
    const int32_t *order;
    Keys keys;
};

// One word of each key, in the order so far.
template <class KeyOf>
struct MakeKeys {
    static constexpr int weight = 4;

    const int32_t *gate;
    KeyOf key_of;
    const int32_t *order;
    bool high;
    uint64_t *keys;
    int32_t *particles;

    NBOR_INLINE void operator()(int64_t k) const {
        if (!*gate)
            return;
        const int32_t i = order ? order[k] : static_cast<int32_t>(k);
        const CellKey key = key_of(i);
        keys[k] = static_cast<uint64_t>(high ? key >> 64 : key);
        particles[k] = i;
    }
};

template <class Executor>
int64_t key_sort_bytes(const Executor &executor, int64_t count) {
    return 24 * padded(count) + executor.sort_bytes(count);
}

// With no bits, the particles are taken to be in order. The sorts run even while the gate is
// closed, which is why they write only to scratch.
template <class Executor, class KeyOf>
Sorted sort_by_key(Executor &executor, const int32_t *gate, const KeyOf &key_of, int64_t count,
                   int32_t bits, char *scratch) {
    const int64_t n = padded(count);
    auto *keys = reinterpret_cast<uint64_t *>(scratch);
    auto *particles = reinterpret_cast<int32_t *>(keys + 2 * n);
    int32_t *order = particles + n;
    const auto make_keys = [&](const int32_t *so_far, bool high) {
        executor.each(count, MakeKeys<KeyOf>{gate, key_of, so_far, high, keys, particles});
    };
    const auto sort = [&](int32_t word_bits) {
        executor.sort_pairs(keys, particles, keys + n, order, count, word_bits, order + n);
    };
    make_keys(nullptr, false);
    if (bits == 0)
        return {particles, {keys, nullptr}};
    sort(smaller(bits, 64));
    if (bits <= 64)
        return {order, {keys + n, nullptr}};
    make_keys(order, true);
    sort(bits - 64);
    make_keys(order, false);
    return {order, {keys, keys + n}};
}

} // namespace nbor
