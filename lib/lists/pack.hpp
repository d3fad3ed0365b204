// Moves the caller's arrays into the order of the tiles, and adds results back.
#pragma once

#include "lib/base/loops.hpp"
#include "lib/lists/list_view.hpp"

namespace nbor {

// The packing's components and stride must have their defaults filled in.
struct PackPlace {
    nbor_packing job;
    const int32_t *order;
    int64_t places;
    int32_t index_base;
    bool adds_back;

    NBOR_INLINE void operator()(int64_t place) const {
        const int32_t i = order[place] - index_base;
        const Reals packed{job.packed, job.packed_precision};
        const Reals own{static_cast<char *>(job.array) + larger(i, 0) * job.stride, job.precision};
        for (int64_t k = 0, slot = place; k < job.components; k++, slot += places)
            if (adds_back)
                own.set(k, own.get(k) + packed.get(slot));
            else if (i < 0 || own.precision != packed.precision)
                packed.set(slot, i < 0 ? 0 : own.get(k));
            else if (own.precision == NBOR_F64)
                static_cast<uint64_t *>(packed.data)[slot] = static_cast<uint64_t *>(own.data)[k];
            else
                static_cast<uint32_t *>(packed.data)[slot] = static_cast<uint32_t *>(own.data)[k];
    }
};

template <class Executor>
void queue_packing(Executor &executor, const nbor_tiles &tiles, int32_t index_base,
                   const nbor_packing &job, bool adds_back) {
    executor.run(each(adds_back ? tiles.particles : tiles.places,
                      PackPlace{job, tiles.order, tiles.places, index_base, adds_back}));
}

struct PackPosition {
    nbor_tiles tiles;
    Input input;
    Reals packed;

    NBOR_INLINE void operator()(int64_t place) const {
        const int32_t i = tiles.order[place] - input.index_base;
        const Vec3 position = i < 0 ? Vec3{} : input.position(i) - wrapped_length(i);
        packed.set(place, position.x);
        packed.set(place + tiles.places, position.y);
        packed.set(place + 2 * tiles.places, position.z);
    }

  private:
    NBOR_INLINE Vec3 wrapped_length(int32_t i) const {
        const Shift wraps = tiles.wraps ? reinterpret_cast<const Shift *>(tiles.wraps)[i] : Shift{};
        if (is_zero(wraps))
            return {};
        int64_t system = 0;
        for (int64_t left = input.systems - 1; left > 0; left /= 2)
            if (input.system_offsets[system + left / 2 + 1] <= i)
                system += left - left / 2;
        return combine(to_vector(wraps), input.repeating_rows(system, input.axes_of(system)));
    }
};

} // namespace nbor
