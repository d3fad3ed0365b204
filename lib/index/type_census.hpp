// Learns from a sample how common each type is. A pair's reach can then be charged to the rarer of
// its types, and the types that few rows or few sources have can be given subtrees of their own.
// The sample decides only the speed: the results hold for every pair of types.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/plan/plan.hpp"
#include "lib/rule/pair_rule.hpp"

namespace nbor {

// Types of one kind share a subtree. The range is empty until something is added.
struct KindRange {
    uint16_t low = UINT16_MAX, high = 0;

    NBOR_INLINE void merge(KindRange other) {
        low = smaller(low, other.low);
        high = larger(high, other.high);
    }
    NBOR_INLINE bool overlaps(KindRange other) const {
        return low <= other.high && other.low <= high;
    }
};

// For a list, kinds are classes of size. This one holds the rare types with a long reach.
inline constexpr uint16_t sparse_kind = 7;

// For nearest neighbors, kind 0 holds the types that their rows find easily, and kind 1 the others.
// A type that is hard to find even among those has this kind plus its own number.
inline constexpr uint16_t first_lone_kind = 2;

struct TypeFacts {
    int32_t sampled;
    uint16_t kind;
    bool is_sought;     // Some rows would have to pass over many others to find this type.
    KindRange partners; // This spans the kinds that the type is paired with.
    double mean_radius; // This is the mean of its r with all sampled particles.
    double longest_radius;
    double choice; // This many of the sampled particles are paired with it.
};

struct TypeCensus {
    static constexpr int32_t most_samples = 512;

    Rule rule;
    PointSet sources;
    TypeFacts *facts;
    double *radii; // These take the place of Cutoff::type_radii.

    NBOR_INLINE int32_t samples() const { return smaller(sources.count, most_samples); }

    // A type that the sample has missed may still be there.
    NBOR_INLINE double population(int64_t type) const {
        return facts[type].sampled + 0.25 / rule.type_count;
    }

    // Returns 0 for a pair that is off. The bound keeps sums finite.
    NBOR_INLINE double radius(int64_t type, int64_t other) const {
        const double entry = rule.type_cutoffs[type * rule.type_count + other];
        return entry > 0 ? smaller(entry + rule.skin, 2 * max_radius) : 0;
    }

    // Returns whether the rows of this type's partners gain if they can skip all but `part` of
    // `whole` sources. Without that they pass over the rest, and with it they walk one more
    // subtree.
    NBOR_INLINE bool pays_to_set_apart(int64_t type, double whole, bool alone) const {
        double gain = 0;
        for (int64_t row = 0; row < rule.type_count; row++) {
            const double choice = facts[row].choice;
            // The types of a second set's points are not known yet.
            if (radius(type, row) > 0)
                gain += (rule.two_sets ? 1 : population(row)) *
                        (whole / choice * (alone ? population(type) / choice : 1) - 1.5);
        }
        return gain > 0;
    }
};

struct ClearTypes : TypeCensus {
    NBOR_INLINE void operator()(int64_t type) const { facts[type] = {}; }
};

struct SampleType : TypeCensus {
    NBOR_INLINE void operator()(int64_t k) const {
        atomic_add(&facts[sources.type(sampled_particle(k, most_samples, sources.count))].sampled,
                   1);
    }
};

struct AverageOverPartners : TypeCensus {
    static constexpr int weight = 16;

    NBOR_HD void operator()(int64_t type) const {
        double sum = 0;
        double choice = 0;
        double longest = 0;
        for (int64_t other = 0; other < rule.type_count; other++) {
            sum += facts[other].sampled * radius(type, other);
            longest = larger(longest, radius(type, other));
            choice += radius(type, other) > 0 ? population(other) : 0;
        }
        facts[type].mean_radius = sum / larger(samples(), 1);
        facts[type].longest_radius = longest;
        facts[type].choice = choice;
    }
};

// Each type starts from its mean r. What a pair needs beyond that goes to the type whose mean is
// clearly longer, which is the rare one of a long pair, and otherwise half to each.
struct ShareOutReach : TypeCensus {
    static constexpr int weight = 16;

    NBOR_HD void operator()(int64_t type) const {
        const double own = facts[type].mean_radius;
        double most_added = 0;
        for (int64_t other = 0; other < rule.type_count; other++) {
            const double theirs = facts[other].mean_radius;
            const double share = own > 1.5 * theirs ? 1 : theirs > 1.5 * own ? 0 : 0.5;
            most_added = larger(most_added, share * (2 * radius(type, other) - (own + theirs)));
        }
        radii[type] = own + most_added;
        facts[type].is_sought = rule.nearest > 0 && pays_to_set_apart(type, samples(), false);
    }
};

struct ChooseKind : TypeCensus {
    static constexpr int weight = 16;

    NBOR_HD void operator()(int64_t type) const {
        facts[type].kind = rule.nearest > 0 ? by_demand(type) : by_size(type);
    }

    NBOR_HD uint16_t by_demand(int64_t type) const {
        if (!facts[type].is_sought)
            return 0;
        double sought = 0;
        for (int64_t other = 0; other < rule.type_count; other++)
            sought += facts[other].is_sought ? population(other) : 0;
        return pays_to_set_apart(type, sought, true) ? static_cast<uint16_t>(first_lone_kind + type)
                                                     : 1;
    }

    // Each class spans a factor of 4, and the mean lies in the middle of one.
    NBOR_HD uint16_t by_size(int64_t type) const {
        double sum = min_radius;
        for (int64_t other = 0; other < rule.type_count; other++)
            sum += facts[other].sampled * radii[other];
        const double ratio = radii[type] * samples() / sum;
        if (ratio >= 2 && 32 * facts[type].sampled < samples())
            return sparse_kind;
        return static_cast<uint16_t>(ilogb(clamped(128 * ratio, 1.0, 4096.0)) / 2);
    }
};

struct SpanPartners : TypeCensus {
    static constexpr int weight = 16;

    NBOR_HD void operator()(int64_t type) const {
        KindRange partners;
        for (int64_t other = 0; other < rule.type_count; other++)
            if (radius(type, other) > 0)
                partners.merge({facts[other].kind, facts[other].kind});
        facts[type].partners = partners;
    }
};

class TypeCensusStore {
  public:
    explicit TypeCensusStore(Pool &pool) : arrays_(pool) {}

    // With no types, there is no census.
    void reserve(int32_t types) {
        facts_ = nullptr;
        if (types > 0)
            carve(arrays_, [&](Carver &carver) {
                facts_ = carver.take<TypeFacts>(types);
                radii_ = carver.take<double>(types);
            });
    }

    const TypeFacts *facts() const { return facts_; }

    // Returns the rule with the radii that the census finds.
    Cutoff applied_to(Cutoff rule) const {
        rule.type_radii = facts_ ? radii_ : rule.type_radii;
        return rule;
    }

    template <class Executor>
    void queue(Executor &executor, const Rule &rule, const PointSet &sources, Gate gate) const {
        if (!facts_)
            return;
        const TypeCensus census{rule, sources, facts_, radii_};
        const int32_t types = rule.type_count;
        executor.run(
            each(types, ClearTypes{census}, gate), each(census.samples(), SampleType{census}, gate),
            each(types, AverageOverPartners{census}, gate),
            each(types, ShareOutReach{census}, gate), each(types, ChooseKind{census}, gate),
            only_if(rule.nearest > 0, each(types, SpanPartners{census}, gate)));
    }

  private:
    Buffer<char> arrays_;
    TypeFacts *facts_ = nullptr;
    double *radii_ = nullptr;
};

} // namespace nbor
