// A counting pass keeps its hits in device memory, so that the writing pass need not test any
// distance again. Each batch has a chain of records, one for each time that its buffer was emptied.
// A batch whose records did not all fit is searched again.
#pragma once

#include "src/gpu/sinks/hit_buffer.hpp"

namespace nbor::gpu {

// Addresses count bytes from the start of the storage.
struct KeptHits {
    static constexpr int64_t end_of_chain = 0;
    static constexpr int64_t not_kept = -1;

    // A record's HitWords follow it in memory.
    template <int width>
    struct alignas(32) Record {
        int32_t rows[width];
        int64_t next;
        int32_t words;
        int32_t opens_group;
    };

    // The storage begins with the first address of each chain, indexed by the batch's first place.
    char *storage = nullptr;
    int64_t capacity = 0;
    int64_t first_record = 0;
    // This sums the bytes of all records, even those that did not fit.
    int64_t *wanted_bytes = nullptr;

    static int64_t bytes_before_records(int64_t rows) {
        return round_up((rows + 1) * int64_t{sizeof(int64_t)}, 64);
    }

    NBOR_KERNEL_CODE int64_t &chain_of(int32_t batch) const {
        return reinterpret_cast<int64_t *>(storage)[batch];
    }
};

// Writes the chain of one batch. Without storage it only adds up the bytes that it would need.
template <class Runtime>
class HitKeeper {
  public:
    using Record = KeptHits::Record<Runtime::width>;

    NBOR_KERNEL_CODE void open(int32_t batch) {
        batch_ = batch;
        link_ = batch * int64_t{sizeof(int64_t)};
    }

    template <class Buffer>
    NBOR_KERNEL_CODE void keep(const KeptHits &kept, const Buffer &buffer, int32_t row,
                               bool opens_group, const Warp<Runtime> &warp) {
        using Word = typename Buffer::Word;
        const int words = buffer.word_count();
        const auto bytes = static_cast<int64_t>(sizeof(Record) + words * sizeof(Word));
        const int64_t address =
            kept.first_record +
            warp.shuffle(warp.lane == 0 ? atomic_add(kept.wanted_bytes, bytes) : 0, 0);
        if (address + bytes > kept.capacity)
            link_ = KeptHits::not_kept;
        if (link_ == KeptHits::not_kept)
            return;

        auto *record = reinterpret_cast<Record *>(kept.storage + address);
        record->rows[warp.lane] = row;
        if (warp.lane == 0) {
            *reinterpret_cast<int64_t *>(kept.storage + link_) = address;
            record->words = words;
            record->opens_group = opens_group;
        }
        link_ = address + offsetof(Record, next);
        auto *out = reinterpret_cast<Word *>(record + 1);
        for (int k = 0; k < words; k++) {
            out[k].entries[warp.lane] = buffer.word(k).entries[warp.lane];
            out[k].masks[warp.lane] = buffer.word(k).masks[warp.lane];
        }
    }

    NBOR_KERNEL_CODE void close(const KeptHits &kept, const Warp<Runtime> &warp) const {
        if (!kept.storage || warp.lane != 0)
            return;
        if (link_ == KeptHits::not_kept)
            kept.chain_of(batch_) = KeptHits::not_kept;
        else
            *reinterpret_cast<int64_t *>(kept.storage + link_) = KeptHits::end_of_chain;
    }

  private:
    int32_t batch_ = 0;
    int64_t link_ = 0; // The address of the next record is written at this address.
};

} // namespace nbor::gpu
