// Holds a group's hits in shared memory until there are enough to be expanded into entries.
#pragma once

#include "lib/search/hits.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

// An Entry is what a hit on one candidate puts in a row.
template <bool with_shifts>
struct Entry {
    int32_t neighbor;
};

template <>
struct alignas(16) Entry<true> {
    int32_t neighbor;
    Shift shift; // This is Hits::shift, which lacks the wraps of the row's particle.
};

// A word holds the hits on as many candidates as the warp has lanes. Each lane writes one element
// of both arrays.
template <class Runtime, bool with_shifts>
struct HitWord {
    Entry<with_shifts> entries[Runtime::width];
    typename Runtime::Mask masks[Runtime::width];
};

// The buffer fills from its last word to its first, since a mask's highest bit is the cheapest to
// find. A row gets its entries in the order of their words, wherever the buffer was emptied.
template <class Runtime, bool with_shifts, int capacity>
class HitBuffer {
  public:
    static_assert(capacity >= 1 && capacity <= 32);
    using Mask = typename Runtime::Mask;
    using Word = HitWord<Runtime, with_shifts>;

    // Gives one lane's entries, one after the other.
    class Reader {
      public:
        NBOR_KERNEL_CODE explicit Reader(const HitBuffer &buffer)
            : words_(buffer.words_), lane_(buffer.lane_),
              unread_(buffer.with_hits_ << buffer.free_) {}

        NBOR_KERNEL_CODE Entry<with_shifts> next() {
            // In nearly every step some lane needs a new word, so a branch would only add work.
            unread_ = toggled_if(mask_ == 0, unread_, word_bit_);
            const int number = highest_bit32(unread_);
            word_bit_ = 1U << number;
            const Word &word = words_[number];
            const Mask whole = word.masks[lane_];
            mask_ = mask_ != 0 ? mask_ : whole;
            return word.entries[Warp<Runtime>::take_highest(mask_)];
        }

      private:
        const Word *words_;
        int lane_;
        uint32_t unread_;
        uint32_t word_bit_ = 0; // This bit of unread_ stands for the word of mask_.
        Mask mask_ = 0;
    };

    NBOR_KERNEL_CODE HitBuffer(Word *words, int lane) : words_(words), lane_(lane) {}

    NBOR_KERNEL_CODE void add(Mask mask, const Entry<with_shifts> &entry) {
        Word &word = words_[--free_];
        word.entries[lane_] = entry;
        word.masks[lane_] = mask;
        with_hits_ = 2 * with_hits_ + static_cast<uint32_t>(smaller<Mask>(mask, 1));
        hits_ += Warp<Runtime>::popcount(mask);
    }

    NBOR_KERNEL_CODE void clear() {
        free_ = capacity;
        with_hits_ = 0;
        hits_ = 0;
    }

    NBOR_KERNEL_CODE bool is_full() const { return free_ == 0; }
    NBOR_KERNEL_CODE int word_count() const { return capacity - free_; }
    // Word 0 is the oldest.
    NBOR_KERNEL_CODE const Word &word(int k) const { return words_[capacity - 1 - k]; }
    // Returns how many hits the buffer holds for this lane's row.
    NBOR_KERNEL_CODE uint32_t hits() const { return hits_; }

  private:
    Word *words_;
    int lane_;
    int free_ = capacity;
    // This has a bit for each word in which this lane's mask is not empty, the oldest word highest.
    uint32_t with_hits_ = 0;
    uint32_t hits_ = 0;
};

} // namespace nbor::gpu
