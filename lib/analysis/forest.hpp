// A union-find forest that many threads may join at once. A parent is always lower than its child,
// so a tree's root is its lowest particle, in whatever order the joins came.
#pragma once

#include "lib/base/portable.hpp"

namespace nbor {

struct Forest {
    int32_t *parents;

    // Halves the path on its way. Only roots are ever joined, and this writes to no root.
    NBOR_INLINE int32_t root_of(int32_t i) const {
        for (int32_t parent = atomic_read(parents + i); parent != i;) {
            const int32_t above = atomic_read(parents + parent);
            if (above == parent)
                return parent;
            atomic_write(parents + i, above);
            i = above;
            parent = atomic_read(parents + i);
        }
        return i;
    }

    // Returns what was the root of both. Given back as `i`, it makes the next join short.
    NBOR_INLINE int32_t join(int32_t i, int32_t j) const {
        if (atomic_read(parents + j) == i)
            return i;
        while (true) {
            i = root_of(i);
            j = root_of(j);
            const int32_t high = larger(i, j);
            if (i == j || atomic_replace(parents + high, high, smaller(i, j)) == high)
                return smaller(i, j);
        }
    }
};

} // namespace nbor
