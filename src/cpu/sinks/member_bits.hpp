// Holds a group's hits by candidate: a word for each, with a bit for each of up to 32 members.
#pragma once

#include "lib/base/storage.hpp"
#include "src/cpu/runtime/kernels.hpp"

namespace nbor::cpu {

struct MemberBits {
    struct Marked {
        int32_t candidate, marks, members;
    };

    int32_t *members;
    Marked *marked;
    int32_t candidates = 0;
    bool has_row_bits = false; // A sweep of the open row has begun.

    // A sink empties the hits with marks once they outnumber the candidates.
    static int64_t most_marked(int64_t candidates, bool with_marks) {
        return with_marks ? 2 * candidates : 0;
    }

    static MemberBits in(Carver &carver, int64_t candidates, bool with_marks) {
        return {carver.take<int32_t>(candidates + 4 * int64_t{max_lanes}),
                carver.take<Marked>(most_marked(candidates, with_marks))};
    }
};

} // namespace nbor::cpu
