// Under NBOR_HALF a pair is met from one side only, and which side differs between backends. So
// two owned particles must exclude each other alike, or the list would depend on the backend.
// Exclusions are compared one by one only if their sum does not vouch for them.
#pragma once

#include "lib/base/call_state.hpp"
#include "lib/base/storage.hpp"
#include "lib/ingest/exclusion_sums.hpp"
#include "lib/ingest/ingested.hpp"

namespace nbor {

struct ClearBuckets {
    int32_t *buckets;

    NBOR_INLINE void operator()(int64_t k) const { buckets[k] = TagTable::empty; }
};

struct OpenComparison {
    int32_t *compares;

    NBOR_HD void operator()(const Balance &total) const {
        *compares = static_cast<uint32_t>(total.sum) != 0;
    }
};

struct CloseUnlessBuilding {
    Gate building;
    int32_t *compares;

    NBOR_HD void operator()() const { *compares = *building && *compares; }
};

// Here the table holds particles, counted from 1. After it, each key has a share of the sum.
struct Comparison : ExclusionTerms {
    NBOR_INLINE uint32_t &share_of(uint32_t key) const {
        return reinterpret_cast<uint32_t *>(
            buckets)[(int64_t{1} << bits) + (home_of(key) & mask())];
    }

    NBOR_INLINE bool is_particle(int32_t value, int32_t system, int64_t tag) const {
        return own.tag(value - 1) == tag && own.system_of(value - 1) == system;
    }
};

struct ShareOutSum : Comparison {
    NBOR_HD void operator()(int64_t i) const {
        const uint32_t own_key = key_of_particle(i);
        insert(own_key, static_cast<int32_t>(i + 1),
               [&](int32_t value) { return is_particle(value, own.system_of(i), own.tag(i)); });
        uint32_t sum = 0;
        each_term(i, [&](uint32_t key, uint32_t term) {
            atomic_add(&share_of(key), term);
            sum += term;
        });
        atomic_add(&share_of(own_key), sum);
    }
};

// Both particles of a one-sided pair have a share that is not zero, so few rows are searched.
struct FindOneSided : Comparison {
    NBOR_HD void operator()(int64_t i, Fault &fault) const {
        if (share_of(key_of_particle(i)) == 0)
            return;
        const Excluded row = exclusions.of(i);
        const int32_t system = own.system_of(i);
        for (int64_t k = 0; k < row.count && (!fault || fault.index > i); k++) {
            const int64_t tag = row.tags.integer(k);
            const uint32_t key = key_of(system, tag);
            const int32_t j =
                find(key, [&](int32_t value) { return is_particle(value, system, tag); }) - 1;
            if (j < 0 || share_of(key) == 0)
                continue;
            const int32_t level = exclusions.of(j).level_of(own.tag(i));
            // If a tag is named twice, its first level holds.
            if (level != row.level(k) && level != row.level_of(tag))
                fault.merge({FaultKind::exclusion_one_sided, static_cast<int32_t>(i),
                             static_cast<double>(j)});
        }
    }
};

class ReciprocityCheck {
  public:
    explicit ReciprocityCheck(Pool &pool) : words_(pool) {}

    // The words are the table, the shares, and a gate.
    void reserve(const Rule &rule, const Input &input) {
        if (applies(rule, input))
            words_.reserve(2 * buckets_for(input) + 1, 2 * buckets_for(input) + 1);
    }

    template <class Executor>
    void queue(Executor &executor, const Ingested &in, CallState *call) const {
        if (!applies(in.rule, in.input))
            return;
        const int32_t owned = in.input.owned;
        const int64_t buckets = buckets_for(in.input);
        const TagTable table{in.own(), words_.data(), TagTable::bits_for(owned)};
        const ExclusionTerms terms{table, in.input.exclusions};
        const ClearBuckets clear{table.buckets};
        const Gate building = &call->gates.building;
        int32_t *const compares = table.buckets + 2 * buckets;
        // Outside a subdomain, exclusions rarely name a tag that no particle has.
        const bool skips_absent = in.input.subdomain;
        executor.run(
            only_if(skips_absent, each(buckets, clear, building)),
            only_if(skips_absent, each(owned, InsertHashes{table}, building)),
            reduce<Balance>(owned, executor.own_form(SumExclusions{terms, owned, skips_absent}),
                            OpenComparison{compares}, building),
            once(CloseUnlessBuilding{building, compares}), each(2 * buckets, clear, compares),
            each(owned, ShareOutSum{{terms}}, compares),
            reduce<Fault>(owned, FindOneSided{{terms}}, KeepFault{call}, compares));
    }

  private:
    static bool applies(const Rule &rule, const Input &input) {
        return rule.pairs == NBOR_HALF && input.exclusions;
    }
    static int64_t buckets_for(const Input &input) {
        return int64_t{1} << TagTable::bits_for(input.owned);
    }

    Buffer<int32_t> words_;
};

} // namespace nbor
