// Copies or adds any array of the caller's into another order, for nbor_reorder.
#pragma once

#include <type_traits>

#include "lib/base/loops.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

// The job's strides must have their defaults filled in.
template <class Word>
struct ReorderElement {
    nbor_reordering job;
    int64_t words; // Each element has this many values of type Word.
    int32_t index_base;

    NBOR_INLINE void operator()(int64_t k) const { move(k, 0, words); }

    NBOR_INLINE void move(int64_t k, int64_t first_word, int64_t end_word) const {
        const int64_t from = job.from ? job.from[k] - index_base : k;
        const int64_t to = job.to ? job.to[k] - index_base : k;
        const char *in = static_cast<const char *>(job.source) + from * job.source_stride;
        auto *out = reinterpret_cast<Word *>(static_cast<char *>(job.destination) +
                                             to * job.destination_stride);
        for (int64_t word = first_word; word < end_word; word++) {
            const Word value = load<Word>(in + word * static_cast<int64_t>(sizeof(Word)));
            out[word] = std::is_integral_v<Word> ? value : static_cast<Word>(out[word] + value);
        }
    }
};

// On the host, a loop over a few words of unknown number costs more than moving them.
template <class Word, int words>
struct ReorderShortElement {
    ReorderElement<Word> element;

    NBOR_INLINE void operator()(int64_t k) const { element.move(k, 0, words); }
};

// Each item moves one word, so that a GPU's neighboring threads touch neighboring bytes.
template <class Word>
struct ReorderWord {
    ReorderElement<Word> element;

    NBOR_INLINE void operator()(int64_t item) const {
        const int64_t word = item % element.words;
        element.move(item / element.words, word, word + 1);
    }
};

// Integer words are copied, and real ones added.
template <class Executor>
void queue_reordering(Executor &executor, const nbor_reordering &job, int32_t index_base) {
    const auto run = [&]<class Word>(Word word) {
        const ReorderElement<Word> element{
            job, job.element_bytes / static_cast<int64_t>(sizeof word), index_base};
        if constexpr (Executor::queues)
            executor.run(each(job.count * element.words, ReorderWord<Word>{element}));
        else if (element.words == 1)
            executor.run(each(job.count, ReorderShortElement<Word, 1>{element}));
        else if (element.words == 3)
            executor.run(each(job.count, ReorderShortElement<Word, 3>{element}));
        else
            executor.run(each(job.count, element));
    };
    const uint64_t offsets = reinterpret_cast<uintptr_t>(job.destination) |
                             static_cast<uint64_t>(job.element_bytes | job.destination_stride);
    if (job.operation == NBOR_ADD_F64)
        run(double{});
    else if (job.operation == NBOR_ADD_F32)
        run(float{});
    else if (offsets % 8 == 0)
        run(uint64_t{});
    else if (offsets % 4 == 0)
        run(uint32_t{});
    else
        run(uint8_t{});
}

} // namespace nbor
