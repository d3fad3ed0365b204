// One lane writes a run of entries into its row, in any layout.
#pragma once

#include "lib/list_view.hpp"
#include "src/gpu/sinks/hit_buffer.hpp"

namespace nbor::gpu {

template <bool with_shifts>
struct RowWriter {
    const ListView &list;
    SharedFault &faults;
    int32_t row;
    Shift wraps; // of the row's particle

    // Takes `count` entries from the reader. The lanes' rows are far apart unless the list is
    // transposed, so each store fills as much of a sector as it can: four entries.
    template <class Reader>
    NBOR_KERNEL_CODE void write(int64_t slot, uint32_t count, Reader reader) const {
        const bool by_fours = !(with_shifts && (list.images || list.stride != 1));
        const uint32_t unaligned = list.stride == 1 ? static_cast<uint32_t>(-slot) & 3 : 0;
        const uint32_t singles = by_fours ? smaller(unaligned, count) : count;
        write_singles(slot, singles, reader);
        const int32_t fours = static_cast<int32_t>((count - singles) / 4);
        if (with_shifts || list.stride == 1)
            write_adjacent(slot, fours, reader);
        else
            write_strided(slot, fours, reader);
        slot += 4 * fours * list.stride;
        write_singles(slot, (count - singles) % 4, reader);
    }

  private:
    struct alignas(16) Four {
        int32_t a, b, c, d;
    };

    template <class Reader>
    NBOR_KERNEL_CODE void write_singles(int64_t &slot, uint32_t count, Reader &reader) const {
        NBOR_ROLLED
        for (; count > 0; count--, slot += list.stride) {
            const Entry<with_shifts> entry = reader.next();
            list.neighbors[slot] = entry.neighbor;
            if constexpr (with_shifts)
                list.set_shift(slot, entry.shift + wraps, row, faults);
        }
    }

    template <class Reader>
    NBOR_KERNEL_CODE void write_strided(int64_t slot, int32_t fours, Reader &reader) const {
        int32_t *out = list.neighbors + slot;
        NBOR_ROLLED
        for (; fours > 0; fours--) {
            NBOR_UNROLLED
            for (int k = 0; k < 4; k++, out += list.stride)
                *out = reader.next().neighbor;
        }
    }

    template <class Reader>
    NBOR_KERNEL_CODE void write_adjacent(int64_t slot, int32_t fours, Reader &reader) const {
        auto *neighbors = reinterpret_cast<Four *>(list.neighbors + slot);
        NBOR_ROLLED
        for (int32_t k = 0; k < fours; k++) {
            const Entry<with_shifts> entries[] = {reader.next(), reader.next(), reader.next(),
                                                  reader.next()};
            neighbors[k] = {entries[0].neighbor, entries[1].neighbor, entries[2].neighbor,
                            entries[3].neighbor};
            if constexpr (with_shifts) {
                const Shift p = entries[0].shift + wraps;
                const Shift q = entries[1].shift + wraps;
                const Shift r = entries[2].shift + wraps;
                const Shift s = entries[3].shift + wraps;
                Four *shifts = reinterpret_cast<Four *>(list.shifts + slot) + 3 * k;
                shifts[0] = {p.a, p.b, p.c, q.a};
                shifts[1] = {q.b, q.c, r.a, r.b};
                shifts[2] = {r.c, s.a, s.b, s.c};
            }
        }
    }
};

} // namespace nbor::gpu
