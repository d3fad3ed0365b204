// A list, and the particles as they were when it was made.
#pragma once

#include "lib/lists/list_store.hpp"

namespace nbor {

struct TrackedList {
    TrackedList(Pool &pool, bool appends) : list(pool, appends), particles(pool) {}

    void reserve_snapshot(const Input &input, const ListFormat &format) {
        carve(particles, [&](Carver &carver) {
            snapshot = {carver.take<Vec3>(input.total + int64_t{1})}; // loaded as four lanes
            if (input.radii)
                snapshot.radii = carver.take<double>(input.total);
            if (format.stored & (NBOR_VECTORS | NBOR_DISTANCES))
                snapshot.current = carver.take<Vec3>(input.total);
            if (format.stores_shifts() && input.has_axis(NBOR_PERIODIC)) {
                snapshot.wraps = carver.take<Shift>(input.total);
                snapshot.new_wraps = carver.take<Shift>(input.total);
                snapshot.has_new_wraps = carver.take<uint8_t>(input.total);
            }
        });
    }

    void reserve(const Input &input, const ListFormat &format, int64_t rows) {
        reserve_snapshot(input, format);
        list.set_rows(format, rows);
    }

    ListStore list;
    Buffer<char> particles;
    Snapshot snapshot;
};

} // namespace nbor
