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
        const bool by_fours = list.stride == 1 && !(with_shifts && list.images);
        const uint32_t unaligned = static_cast<uint32_t>(-slot) & 3;
        uint32_t singles = by_fours ? smaller(unaligned, count) : count;
        count -= singles;
        write_singles(slot, singles, reader);
        NBOR_ROLLED
        for (; count >= 4; count -= 4, slot += 4)
            write_four(slot, reader);
        write_singles(slot, count, reader);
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
    NBOR_KERNEL_CODE void write_four(int64_t slot, Reader &reader) const {
        const Entry<with_shifts> entries[] = {reader.next(), reader.next(), reader.next(),
                                              reader.next()};
        *reinterpret_cast<Four *>(list.neighbors + slot) = {
            entries[0].neighbor, entries[1].neighbor, entries[2].neighbor, entries[3].neighbor};
        if constexpr (with_shifts) {
            const Shift p = entries[0].shift + wraps;
            const Shift q = entries[1].shift + wraps;
            const Shift r = entries[2].shift + wraps;
            const Shift s = entries[3].shift + wraps;
            auto *out = reinterpret_cast<Four *>(list.shifts + slot);
            out[0] = {p.a, p.b, p.c, q.a};
            out[1] = {q.b, q.c, r.a, r.b};
            out[2] = {r.c, s.a, s.b, s.c};
        }
    }
};

} // namespace nbor::gpu
