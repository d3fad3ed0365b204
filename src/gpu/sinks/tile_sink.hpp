// This sink makes tiles. A batch has whole blocks of places, and a lane counts the tiles of each of
// its clusters.
//
// The masks of a word are transposed, so that each lane has its candidate's word of rows. These go
// into a table of segments, which are blocks of candidates in one image. Each lane then makes the
// masks of one column cluster, as lib/geometry/tile_shape.hpp describes.
#pragma once

#include "lib/lists/tile_target.hpp"
#include "src/gpu/runtime/warp.hpp"

namespace nbor::gpu {

template <class Runtime, int scratch_bytes>
class TileSink {
  public:
    static constexpr bool wants_shifts = true;
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;
    using Target = TileTarget;

    struct alignas(16) Key {
        uint32_t block_and_marks;
        Shift image;
    };
    static constexpr int capacity =
        (scratch_bytes - 16 - width) / (sizeof(Key) + TileShape::block * sizeof(Mask)) / 8 * 8;
    static_assert(capacity >= 8);

    struct Scratch {
        Key keys[capacity];
        alignas(16) Mask words[capacity * TileShape::block]; // Those that are not in use are 0.
        int32_t first_place;        // In a register, this would make the general kernel spill.
        uint8_t lane_of_bit[width]; // That lane has the bit's row, unless it is `width`.
    };

    NBOR_KERNEL_CODE TileSink(const Target &target, Scratch &scratch, const Warp<Runtime> &warp)
        : target_(target), scratch_(scratch), warp_(warp) {}

    NBOR_KERNEL_CODE bool open_batch(int32_t batch) {
        assert(batch % TileShape::block == 0 && "the plan must align the batches");
        warp_.sync();
        if (warp_.lane == 0)
            scratch_.first_place = batch;
        for (int k = warp_.lane; k < capacity * TileShape::block; k += width)
            scratch_.words[k] = 0;
        warp_.sync();
        return target_.placement == Placement::at_offsets || !warp_.any(target_.is_past_limit());
    }

    NBOR_KERNEL_CODE void open_group(int32_t row) {
        const int32_t place = row == no_row ? 0 : target_.tiles.places[row] - scratch_.first_place;
        clusters_ = larger(clusters_, (warp_.largest(place) >> shape().row_bits) + 1);
        scratch_.lane_of_bit[warp_.lane] = width;
        warp_.sync();
        if (row != no_row)
            scratch_.lane_of_bit[shape().bit_of(place)] = static_cast<uint8_t>(warp_.lane);
        warp_.sync();
    }

    NBOR_KERNEL_CODE void take(const Hits<Mask> &hits) {
        const int source = scratch_.lane_of_bit[warp_.lane];
        const Mask of_bit = warp_.shuffle(hits.mask, source % width);
        const Mask word = transposed(source < width ? of_bit : 0);
        const Mask listed = warp_.ballot(word != 0);
        if (listed == 0)
            return;
        const uint32_t place = target_.tiles.places[hits.candidate];
        const Key key{place / TileShape::block | hits.marks, hits.image};

        // A listed candidate opens a segment unless it has the key of the one before it.
        const Mask earlier = listed & warp_.lanes_below();
        Key before = warp_.shuffle(key, highest(earlier | 1));
        if (earlier == 0 && segments_ > 0)
            before = scratch_.keys[segments_ - 1];
        const bool opens = word != 0 && ((earlier == 0 && segments_ == 0) ||
                                         before.block_and_marks != key.block_and_marks ||
                                         !is_zero(before.image - key.image));
        const Mask openers = warp_.ballot(opens);
        int segment = segments_ + warp_.rank_among(openers) - (opens ? 0 : 1);
        segments_ += warp_.popcount(openers);
        while (true) {
            if (word != 0 && static_cast<uint32_t>(segment) < capacity) {
                scratch_.words[segment * TileShape::block + place % TileShape::block] = word;
                if (opens)
                    scratch_.keys[segment] = key;
            }
            warp_.sync();
            if (segments_ <= capacity)
                return;
            empty_table(capacity);
            segments_ -= capacity;
            segment -= capacity;
        }
    }

    NBOR_KERNEL_CODE void close_group() {
        empty_table(segments_);
        segments_ = 0;
    }

