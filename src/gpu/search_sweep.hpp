// The inner part of the search kernel: a group's members against the candidates in shared memory.
#pragma once

#include "lib/screen.hpp"
#include "lib/state.hpp"
#include "src/gpu/search_scratch.hpp"
#include "src/gpu/warp.hpp"

// Arrays stay in registers only if their loops are unrolled.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define NBOR_UNROLLED _Pragma("unroll")
#else
#define NBOR_UNROLLED
#endif

namespace nbor::gpu {

// Calls search(begin) for each batch of `size` rows that falls to warp `number` of `warps`, until
// the list is past its limit.
template <class Runtime, class Search>
NBOR_KERNEL_CODE void each_batch(const SearchJob &job, int64_t number, int64_t warps, int64_t size,
                                 const Warp<Runtime> &warp, const Search &search) {
    const State &state = *job.scene.state;
    if (!state.gates.building)
        return;
    for (int64_t begin = number * size; begin < job.list.rows; begin += warps * size) {
        if (warp.ballot(atomic_read(&state.counters.entries) > job.entry_limit) != 0)
            return;
        search(begin);
    }
}

NBOR_KERNEL_CODE float excess(float dx, float dy, float dz, float r2) {
    return fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, -r2)));
}

// Makes the comparisons of lib/screen.hpp. Pairs in doubt wait for the Judge until the sure ones
// are written, which keeps its registers out of the loop over members.
template <class Runtime, bool general>
struct Sweep {
    using Scratch = SweepScratch<Runtime::width, general>;
    static constexpr int width = Runtime::width;
    static constexpr int tiles = Scratch::tiles;
    static constexpr uint32_t count_limit = max_row_entries + 1;

    const SearchJob &job;
    const Slots &rows, &sources;
    Frame &frame;
    const Warp<Runtime> &warp;
    Scratch &scratch;
    int32_t members;
    uint32_t own_count = 0; // lane m keeps that of member m
    int64_t candidates = 0;

    // Its masks have a bit for each member.
    struct Candidate {
        Point point;
        Traits traits;
        uint32_t offered;
        uint32_t suspect; // in doubt at any distance
    };

    NBOR_KERNEL_CODE Screen screen() const { return {job.scene.rule, job.scene.input, frame.grid}; }

    NBOR_KERNEL_CODE Traits traits_of(const Attributes &all, const Slots &slots,
                                      int32_t particle) const {
        Traits traits{};
        if (all.radii)
            traits.size = screen().size(all, particle);
        else if (all.types)
            traits.type = all.type(particle);
        if (job.with_shifts)
            traits.wraps = slots.wraps[particle];
        return traits;
    }

    NBOR_KERNEL_CODE void add_member(Point member) const {
        const int32_t i = member.particle;
        const ListView &list = job.list;
        RowPlace row{0, 0};
        if (job.placement == Placement::at_offsets)
            row = {list.offsets[i], static_cast<uint32_t>(list.total_counts[i])};
        if (job.placement == Placement::pitched) {
            row = {i * list.row_step,
                   static_cast<uint32_t>(smaller(list.row_width, max_row_entries))};
            list.offsets[i] = row.first;
        }
        scratch.rows[warp.lane] = row;
        scratch.members[warp.lane] = member;
        if constexpr (general)
            scratch.traits[warp.lane] = traits_of(job.scene.input, rows, i);
    }

    // Packs the lanes' candidates that are near behind those already staged. Returns how many.
    NBOR_KERNEL_CODE int stage(bool near, Point point, Origin origin, int staged) const {
        const auto kept = warp.ballot(near);
        if (near) {
            const int place = staged + warp.popcount(kept & warp.lanes_below());
            scratch.points[place] = point;
            scratch.origins[place] = origin;
        }
        return warp.popcount(kept);
    }

    // The squared distance from the group's box, less r2.
    NBOR_KERNEL_CODE float beyond_box(Point point, float r2) const {
        const Point half = scratch.half_box;
        return excess(fmaxf(fabsf(point.x) - half.x, 0), fmaxf(fabsf(point.y) - half.y, 0),
                      fmaxf(fabsf(point.z) - half.z, 0), r2);
    }

