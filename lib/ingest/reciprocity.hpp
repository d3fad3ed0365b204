// Under NBOR_HALF a pair is met from one side only, and which side differs between backends. So
// two owned particles must exclude each other alike, or the list would depend on the backend.
#pragma once

#include <bit>

#include "lib/base/call_state.hpp"
#include "lib/base/storage.hpp"
#include "lib/ingest/ingested.hpp"

namespace nbor {

// This open-addressing hash table finds an owned particle by its system and tag.
struct TagTable {
    static constexpr int32_t empty = -1;

    PointSet own;
    int32_t *particles;
    uint64_t mask;

    static int64_t size_for(int32_t owned) {
        return static_cast<int64_t>(std::bit_ceil(uint64_t{2} * owned + 1));
    }

    // Consecutive tags share a cache line, as bonded particles tend to have them.
    NBOR_INLINE static uint64_t home_of(uint64_t system, int64_t tag) {
        return (scrambled(static_cast<uint64_t>(tag >> 3) + (system << 32)) << 3) +
               static_cast<uint64_t>(tag & 7);
    }

    NBOR_INLINE uint64_t system_of(int64_t i) const { return own.system_of(i); }

    NBOR_INLINE bool matches(int32_t j, uint64_t system, int64_t tag) const {
        return own.tag(j) == tag && system_of(j) == system;
    }

    NBOR_INLINE int32_t find(uint64_t system, int64_t tag) const {
        for (uint64_t bucket = home_of(system, tag);; bucket++) {
            const int32_t j = particles[bucket & mask];
            if (j == empty || matches(j, system, tag))
                return j;
        }
    }
};

struct ClearTags : TagTable {
    NBOR_INLINE void operator()(int64_t k) const { particles[k] = empty; }
};

struct InsertTags : TagTable {
    NBOR_INLINE void operator()(int64_t i) const {
        const int64_t tag = own.tag(i);
        for (uint64_t bucket = home_of(system_of(i), tag);; bucket++) {
            const int32_t found =
                atomic_replace(&particles[bucket & mask], empty, static_cast<int32_t>(i));
            if (found == empty || matches(found, system_of(i), tag))
                return;
        }
    }
};

struct FindOneSided : TagTable {
    static constexpr int weight = 2;

    Exclusions exclusions;

    NBOR_HD void operator()(int64_t i, Fault &fault) const {
        const Excluded row = exclusions.of(i);
        for (int64_t k = 0; k < row.count; k++) {
            const int64_t tag = row.tags.integer(k);
            const int32_t j = find(system_of(i), tag);
            if (j == empty)
                continue;
            const int32_t level = exclusions.of(j).level_of(own.tag(i));
            // If a tag is named twice, its first level holds.
            if (level != row.level(k) && level != row.level_of(tag))
                fault.merge({FaultKind::exclusion_one_sided, static_cast<int32_t>(i),
                             static_cast<double>(j)});
        }
    }
};

struct KeepFault {
    CallState *call;

    NBOR_HD void operator()(const Fault &fault) const { call->passes(fault); }
};

class ReciprocityCheck {
  public:
    explicit ReciprocityCheck(Pool &pool) : table_(pool) {}

    void reserve(const Rule &rule, const Input &input) {
        if (applies(rule, input))
            table_.reserve(TagTable::size_for(input.owned), TagTable::size_for(input.owned));
    }

    template <class Executor>
    void queue(Executor &executor, const Ingested &in, CallState *call) const {
        if (!applies(in.rule, in.input))
            return;
        const int32_t owned = in.input.owned;
        const int64_t size = TagTable::size_for(owned);
        const TagTable tags{in.own(), table_.data(), static_cast<uint64_t>(size - 1)};
        const Gate building = &call->gates.building;
        executor.run(each(size, ClearTags{tags}, building), each(owned, InsertTags{tags}, building),
                     reduce<Fault>(owned, FindOneSided{tags, in.input.exclusions}, KeepFault{call},
                                   building));
    }

  private:
    static bool applies(const Rule &rule, const Input &input) {
        return rule.pairs == NBOR_HALF && input.exclusions;
    }

    Buffer<int32_t> table_;
};

} // namespace nbor
