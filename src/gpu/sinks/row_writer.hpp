// Expands the masks in a buffer into the rows of a list, in any layout.
#pragma once

#include "lib/lists/list_view.hpp"
#include "src/gpu/sinks/hit_buffer.hpp"

namespace nbor::gpu {

// Says where the buffered hits of one row go.
struct RowRun {
    int64_t slot;
    uint32_t count; // The count is below the number of hits if the row has no room for all.
    int32_t row;
    Shift wraps; // These are the wraps of the row's particle.
};

template <bool with_shifts>
struct RowWriter {
    const ListView &list;
    SharedFault &faults;

    // Each lane gives the run of its own row. Both ways of writing give the same order.
    template <class Runtime, class Buffer>
    NBOR_KERNEL_CODE void write(const RowRun &own, const Buffer &buffer,
                                const Warp<Runtime> &warp) const {
        auto rows = warp.ballot(own.count > 0);
        // A lane's step for an entry costs about what the warp's does for a word of one row.
        const auto steps_together =
            static_cast<uint32_t>(warp.popcount(rows) * buffer.word_count());
        if (warp.any(own.count > 2 * steps_together)) {
            while (rows != 0) {
                const int lane = warp.take_highest(rows);
                write_together(warp.shuffle(own, lane), lane, buffer, warp);
            }
        } else {
            write_alone(own, typename Buffer::Reader(buffer));
        }
    }

  private:
    NBOR_KERNEL_CODE void store(const RowRun &run, int64_t slot,
                                const Entry<with_shifts> &entry) const {
        list.neighbors[slot] = entry.neighbor;
        if constexpr (with_shifts)
            list.set_shift(slot, entry.shift + run.wraps, run.row, faults);
    }

    // Here the lanes stand for the candidates, which suits a few long rows.
    template <class Runtime, class Buffer>
    NBOR_KERNEL_CODE void write_together(const RowRun &run, int owner, const Buffer &buffer,
                                         const Warp<Runtime> &warp) const {
        uint32_t written = 0;
        NBOR_ROLLED
        for (int k = 0; k < buffer.word_count(); k++) {
            const auto mask = buffer.word(k).masks[owner];
            const auto from_lane = mask >> warp.lane;
            const uint32_t in_row = written + warp.popcount(from_lane >> 1);
            if ((from_lane & 1) && in_row < run.count)
                store(run, run.slot + in_row * list.stride, buffer.word(k).entries[warp.lane]);
            written += warp.popcount(mask);
        }
    }

    // The lanes' rows are far apart unless the list is transposed, so each store fills as much of a
    // sector as it can: four entries.
    template <class Reader>
    NBOR_KERNEL_CODE void write_alone(const RowRun &run, Reader reader) const {
        int64_t slot = run.slot;
        const uint32_t count = run.count;
        const bool by_fours = !(with_shifts && (list.images || list.stride != 1));
        const uint32_t unaligned = list.stride == 1 ? static_cast<uint32_t>(-slot) & 3 : 0;
        const uint32_t singles = by_fours ? smaller(unaligned, count) : count;
        write_singles(run, slot, singles, reader);
        const int32_t fours = static_cast<int32_t>((count - singles) / 4);
        if (with_shifts || list.stride == 1)
            write_adjacent(run.wraps, slot, fours, reader);
        else
            write_strided(slot, fours, reader);
        slot += 4 * fours * list.stride;
        write_singles(run, slot, (count - singles) % 4, reader);
    }

    template <class Reader>
    NBOR_KERNEL_CODE void write_singles(const RowRun &run, int64_t &slot, uint32_t count,
                                        Reader &reader) const {
        NBOR_ROLLED
        for (; count > 0; count--, slot += list.stride)
            store(run, slot, reader.next());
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
    NBOR_KERNEL_CODE void write_adjacent(Shift wraps, int64_t slot, int32_t fours,
                                         Reader &reader) const {
        auto *neighbors = reinterpret_cast<Quad *>(list.neighbors + slot);
        NBOR_ROLLED
        for (int32_t k = 0; k < fours; k++) {
            const Entry<with_shifts> entries[] = {reader.next(), reader.next(), reader.next(),
                                                  reader.next()};
            neighbors[k] = {{entries[0].neighbor, entries[1].neighbor, entries[2].neighbor,
                             entries[3].neighbor}};
            if constexpr (with_shifts) {
                const Shift p = entries[0].shift + wraps;
                const Shift q = entries[1].shift + wraps;
                const Shift r = entries[2].shift + wraps;
                const Shift s = entries[3].shift + wraps;
                Quad *shifts = reinterpret_cast<Quad *>(list.shifts + slot) + 3 * k;
                shifts[0] = {{p.a, p.b, p.c, q.a}};
                shifts[1] = {{q.b, q.c, r.a, r.b}};
                shifts[2] = {{r.c, s.a, s.b, s.c}};
            }
        }
    }
};

} // namespace nbor::gpu
