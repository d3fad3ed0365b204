// This sink makes tiles. A batch has whole blocks of places, and a lane counts the tiles of each of
// its clusters.
//
// The masks of a word are transposed, so that each lane has its candidate's word of rows. These go
// into a table of segments, which are blocks of candidates in one image. Each lane then turns the
// words of one column cluster into its masks, whose bits lib/geometry/tile_shape.hpp describes.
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
        clear_words(capacity);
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

    // The alignment lets these be loaded and stored 16 bytes at a time.
    struct alignas(16) FourWords {
        Mask of[4];
    };

    NBOR_KERNEL_CODE FourWords *fours() const {
        return reinterpret_cast<FourWords *>(scratch_.words);
    }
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
            // One rotation serves both directions, since the bits that wrap around are not taken.
            const uint32_t turn = opaque(is_upper ? width - step : step);
            const Mask turned = other << turn % width | other >> (0 - turn) % width;
            word = turned ^ ((turned ^ word) & kept);
        }
        return word;
    }

    // Exchanges the upper half of each run of 2 * step bits in `lower` with the lower half of that
    // run in `upper`.
    template <int step>
    static NBOR_KERNEL_CODE void exchange(Mask &lower, Mask &upper) {
        constexpr Mask lower_halves = ~Mask{0} / ((Mask{1} << step) + 1);
        const Mask differences = (lower >> step ^ upper) & lower_halves;
        lower ^= differences << step;
        upper ^= differences;
    }

    template <int step>
    static NBOR_KERNEL_CODE void exchange(FourWords &lower, FourWords &upper) {
        FourWords first = lower;
        FourWords second = upper;
        NBOR_UNROLLED
        for (int k = 0; k < 4; k++)
            exchange<step>(first.of[k], second.of[k]);
        lower = first;
        upper = second;
    }

    // Transposes each square of bits in the words of one column cluster. Word c then holds the
    // masks of the row clusters c, c + columns and so on.
    NBOR_KERNEL_CODE void turn_into_masks(FourWords *fours) const {
        const int count = 1 << (shape().column_bits - 2);
        NBOR_ROLLED
        for (int k = 0; k < count; k++) {
            FourWords four = fours[k];
            exchange<1>(four.of[0], four.of[1]);
            exchange<1>(four.of[2], four.of[3]);
            exchange<2>(four.of[0], four.of[2]);
            exchange<2>(four.of[1], four.of[3]);
            fours[k] = four;
        }
        NBOR_ROLLED
        for (int k = 1; k < count; k += 2)
            exchange<4>(fours[k - 1], fours[k]);
        NBOR_ROLLED
        for (int k = 2; k < count; k++)
            exchange<8>(fours[k - 2], fours[k]);
    }

    NBOR_KERNEL_CODE void empty_table(int segments) {
        const int part_bits = TileShape::block_bits - shape().column_bits;
        NBOR_ROLLED
        for (int first = 0; first < segments << part_bits; first += width) {
            const int number = first + warp_.lane;
            const bool is_real = number < segments << part_bits;
            const int own = is_real ? number : first;
            const int first_word = own << shape().column_bits;
            if (is_real)
                turn_into_masks(fours() + (first_word >> 2));
            warp_.sync();
            const Key key = scratch_.keys[own >> part_bits];
            const uint32_t marks = key.block_and_marks & ~target_.list.index_mask;
            const auto column_cluster = static_cast<int32_t>(
                (key.block_and_marks - marks) << part_bits | (own & ((1 << part_bits) - 1)));
            add_tiles(first_word, is_real, target_.list.entry_of(column_cluster, marks), key.image);
        }
        warp_.sync();
        clear_words(segments);
    }

    NBOR_KERNEL_CODE void clear_words(int segments) {
        NBOR_ROLLED
        for (int k = warp_.lane; k < segments * (TileShape::block / 4); k += width)
            fours()[k] = {};
        warp_.sync();
    }

    // Appends each lane's column cluster to those rows of the batch that have a pair with it.
    NBOR_KERNEL_CODE void add_tiles(int first_word, bool is_real, int32_t entry, Shift image) {
        const RowRoom room =
            warp_.lane < clusters_ ? target_.room_of(cluster_of(warp_.lane)) : RowRoom{};
        const auto size = static_cast<uint32_t>(smaller<int64_t>(room.size, too_long));
        const int64_t next_slot = room.first + count_;
        const uint32_t free_slots = size - smaller(count_, size);
        const int tile_bits = shape().rows() << shape().column_bits;
        const uint32_t whole_tile = is_real ? ~0U >> (32 - tile_bits) : 0;
        Mask own_tiles = 0;
        NBOR_ROLLED
        for (int row = 0, first_bit = 0; row < clusters_; first_bit += tile_bits) {
            const int end = smaller(row + shape().columns(), clusters_);
            NBOR_ROLLED
            for (const Mask *word = scratch_.words + first_word; row < end; row++, word++) {
                const uint32_t mask = static_cast<uint32_t>(*word >> first_bit) & whole_tile;
                const Mask filled = warp_.ballot(mask != 0);
                own_tiles = warp_.lane == row ? filled : own_tiles;
                const auto rank = static_cast<uint32_t>(warp_.rank_among(filled));
                const int64_t slot = warp_.shuffle(next_slot, row) + rank;
                if (rank >= warp_.shuffle(free_slots, row) || mask == 0)
                    continue;
                target_.list.neighbors[slot] = entry;
                target_.list.masks[slot] = mask;
                if (target_.with_shifts)
                    target_.store_shift(cluster_of(row), slot, image);
            }
        }
        count_ = smaller(count_ + warp_.popcount(own_tiles), too_long);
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
