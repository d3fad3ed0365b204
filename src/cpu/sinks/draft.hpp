// A CSR list needs all counts before its first entry can be placed. To avoid a second search, the
// counting pass keeps what it finds as a draft: appended rows with one 32-bit word for each entry.
#pragma once

#include <optional>

#include "lib/base/storage.hpp"
#include "lib/lists/row_target.hpp"
#include "lib/search/view.hpp"

namespace nbor::cpu {

// A word holds the entry, and above it the shift as three signed digits. Adding words adds their
// shifts, as long as the result is in range.
struct WordFormat {
    int32_t entry_bits; // This is 32 if there are no shifts.
    int32_t digit_bits;

    // Returns none if the shifts do not fit beside the entries.
    static std::optional<WordFormat> of(const SearchJob &job, const RowTarget &target) {
        const double largest_shift = job.planned.summary.largest_shift;
        if (!target.with_shifts || largest_shift == 0)
            return WordFormat{32, 0};
        const int32_t entry_bits =
            highest_bit(static_cast<uint64_t>(job.view.sources.count) | 1) + 1;
        const int32_t digit_bits = highest_bit(static_cast<uint64_t>(largest_shift)) + 2;
        if (target.list.index_mask != UINT32_MAX || entry_bits + 3 * digit_bits > 32)
            return {};
        return WordFormat{entry_bits, digit_bits};
    }

    NBOR_INLINE bool has_shifts() const { return digit_bits > 0; }
    NBOR_INLINE uint32_t entry_mask() const { return UINT32_MAX >> (32 - entry_bits); }

    // The functions below require has_shifts().
    NBOR_INLINE int32_t word_of(Shift shift) const {
        const uint32_t digits = static_cast<uint32_t>(shift.a) +
                                (static_cast<uint32_t>(shift.b) << digit_bits) +
                                (static_cast<uint32_t>(shift.c) << 2 * digit_bits);
        return static_cast<int32_t>(digits << entry_bits);
    }
    NBOR_INLINE uint32_t code_of(Shift shift) const {
        return static_cast<uint32_t>(word_of(shift)) >> entry_bits & code_mask();
    }
    NBOR_INLINE uint32_t code_mask() const { return (1U << 3 * digit_bits) - 1; }
    NBOR_INLINE Shift shift_in(int32_t word) const {
        const int32_t half = 1 << (digit_bits - 1);
        const int32_t mask = 2 * half - 1;
        const int32_t digits = wrapping_sum(word, word_of({half, half, half})) >> entry_bits;
        return {(digits & mask) - half, (digits >> digit_bits & mask) - half,
                (digits >> 2 * digit_bits & mask) - half};
    }
};

struct Draft {
    WordFormat format;
    int64_t capacity;
    int64_t *offsets;
    int32_t *words;

    // Returns the target for a counting pass that also writes this draft.
    RowTarget instead_of(RowTarget count) const {
        count.placement = Placement::appended;
        count.list.offsets = offsets;
        count.list.neighbors = words;
        count.list.capacity = capacity;
        count.list.log = nullptr;
        count.with_shifts = format.has_shifts();
        return count;
    }
};

// Says which arrays of a list are written with stores that bypass the cache.
enum class Streamed { nothing, vectors, all };

// A core is fastest when it mixes cached and streaming stores, as long as the cached arrays fit.
inline Streamed streamed_arrays(const ListView &list, int64_t entries) {
    constexpr int64_t cached_bytes = 8 << 20;
    const int64_t integers = entries * (4 + (list.shifts ? 12 : 0));
    const int64_t vectors = list.vectors && list.vectors.precision == NBOR_F64 ? 24 * entries : 0;
    return integers > cached_bytes             ? Streamed::all
           : integers + vectors > cached_bytes ? Streamed::vectors
                                               : Streamed::nothing;
}

struct CsrJob {
    static constexpr int64_t block = 256;

    const SearchView &view;
    double largest_shift;
    const ListView &list;
    Draft draft;
    bool finishes; // The job also adds the outputs that follow from (i, j, S).
    Streamed streamed;
};

class DraftStore {
  public:
    explicit DraftStore(Pool &pool) : pool_(pool), offsets_(pool), words_(pool) {}

    // A draft would double the memory of a list that has only indices, so large ones go without.
    void configure(const nbor_options &options) {
        const bool is_wide = options.outputs & (NBOR_SHIFTS | NBOR_VECTORS);
        most_entries_ = options.layout != NBOR_CSR || (options.outputs & NBOR_IMAGES) ? -1
                        : is_wide                                                     ? INFINITY
                                                                                      : 0x1p22;
    }

    bool is_wanted() const { return most_entries_ >= 0; }

    // Reserves the draft before a counting pass. Returns false if there is to be no draft.
    bool prepare(int64_t rows, double expected_entries, WordFormat format) {
        view_.format = format;
        return reserve(rows, counted_ >= 0 ? counted_ : expected_entries);
    }

    // After a counting pass, frees the draft if the list needs its memory, or grows it for the next
    // build. Returns whether the draft is complete and still held.
    bool settle(const ListView &list, const PassCounters &counters, bool drafted) {
        counted_ = static_cast<double>(counters.entries);
        if (counters.entries > list.capacity && !has_room(counted_, list.rows)) {
            release();
            return false;
        }
        if (drafted && counters.slots <= view_.capacity)
            return true;
        // The gaps between threads' rows may be what overflowed.
        view_.capacity = 0;
        reserve(list.rows, counted_);
        return false;
    }

    const Draft &view() const { return view_; }

  private:
    bool reserve(int64_t rows, double entries) {
        const double needed = 1.15 * entries + 4096;
        // A draft that held the last count is kept, so that repeating a build allocates nothing.
        const bool held = entries <= static_cast<double>(view_.capacity) && words_.data() &&
                          8 * rows <= offsets_.bytes();
        if (entries > most_entries_ || (!held && !has_room(needed, rows))) {
            release();
            return false;
        }
        view_.words = words_.reserve(held ? 0 : static_cast<int64_t>(needed),
                                     static_cast<int64_t>(1.25 * needed));
        view_.capacity = words_.bytes() / 4 - 64; // Whole vectors are loaded past a row's end.
        view_.offsets = offsets_.reserve(rows);
        return true;
    }

    void release() {
        offsets_.release();
        words_.release();
    }

    // Returns whether the draft fits beside a list with every output and its trimmed copy.
    bool has_room(double entries, int64_t rows) {
        const double wanted = smaller(128 * entries + 16 * static_cast<double>(rows), 0x1p60);
        return wanted <= static_cast<double>(pool_.room(static_cast<int64_t>(wanted)));
    }

    Pool &pool_;
    Buffer<int64_t> offsets_;
    Buffer<int32_t> words_;
    Draft view_{};
    double most_entries_ = -1;
    double counted_ = -1; // The last build counted this many entries.
};

} // namespace nbor::cpu
