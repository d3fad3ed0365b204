// Sorts the particles stably by keys of up to 128 bits, 64 bits at a time.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/index/sorted_particles.hpp"

namespace nbor {

// The result points into the sort's own arrays.
struct Sorted {
    const int32_t *order;
    Keys keys;
};

struct GatherWords {
    const uint64_t *by_particle;
    const int32_t *order;
    uint64_t *words;
    int32_t *particles;

    NBOR_INLINE void operator()(int64_t k) const {
        particles[k] = order[k];
        words[k] = by_particle[order[k]];
    }
};

struct KeySort {
    int32_t count;
    int32_t bits; // With no bits, the particles are taken to be in order already.
    uint64_t *words, *sorted_words;
    int32_t *particles, *order;
    Keys wide; // This holds each particle's whole key, if keys have over 64 bits.
    ScratchSpan scratch;

    template <class Executor>
    static KeySort in(Buffer<char> &storage, const Executor &executor, int32_t count,
                      int32_t bits) {
        KeySort sort{};
        sort.count = count;
        sort.bits = bits;
        carve(storage, [&](Carver &carver) {
            sort.words = carver.take<uint64_t>(count);
            sort.sorted_words = carver.take<uint64_t>(count);
            sort.particles = carver.take<int32_t>(count);
            sort.order = carver.take<int32_t>(count);
            if (bits > 64)
                sort.wide = {carver.take<uint64_t>(count), carver.take<uint64_t>(count)};
            sort.scratch = carver.take_scratch(executor.sort_bytes(count));
        });
        return sort;
    }

    NBOR_INLINE void set_key(int32_t i, CellKey key) const {
        words[i] = static_cast<uint64_t>(key);
        particles[i] = i;
        if (!wide.low)
            return;
        wide.low[i] = static_cast<uint64_t>(key);
        wide.high[i] = static_cast<uint64_t>(key >> 64);
    }

    // The sorts run even while the gate is closed. So every key must be set even then, and the
    // sorts write only to this object's arrays.
    template <class Executor>
    Sorted queue(Executor &executor, Gate gate) const {
        if (bits == 0)
            return {particles, {words, nullptr}};
        executor.sort_pairs(words, particles, sorted_words, order, count, smaller(bits, 64),
                            scratch);
        if (bits <= 64)
            return {order, {sorted_words, nullptr}};
        executor.run(each(count, GatherWords{wide.high, order, words, particles}, gate));
        executor.sort_pairs(words, particles, sorted_words, order, count, bits - 64, scratch);
        executor.run(each(count, GatherWords{wide.low, order, words, particles}, gate));
        return {order, {words, sorted_words}};
    }
};

} // namespace nbor
