// Defines a pass of the search into tiles, and what each of its threads holds.
#pragma once

#include "lib/lists/tile_target.hpp"
#include "src/cpu/sinks/member_bits.hpp"
#include "src/cpu/sinks/row_placer.hpp"

namespace nbor::cpu {

// A segment is a block of candidates in one image. This table has the words of their members in
// columns, as lib/geometry/tile_shape.hpp needs them: word b of column cluster n is
// words[b * pitch + n]. Words that are not in use are 0.
struct SegmentTable {
    static constexpr int32_t capacity = 64;

    int32_t *words;
    int32_t *places; // Each segment has one of its block's.
    Shift *images;

    static int32_t pitch(TileShape shape) {
        return capacity << (TileShape::block_bits - shape.column_bits);
    }

    static SegmentTable in(Carver &carver) {
        constexpr int32_t all = capacity * TileShape::block;
        const SegmentTable table{carver.take<int32_t>(all),
                                 carver.take<int32_t>(capacity + max_lanes),
                                 carver.take<Shift>(capacity)};
        if (table.words)
            std::fill_n(table.words, all, 0);
        return table;
    }
};

// The tiles of a cluster wait here until all groups that share its block are done.
struct OpenRow {
    int32_t *entries, *masks;
    Shift *shifts;
    int64_t count;
    int64_t shift_count; // Only so many of the shifts are set. The others are zero.
};

struct TileWriter {
    static constexpr int most_rows = TileShape::block / 2;

    TileTarget target;
    RowPlacer placer;
    const Kernels &kernels;
    MemberBits bits;
    SegmentTable segments;
    int32_t *listed_words, *listed_places; // These are the candidates that some member lists.
    int32_t *numbers;                      // These are column clusters of the table.
    uint32_t *member_places;
    OpenRow rows[most_rows];
    int64_t row_capacity;

    bool search(Gatherer &gatherer, int32_t begin, int32_t end) {
        kernels.write_tiles(gatherer, *this, begin, end);
        return placer.report();
    }
};

struct TilePass {
    TileTarget target;
    const Kernels &kernels;

    // A tile's shift needs no particle's wraps.
    static bool wants_shifts() { return false; }
    static int64_t most_candidates() { return max_row_entries - 4 * max_lanes; }

    TileWriter for_thread(Carver &carver, int64_t candidates, int threads) const {
        const int64_t n = with_overhang(candidates);
        const TileShape shape = target.tiles.shape;
        TileWriter writer{target,
                          RowPlacer(target, threads),
                          kernels,
                          MemberBits::in(carver, n, target.list.index_mask != UINT32_MAX),
                          SegmentTable::in(carver),
                          carver.take<int32_t>(n),
                          carver.take<int32_t>(n),
                          carver.take<int32_t>(with_overhang(SegmentTable::pitch(shape))),
                          carver.take<uint32_t>(n),
                          {},
                          candidates};
        if (writer.bits.members)
            std::fill_n(writer.bits.members, n, 0);
        // A row is checked against its capacity only after each table.
        const int64_t room = n + SegmentTable::pitch(shape);
        for (int row = 0; row < TileShape::block / shape.rows(); row++)
            writer.rows[row] = {carver.take<int32_t>(room), carver.take<int32_t>(room),
                                target.with_shifts ? carver.take<Shift>(room) : nullptr, 0, 0};
        return writer;
    }

    void restart() const { *target.counters = {}; }
};

} // namespace nbor::cpu
