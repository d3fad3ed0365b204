// Each exclusion adds a hash of its pair and level to a sum, and its mirror takes that off again.
// So the sum is zero if all particles exclude each other alike. Otherwise it is not, but for a
// chance of about 2^-30.
#pragma once

#include "lib/ingest/tag_table.hpp"

namespace nbor {

// Tells the level that holds for each tag of a row in turn, or else a higher one. The lowest level
// of a tag is then its first, in whichever order its mirror has them.
class HeldLevels {
  public:
    NBOR_INLINE int32_t of(const Excluded &row, int64_t k) {
        const int32_t level = row.level(k);
        highest_ = larger(highest_, level);
        return level == highest_ || !may_repeat(row, k) ? level : row.level_of(row.tags.integer(k));
    }

  private:
    NBOR_HD bool may_repeat(const Excluded &row, int64_t k) {
        if (noted_ == 0)
            for (uint32_t &word : seen_)
                word = 0;
        bool was_seen = false;
        for (; noted_ <= k; noted_++) {
            const uint32_t bit = hash_of_key(TagKey::of(row.tags.integer(noted_)).key) >> 22;
            was_seen = seen_[bit / 32] >> bit % 32 & 1;
            seen_[bit / 32] |= 1U << bit % 32;
        }
        return was_seen;
    }

    int32_t highest_ = 0;
    int64_t noted_ = 0;
    uint32_t seen_[32]; // This is a Bloom filter of the tags before `noted_`.
};

struct Balance {
    uint64_t sum = 0; // Only the low 32 bits count.

    NBOR_INLINE void merge(const Balance &other) { sum += other.sum; }
};

struct ExclusionTerms : TagTable {
    static constexpr int weight = 4;

    Exclusions exclusions;

    // Calls add(key, term) for each tag that particle i excludes.
    template <class Add>
    NBOR_INLINE void each_term(int64_t i, const Add &add) const {
        const Excluded row = exclusions.of(i);
        const int32_t system = own.system_of(i);
        const uint32_t own_hash = hash_of_key(key_of_particle(i));
        HeldLevels levels;
        for (int64_t k = 0; k < row.count; k++) {
            const uint32_t key = key_of(system, row.tags.integer(k));
            const uint32_t hash = hash_of_key(key);
            const int32_t side = (bits_as<int32_t>(hash) > bits_as<int32_t>(own_hash)) -
                                 (bits_as<int32_t>(hash) < bits_as<int32_t>(own_hash));
            add(key, own_hash * hash * static_cast<uint32_t>(side * (2 * levels.of(row, k) + 1)));
        }
    }
};

// Fills the table with the hashes of the owned tags.
struct InsertHashes : TagTable {
    NBOR_INLINE void operator()(int64_t i) const {
        const uint32_t key = key_of_particle(i);
        const auto hash = static_cast<int32_t>(hash_of_key(key));
        insert(key, hash, [hash](int32_t other) { return other == hash; });
    }
};

struct SumExclusions : ExclusionTerms {
    int32_t owned;
    bool skips_absent; // Only the tags whose hashes are in the table count.

    NBOR_INLINE void operator()(int64_t i, Balance &total) const {
        each_term(i, [&](uint32_t key, uint32_t term) NBOR_INLINE_LAMBDA {
            const auto hash = static_cast<int32_t>(hash_of_key(key));
            if (!skips_absent || find(key, [hash](int32_t other) { return other == hash; }))
                total.sum += term;
        });
    }
};

} // namespace nbor