    // Sweeps as many as the tiles hold, and returns how many are left staged.
    NBOR_KERNEL_CODE int drain(int staged) {
        constexpr int full = Scratch::full;
        warp.sync();
        if (staged > 0)
            run(smaller(staged, full));
        staged = larger(staged - full, 0);
        warp.sync();
        if (warp.lane < staged) {
            scratch.points[warp.lane] = scratch.points[full + warp.lane];
            scratch.origins[warp.lane] = scratch.origins[full + warp.lane];
        }
        warp.sync();
        return staged;
    }

    NBOR_KERNEL_CODE void run(int staged) {
        Candidate held[tiles];
        uint32_t doubts[tiles] = {};
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++)
            held[tile] = load(tile * width + warp.lane, staged);
        if constexpr (general)
            apply_filters(held);
        list_sure_pairs(held, doubts, staged);
        uint32_t any = 0;
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++)
            any |= doubts[tile];
        if (warp.ballot(any != 0) != 0)
            settle(doubts, any);
        candidates += staged;
    }

    NBOR_KERNEL_CODE Candidate load(int place, int staged) const {
        const bool real = place < staged;
        place = real ? place : 0;
        const Origin origin = scratch.origins[place];
        Candidate candidate{scratch.points[place], {}, real ? ~0U : 0U, 0};
        if (origin.member != no_member) {
            const uint32_t itself = 1U << origin.member;
            candidate.offered &= (job.scene.rule.pairs == NBOR_HALF ? itself - 1 : ~itself) |
                                 (job.scene.rule.self_pairs ? itself : 0);
        }
        if constexpr (general) {
            candidate.traits = traits_of(job.scene.sources, sources, candidate.point.particle);
            candidate.traits.wraps = scratch.images[origin.image] - candidate.traits.wraps;
        }
        return candidate;
    }

    NBOR_KERNEL_CODE void apply_filters(Candidate (&held)[tiles]) const {
        const Input &input = job.scene.input;
        int32_t words[tiles];
        if (Screen::uses_ranks(job.scene.rule, input)) {
            NBOR_UNROLLED
            for (int tile = 0; tile < tiles; tile++)
                words[tile] = screen().candidate_rank(held[tile].point.particle);
            for (int member = 0; member < members; member++) {
                const int32_t rank = screen().row_rank(scratch.members[member].particle);
                NBOR_UNROLLED
                for (int tile = 0; tile < tiles; tile++) {
                    held[tile].offered &= words[tile] < rank ? ~(1U << member) : ~0U;
                    held[tile].suspect |= words[tile] == rank ? 1U << member : 0;
                }
            }
        }
        if (input.bodies) {
            NBOR_UNROLLED
            for (int tile = 0; tile < tiles; tile++)
                words[tile] = Screen::candidate_body(job.scene.sources, held[tile].point.particle);
            for (int member = 0; member < members; member++) {
                const int32_t body = screen().row_body(scratch.members[member].particle);
                NBOR_UNROLLED
                for (int tile = 0; tile < tiles; tile++)
                    held[tile].offered &= words[tile] == body ? ~(1U << member) : ~0U;
            }
        }
        if (input.exclusions && !scratch.has_ghost_rows)
            suspect_excluded(held);
    }

    NBOR_KERNEL_CODE void suspect_excluded(Candidate (&held)[tiles]) const {
        int32_t keys[tiles];
        NBOR_UNROLLED
        for (int tile = 0; tile < tiles; tile++)
            keys[tile] = Screen::key(job.scene.sources, held[tile].point.particle);
        for (int member = 0; member < members; member++) {
            const Excluded excluded =
                job.scene.input.exclusions.of(scratch.members[member].particle);
            for (int64_t k = 0; k < excluded.count; k++) {
                const int32_t key = Screen::key_of_tag(excluded.tags.integer(k));
                NBOR_UNROLLED
                for (int tile = 0; tile < tiles; tile++)
                    held[tile].suspect |= keys[tile] == key ? 1U << member : 0;
            }
        }
    }

    NBOR_KERNEL_CODE float limit(const Traits &row, const Traits &other, float r2) const {
        const Rule &rule = job.scene.rule;
        if (rule.kind == CutoffKind::by_type)
            return r2 * rule.type_fractions[row.type * rule.type_count + other.type];
        return squared(rule.kind == CutoffKind::sum   ? larger(row.size + other.size, 0.0F)
                       : rule.kind == CutoffKind::max ? larger(row.size, other.size)
                                                      : row.size);
    }

    NBOR_KERNEL_CODE void list_sure_pairs(const Candidate (&held)[tiles], uint32_t (&doubts)[tiles],
                                          int staged) {
        const float r2 = scratch.r2;
        const float band = scratch.band;
        const bool varied = general && job.scene.rule.kind != CutoffKind::uniform;
        for (int member = 0; member < members; member++) {
            const uint32_t bit = 1U << member;
            const Point own = scratch.members[member];
            const RowPlace place = scratch.rows[member];
            const Traits row = general ? scratch.traits[general ? member : 0] : Traits{};
            uint32_t count = warp.shuffle(own_count, member);
            NBOR_UNROLLED
            for (int tile = 0; tile < tiles; tile++) {
                if (tile * width >= staged)
                    continue; // with a break, hipcc cannot unroll the loop
                const Candidate &other = held[tile];
                const float over =
                    excess(other.point.x - own.x, other.point.y - own.y, other.point.z - own.z,
                           varied ? limit(row, other.traits, r2) : r2);
                const bool near = (other.offered & bit) != 0 && over < band;
                const bool sure = over <= -band && (other.suspect & bit) == 0;
                doubts[tile] |= near && !sure ? bit : 0;
                append(near && sure, place, count, own.particle,
                       job.list.entry_of(other.point.particle, 0), other.traits.wraps + row.wraps);
            }
            keep_count(member, count);
        }
    }

    // The lanes that have an entry add it to row i, in their order.
    NBOR_KERNEL_CODE void append(bool listed, const RowPlace &place, uint32_t &count, int32_t i,
                                 int32_t entry, Shift shift) const {
        const auto hits = warp.ballot(listed);
        const uint32_t k = count + warp.popcount(hits & warp.lanes_below());
        count += warp.popcount(hits);
        const ListView &list = job.list;
        const int64_t slot =
            place.first + static_cast<int64_t>(uint64_t{k} * static_cast<uint32_t>(list.stride));
        const bool written = listed && k < place.room;
        if (written)
            list.neighbors[slot] = entry;
        if (general && job.with_shifts && written)
            list.set_shift(slot, shift, i, job.scene.state->reported);
    }

    NBOR_KERNEL_CODE void keep_count(int member, uint32_t count) {
        own_count = warp.lane == member ? smaller(count, count_limit) : own_count;
    }

    // In each round a lane takes one of its doubts about the member, so one copy of the Judge
    // serves all tiles.
    NBOR_KERNEL_CODE void settle(const uint32_t (&doubts)[tiles], uint32_t any) {
        for (int bits = 1; bits < width; bits *= 2)
            any |= warp.shuffle_xor(any, bits);
        const Grid &grid = frame.grid;
        for (; any != 0; any &= any - 1) {
            const int member = lowest_bit(any);
            const int32_t i = scratch.members[member].particle;
            uint32_t open = 0;
            NBOR_UNROLLED
            for (int tile = 0; tile < tiles; tile++)
                open |= (doubts[tile] >> member & 1) << tile;
            uint32_t count = warp.shuffle(own_count, member);
            for (; warp.ballot(open != 0) != 0; open &= open - 1) {
                const int place = open != 0 ? lowest_bit(open) * width + warp.lane : 0;
                const int32_t j = scratch.points[place].particle;
                const Shift shift = scratch.images[scratch.origins[place].image] +
                                    rows.wraps_of(i, grid, job.scene.snapshot.positions) -
                                    sources.wraps_of(j, grid, job.scene.sources.positions);
                const Verdict verdict = open != 0 ? job.scene.judge(frame)(i, j, shift) : Verdict{};
                append(verdict.listed, scratch.rows[member], count, i,
                       job.list.entry_of(j, verdict.bits), shift);
            }
            keep_count(member, count);
        }
    }

    NBOR_KERNEL_CODE void record_counts() const {
        State &state = *job.scene.state;
        if (warp.lane < members) {
            const int32_t i = scratch.members[warp.lane].particle;
            job.list.total_counts[i] = static_cast<int32_t>(own_count);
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
