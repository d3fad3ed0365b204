// The inner part of the search kernel: a group's members against the candidates in shared memory.
#pragma once

#include "lib/cell_index.hpp"
#include "lib/screen.hpp"
#include "lib/state.hpp"
#include "src/gpu/warp.hpp"

// Arrays stay in registers only if their loops are unrolled.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define NBOR_UNROLLED _Pragma("unroll")
#else
#define NBOR_UNROLLED
#endif

namespace nbor::gpu {

// Ticks from the group's centre. Aligned, to be read from shared memory in one instruction.
struct alignas(16) Point {
    float x, y, z;
    int32_t particle;

    NBOR_KERNEL_CODE static Point at(Shift ticks, int32_t particle) {
        return {static_cast<float>(ticks.a), static_cast<float>(ticks.b),
                static_cast<float>(ticks.c), particle};
    }
};

struct alignas(16) SharedRange {
    int32_t end;
    uint32_t x, y, z;
};

inline constexpr int no_member = 255;

struct Origin {
    uint8_t range;
    uint8_t member; // of the group, if that is what the candidate is
};

struct alignas(16) RowPlace {
    int64_t first;
    int32_t room;
};

// What the Screen knows of a particle. For a candidate, `wraps` is S less the row's own wraps.
struct Traits {
    float size;
    int32_t type, rank, body, key;
    Shift wraps;
};

template <int width, bool general>
struct SearchScratch {
    // Candidates per lane. More of them share the loading of a member, and cost registers.
    static constexpr int tiles = (general ? 64 : 128) / width;

    Point points[(tiles + 1) * width];
    SharedRange ranges[width];
    Point members[max_group_size];
    RowPlace rows[max_group_size];
    Group group;
    int64_t range_ends[width];
    Shift images[width];
    Traits traits[general ? max_group_size : 1];
    Origin origins[(tiles + 1) * width];
    bool is_home[width];
};

NBOR_KERNEL_CODE float excess(float dx, float dy, float dz, float r2) {
    return fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, -r2)));
}

template <class Runtime, bool general>
struct Sweep {
    using Scratch = SearchScratch<Runtime::width, general>;
    static constexpr int width = Runtime::width;
    static constexpr int tiles = Scratch::tiles;
    // Counts stop here, so that one more round cannot overflow them.
    static constexpr int32_t count_limit = max_row_entries - tiles * width;

    const SearchJob &job;
    const CellIndex &index;
    const Warp<Runtime> &warp;
    Scratch &scratch;
    int32_t members;
    float band = 0;
    float r2 = 0;
    int32_t own_count = 0; // lane m keeps that of member m
    int64_t candidates = 0;

    struct Candidate {
        Point point;
        uint32_t offered; // bit m: member m may list it
        Traits traits;
    };

    NBOR_KERNEL_CODE Screen screen() const {
        return {job.scene.rule, job.scene.input, job.scene.state->plan.grid};
    }

    NBOR_KERNEL_CODE void add_member(int32_t i, Shift ticks) const {
        const ListView &list = job.list;
        RowPlace row{0, 0};
        if (job.placement == Placement::at_offsets)
            row = {list.offsets[i], list.total_counts[i]};
        if (job.placement == Placement::pitched) {
            row = {i * list.row_step,
                   static_cast<int32_t>(smaller(list.row_width, max_row_entries))};
            list.offsets[i] = row.first;
        }
        scratch.rows[warp.lane] = row;
        scratch.members[warp.lane] = Point::at(ticks, i);
        if constexpr (general) {
            const Input &input = job.scene.input;
            scratch.traits[warp.lane] = {input.radii ? screen().size(i) : 0,
                                         input.types ? input.type(i) : 0,
                                         screen().row_rank(i),
                                         screen().row_body(i),
                                         0,
                                         index.wraps ? index.wraps[i] : Shift{}};
        }
    }

    NBOR_KERNEL_CODE Candidate load(int place, int staged) const {
        const bool real = place < staged;
        place = real ? place : 0;
        const Origin origin = scratch.origins[place];
        Candidate candidate{scratch.points[place], real ? ~0U : 0U, {}};
        if (origin.member != no_member) {
            const uint32_t itself = 1U << origin.member;
            candidate.offered &= (job.scene.rule.pairs == NBOR_HALF ? itself - 1 : ~itself) |
                                 (job.scene.rule.self_pairs ? itself : 0);
        }
        if constexpr (general) {
            const Input &input = job.scene.input;
            const int32_t j = candidate.point.particle;
            candidate.traits = {input.radii ? screen().size(j) : 0,
                                input.types ? input.type(j) : 0,
                                screen().candidate_rank(j),
                                screen().candidate_body(j),
                                input.exclusions ? screen().key(j) : 0,
                                index.wraps ? scratch.images[origin.range] - index.wraps[j]
                                            : Shift{}};
        }
        return candidate;
    }

