// This sink makes a list. Depending on the pass's placement, it counts the hits and keeps them,
// writes rows from what an earlier pass kept, or counts and writes at once.
#pragma once

#include "lib/lists/row_target.hpp"
#include "src/gpu/sinks/kept_hits.hpp"
#include "src/gpu/sinks/row_writer.hpp"

namespace nbor::gpu {

struct ListTarget : RowTarget {
    const Shift *row_wraps; // These wraps are indexed by particle, and are read only for shifts.
    KeptHits kept;
};

template <class Runtime, bool with_shifts, int scratch_bytes>
class ListSink {
  public:
    static constexpr bool wants_shifts = with_shifts;
    using Mask = typename Runtime::Mask;
    using Target = ListTarget;
    using Word = HitWord<Runtime, with_shifts>;
    static constexpr int capacity = scratch_bytes / sizeof(Word);

    struct Scratch {
        Word words[capacity];
    };

    NBOR_KERNEL_CODE ListSink(const Target &target, Scratch &scratch, const Warp<Runtime> &warp)
        : target_(target), warp_(warp), buffer_(scratch.words, warp.lane) {}

    NBOR_KERNEL_CODE bool open_batch(int32_t batch) {
        if (target_.placement == Placement::at_offsets)
            return !target_.kept.storage || !write_kept(target_.kept.chain_of(batch));
        keeper_.open(batch);
        return !warp_.any(target_.is_past_limit());
    }

    NBOR_KERNEL_CODE void open_group(int32_t row) {
        row_ = row;
        count_ = 0;
    }

    NBOR_KERNEL_CODE void take(const Hits<Mask> &hits) {
        Entry<with_shifts> entry{};
        entry.neighbor = target_.list.entry_of(hits.candidate, hits.marks);
        if constexpr (with_shifts)
            entry.shift = hits.shift;
        buffer_.add(hits.mask, entry);
        if (buffer_.is_full())
            flush();
    }

    NBOR_KERNEL_CODE void close_group() {
        if (buffer_.word_count() > 0)
            flush();
        if (target_.placement != Placement::at_offsets)
            record_counts();
    }

    NBOR_KERNEL_CODE void close_batch() {
        if (target_.only_counts())
            keeper_.close(target_.kept, warp_);
    }

  private:
    static constexpr uint32_t too_long = max_row_entries + 1;

    NBOR_KERNEL_CODE void flush() {
        if (target_.only_counts())
            keeper_.keep(target_.kept, buffer_, row_, !warp_.any(count_ > 0), warp_);
        else
            write_buffer();
        count_buffer();
    }

    NBOR_KERNEL_CODE void count_buffer() {
        count_ = smaller(count_ + buffer_.hits(), too_long);
        buffer_.clear();
    }

    NBOR_KERNEL_CODE void write_buffer() const {
        const ListView &list = target_.list;
        RowRun run{};
        if (buffer_.hits() > 0) {
            const RowRoom whole = target_.room_of(row_);
            const auto room = static_cast<uint32_t>(smaller<int64_t>(whole.size, too_long));
            run = {whole.first + count_ * list.stride,
                   smaller(buffer_.hits(), room - smaller(count_, room)), row_,
                   with_shifts ? target_.row_wraps[row_] : Shift{}};
        }
        warp_.sync();
        RowWriter<with_shifts>{list, *target_.faults}.write(run, buffer_, warp_);
        warp_.sync();
    }

    // Writes a batch's rows from its chain of records. Returns false if the batch was not kept.
    NBOR_KERNEL_CODE bool write_kept(int64_t address) {
        using Record = KeptHits::Record<Runtime::width>;
        if (address == KeptHits::not_kept)
            return false;
        while (address != KeptHits::end_of_chain) {
            const auto *record = reinterpret_cast<const Record *>(target_.kept.storage + address);
            if (record->opens_group)
                open_group(record->rows[warp_.lane]);
            const auto *words = reinterpret_cast<const Word *>(record + 1);
            for (int k = 0, count = record->words; k < count; k++)
                buffer_.add(words[k].masks[warp_.lane], words[k].entries[warp_.lane]);
            write_buffer();
            count_buffer();
            address = record->next;
        }
        return true;
    }

    NBOR_KERNEL_CODE void record_counts() const {
        if (row_ != no_row) {
            target_.record(row_, static_cast<int32_t>(count_));
            if (count_ == too_long)
                target_.faults->report({FaultKind::row_too_long, row_, 0x1p31});
        }
        const int64_t entries = warp_.sum(count_);
        if (warp_.lane == 0)
            target_.add_entries(entries);
    }

    using Buffer = HitBuffer<Runtime, with_shifts, capacity>;

    const Target &target_;
    const Warp<Runtime> &warp_;
    Buffer buffer_;
    HitKeeper<Runtime> keeper_;
    int32_t row_ = no_row;
    uint32_t count_ = 0; // This many of the row's hits have left the buffer.
};

template <class Runtime, bool with_shifts>
struct ListSinkOf {
    template <int scratch_bytes>
    using Sized = ListSink<Runtime, with_shifts, scratch_bytes>;
};

} // namespace nbor::gpu
