// Finds from a sample the bodies that hold much of the system. Each gets a subtree of its own, so
// that its rows can skip it whole, even where other particles lie scattered through it.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/plan/density.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

struct BodyCensus {
    static constexpr int32_t samples = 128;

    // Of the bodies with over 30% of the samples, these are the lowest and the highest.
    int32_t first_large = INT32_MAX, last_large = -1;
    int32_t in_large = 0;
    int32_t in_repeated = 0; // This many samples share their body with another.
    int32_t without_body = 0;
    int32_t unused = 0;

    NBOR_INLINE void merge(const BodyCensus &other) {
        first_large = smaller(first_large, other.first_large);
        last_large = larger(last_large, other.last_large);
        in_large += other.in_large;
        in_repeated += other.in_repeated;
        without_body += other.without_body;
    }

    // Returns the digit of a body's subtree. Sparse ones come last, so that a half list finds their
    // pairs from the other side. A few free particles among small bodies are not worth a subtree.
    NBOR_INLINE uint32_t digit_of(int32_t body) const {
        if (body < 0)
            return 16 * without_body < samples && 2 * in_repeated > samples ? 3 : 2;
        return body == first_large ? 0 : body == last_large ? 1 : 2;
    }

    NBOR_INLINE bool is_sparse(uint32_t digit) const {
        return digit == 3 || (digit == 2 && 16 * (samples - in_large) < samples);
    }
};

struct BodySample {
    int32_t bodies[BodyCensus::samples];
    BodyCensus census;
};

struct SampleBody {
    PointSet sources;
    BodySample *sample;

    NBOR_INLINE void operator()(int64_t k) const {
        sample->bodies[k] = sources.body(sampled_particle(k, BodyCensus::samples, sources.count));
    }
};

struct CountBody {
    static constexpr int weight = 8;

    const BodySample *sample;

    NBOR_HD void operator()(int64_t k, BodyCensus &census) const {
        const int32_t body = sample->bodies[k];
        int32_t count = 0;
        for (const int32_t other : sample->bodies)
            count += other == body ? 1 : 0;
        if (body < 0)
            census.without_body++;
        else if (10 * count > 3 * BodyCensus::samples)
            census.merge({body, body, 1, 1});
        else
            census.in_repeated += count > 1 ? 1 : 0;
    }
};

struct KeepBodyCensus {
    BodySample *sample;

    NBOR_HD void operator()(const BodyCensus &census) const { sample->census = census; }
};

class BodyCensusStore {
  public:
    explicit BodyCensusStore(Pool &pool) : storage_(pool) {}

    void reserve(bool with_bodies) { sample_ = with_bodies ? storage_.reserve(1) : nullptr; }

    const BodyCensus *census() const { return sample_ ? &sample_->census : nullptr; }

    template <class Executor>
    void queue(Executor &executor, const PointSet &sources, Gate gate) const {
        if (sample_)
            executor.run(each(BodyCensus::samples, SampleBody{sources, sample_}, gate),
                         reduce<BodyCensus>(BodyCensus::samples, CountBody{sample_},
                                            KeepBodyCensus{sample_}, gate));
    }

  private:
    Buffer<BodySample> storage_;
    BodySample *sample_ = nullptr;
};

} // namespace nbor