    NBOR_KERNEL_CODE float limit(const Traits &row, const Traits &other) const {
        const Rule &rule = job.scene.rule;
        if (!general || rule.kind == CutoffKind::uniform)
            return r2;
        if (rule.kind == CutoffKind::by_type)
            return r2 * rule.type_fractions[row.type * rule.type_count + other.type];
        return squared(rule.kind == CutoffKind::sum   ? larger(row.size + other.size, 0.0F)
                       : rule.kind == CutoffKind::max ? larger(row.size, other.size)
                                                      : row.size);
    }

    NBOR_KERNEL_CODE void run(int staged) {
        Candidate held[tiles];
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++)
            held[tile] = load(tile * width + warp.lane, staged);
        candidates += staged;
        for (int member = 0; member < members; member++)
            add_to_row(member, held, staged);
    }

    // The comparisons of lib/screen.hpp.
    NBOR_KERNEL_CODE void add_to_row(int member, const Candidate (&held)[tiles], int staged) {
        const Point own = scratch.members[member];
        const Traits row = general ? scratch.traits[general ? member : 0] : Traits{};
        bool listed[tiles];
        bool doubted[tiles];
        uint32_t marks[tiles] = {};
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++) {
            const Candidate &other = held[tile];
            const float over = excess(other.point.x - own.x, other.point.y - own.y,
                                      other.point.z - own.z, limit(row, other.traits));
            listed[tile] = over < band && (other.offered & 1U << member);
            doubted[tile] = over > -band;
            if constexpr (general) {
                listed[tile] &= other.traits.rank >= row.rank && other.traits.body != row.body;
                doubted[tile] |= other.traits.rank == row.rank;
            }
        }
        if (general && job.scene.input.exclusions && own.particle < job.scene.input.owned)
            doubt_excluded(own.particle, held, doubted);
        bool any = false;
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++)
            any |= listed[tile] && doubted[tile];
        if (any)
            settle(own.particle, listed, doubted, marks);

        const ListView &list = job.list;
        const RowPlace place = scratch.rows[member];
        int32_t count = warp.shuffle(own_count, member);
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++) {
            if (tile * width >= staged)
                continue; // with a break, hipcc cannot unroll the loop
            const auto hits = warp.ballot(listed[tile]);
            const int32_t k = count + warp.popcount(hits & warp.lanes_below());
            count += warp.popcount(hits);
            if (!listed[tile] || k >= place.room)
                continue;
            const int64_t slot = place.first + int64_t{k} * static_cast<int32_t>(list.stride);
            list.neighbors[slot] =
                list.entry_of(held[tile].point.particle, general ? marks[tile] : 0);
            if (general && index.wraps)
                list.set_shift(slot, held[tile].traits.wraps + row.wraps, own.particle,
                               job.scene.state->reported);
        }
        own_count = warp.lane == member ? smaller(count, count_limit) : own_count;
    }

    NBOR_KERNEL_CODE void doubt_excluded(int32_t i, const Candidate (&held)[tiles],
                                         bool (&doubted)[tiles]) const {
        const Excluded excluded = job.scene.input.exclusions.of(i);
        for (int64_t k = 0; k < excluded.count; k++) {
            const int32_t key = Screen::key_of_tag(excluded.tags.integer(k));
            NBOR_UNROLLED
            for (int tile = 0; tile < tiles; tile++)
                doubted[tile] |= held[tile].traits.key == key;
        }
    }

    // Rare, and only on the lanes in doubt. One copy of the Judge serves all tiles.
    NBOR_KERNEL_CODE void settle(int32_t i, bool (&listed)[tiles], const bool (&doubted)[tiles],
                                 uint32_t (&marks)[tiles]) const {
        uint32_t open = 0;
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++)
            open |= listed[tile] && doubted[tile] ? 1U << tile : 0;
        const Grid &grid = job.scene.state->plan.grid;
        const Vec3 *positions = job.scene.snapshot.positions;
        for (; open != 0; open &= open - 1) {
            const int next = lowest_bit(open);
            const int place = next * width + warp.lane;
            const int32_t j = scratch.points[place].particle;
            const Shift shift = scratch.images[scratch.origins[place].range] +
                                index.wraps_of(i, grid, positions) -
                                index.wraps_of(j, grid, positions);
            const Verdict verdict = job.scene.judge()(i, j, shift);
            NBOR_UNROLLED
            for (int tile = 0; tile < tiles; tile++) {
                listed[tile] = tile == next ? verdict.listed : listed[tile];
                marks[tile] = tile == next ? verdict.bits : marks[tile];
            }
        }
    }

    NBOR_KERNEL_CODE void record_counts() const {
        State &state = *job.scene.state;
        if (warp.lane < members) {
            const int32_t i = scratch.members[warp.lane].particle;
            job.list.total_counts[i] = own_count;
            if (own_count == count_limit)
                state.reported.report({FaultKind::row_too_long, i, 0x1p31});
        }
        int64_t entries = own_count;
        for (int bits = 1; bits < max_group_size; bits *= 2)
            entries += warp.shuffle_xor(entries, bits);
        if (warp.lane != 0)
            return;
        atomic_add(&state.counters.entries, entries);
        atomic_add(&state.counters.candidates, candidates * members);
    }
};

} // namespace nbor::gpu
