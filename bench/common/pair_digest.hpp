// A list's pairs in two numbers, which do not depend on the order of its entries.
#pragma once

#include <nbor.h>

#include <algorithm>
#include <span>

namespace bench {

struct PairDigest {
    int64_t entries = 0;
    uint64_t hash = 0;

    // Of a half list, either particle's row may hold a pair.
    void add(int64_t i, int64_t j, bool half) {
        constexpr uint64_t odd = 0x9E3779B97F4A7C15U;
        if (half && j < i)
            std::swap(i, j);
        uint64_t word = (static_cast<uint64_t>(i) << 32 | static_cast<uint64_t>(j)) + 1;
        for (int round = 0; round < 3; round++)
            word = (word ^ word >> 32) * odd;
        entries++;
        hash += word;
    }

    bool operator==(const PairDigest &) const = default;
};

// Calls visit(i, j) for each entry.
template <class Visit>
void for_each_pair(const nbor_list &list, Visit visit) {
    for (int64_t i = 0; i < list.rows; i++)
        for (int32_t k = 0; k < list.counts[i]; k++)
            visit(i, NBOR_ENTRY_INDEX(list.neighbors[list.offsets[i] + k * list.stride]));
}

// With tags, these stand for the indices, so that a ghost counts as its owner.
inline PairDigest digest_pairs(const nbor_list &list, bool half,
                               std::span<const int32_t> tags = {}) {
    PairDigest digest;
    for_each_pair(list, [&](int64_t i, int64_t j) {
        if (tags.empty())
            digest.add(i, j, half);
        else
            digest.add(tags[i], tags[j], half);
    });
    return digest;
}

// For tiles without marks, whose indices count from 0.
inline PairDigest digest_pairs(const nbor_tiles &tiles, bool half) {
    PairDigest digest;
    const int columns = tiles.tile_columns;
    for (int64_t cluster = 0; cluster < tiles.clusters; cluster++)
        for (int64_t k = 0, slot = tiles.offsets[cluster]; k < tiles.counts[cluster]; k++, slot++)
            for (int bit = 0; bit < 32; bit++)
                if (tiles.masks[slot] >> bit & 1)
                    digest.add(tiles.order[cluster * tiles.tile_rows + bit / columns],
                               tiles.order[tiles.neighbors[slot] * columns + bit % columns], half);
    return digest;
}

} // namespace bench