    NBOR_KERNEL_CODE void close_batch() {
        if (target_.placement == Placement::at_offsets)
            return;
        if (warp_.lane < clusters_) {
            target_.record(cluster_of(warp_.lane), static_cast<int32_t>(count_));
            if (count_ == too_long)
                target_.faults->report({FaultKind::row_too_long, 0, 0x1p31});
        }
        const int64_t tiles = warp_.sum(count_);
        if (warp_.lane == 0)
            target_.add_entries(tiles);
    }

  private:
    static constexpr uint32_t too_long = max_row_entries + 1;

    NBOR_KERNEL_CODE TileShape shape() const { return target_.tiles.shape; }
    NBOR_KERNEL_CODE int32_t cluster_of(int row) const {
        return (scratch_.first_place >> shape().row_bits) + row;
    }

    static NBOR_KERNEL_CODE int highest(Mask mask) { return Warp<Runtime>::take_highest(mask); }

    // Bit k of lane n becomes bit n of lane k.
    NBOR_KERNEL_CODE Mask transposed(Mask word) const {
        Mask low = ~Mask{0};
        NBOR_UNROLLED
        for (int step = width / 2; step > 0; step /= 2) {
            low ^= low << step;
            const Mask other = warp_.shuffle_xor(word, step);
            const bool is_upper = warp_.lane & step;
            const Mask kept = is_upper ? ~low : low;
            word = (word & kept) | ((is_upper ? other >> step : other << step) & ~kept);
        }
        return word;
    }

    NBOR_KERNEL_CODE void empty_table(int segments) {
        const int part_bits = TileShape::block_bits - shape().column_bits;
        NBOR_ROLLED
        for (int first = 0; first < segments << part_bits; first += width) {
            const int number = first + warp_.lane;
            const bool is_real = number < segments << part_bits;
            const int own = is_real ? number : 0;
            const Key key = scratch_.keys[own >> part_bits];
            const uint32_t marks = key.block_and_marks & ~target_.list.index_mask;
            const auto column_cluster = static_cast<int32_t>(
                (key.block_and_marks - marks) << part_bits | (own & ((1 << part_bits) - 1)));
            const int32_t entry = target_.list.entry_of(column_cluster, marks);
            NBOR_ROLLED
            for (int row = 0; row < clusters_; row++)
                add(row, is_real ? mask_of(row, own) : 0, entry, key.image);
        }
        warp_.sync();
        for (int k = warp_.lane; k < segments * TileShape::block; k += width)
            scratch_.words[k] = 0;
        warp_.sync();
    }

    NBOR_KERNEL_CODE uint32_t mask_of(int row, int column_cluster) const {
        const Mask *words = scratch_.words + (column_cluster << shape().column_bits);
        const int first_bit = shape().first_bit_of(row);
        const uint32_t first_column = shape().first_column();
        uint32_t mask = 0;
        NBOR_ROLLED
        for (int first = 0; first < shape().columns(); first += 4) {
            const auto *four =
                static_cast<const Mask *>(__builtin_assume_aligned(words + first, 16));
            uint32_t part = 0;
            NBOR_UNROLLED
            for (int k = 0; k < 4; k++)
                part += (static_cast<uint32_t>(four[k] >> first_bit) & first_column) << k;
            mask |= part << first;
        }
        return mask;
    }

    // Appends each lane's tile to a row of the batch, unless its mask is empty.
    NBOR_KERNEL_CODE void add(int row, uint32_t mask, int32_t entry, Shift image) {
        const Mask filled = warp_.ballot(mask != 0);
        const uint32_t before = warp_.shuffle(count_, row);
        if (warp_.lane == row)
            count_ = smaller(before + warp_.popcount(filled), too_long);
        const int64_t k = before + warp_.rank_among(filled);
        const RowRoom room = target_.room_of(cluster_of(row));
        if (mask == 0 || k >= room.size)
            return;
        target_.list.neighbors[room.first + k] = entry;
        target_.list.masks[room.first + k] = mask;
        if (target_.with_shifts)
            target_.store_shift(cluster_of(row), room.first + k, image);
    }

    const Target &target_;
    Scratch &scratch_;
    const Warp<Runtime> &warp_;
    int clusters_ = 0; // The groups so far have members in so many of the batch's clusters.
    int segments_ = 0;
    uint32_t count_ = 0; // The batch's cluster of this lane's number has so many tiles.
};

template <class Runtime>
struct TileSinkOf {
    template <int scratch_bytes>
    using Sized = TileSink<Runtime, scratch_bytes>;
};

} // namespace nbor::gpu
