// Traits are what the Screen knows of each particle. They are stored in sorted order, so that they
// are gathered with the positions.
#pragma once

#include <utility>

#include "lib/base/storage.hpp"
#include "lib/index/sorted_particles.hpp"
#include "lib/rule/screen.hpp"
#include "lib/search/view.hpp"

namespace nbor::cpu {

// Arrays that the rules do not need are null.
struct Traits {
    float *sizes;
    int32_t *types, *bodies;

    void lay_out(Carver &carver, const SearchView &view, int64_t count) {
        const Input &input = view.input;
        sizes = input.radii ? carver.take<float>(count) : nullptr;
        types = input.types ? carver.take<int32_t>(count) : nullptr;
        bodies = input.bodies ? carver.take<int32_t>(count) : nullptr;
    }

    // Under NBOR_HALF with ghosts, this has the rank of each particle's tag, in the caller's order.
    const int32_t *tag_ranks;

    bool any() const { return sizes || types || bodies; }

    bool operator==(const Traits &) const = default;

    void describe(int64_t place, int32_t j, const PointSet &particles,
                  const SearchView &view) const {
        const Frame &frame = view.frames[particles.system_of(j)];
        const Screen screen(view.rule, view.input, frame.tiling);
        if (sizes)
            sizes[place] = screen.size(particles, j);
        if (types)
            types[place] = particles.type(j);
        if (bodies)
            bodies[place] = Screen::candidate_body(particles, j);
    }
};

class TraitStore {
  public:
    explicit TraitStore(Pool &pool) : storage_(pool) {}

    // `kept` says that the sorted order is that of the last call, so its traits can be reused.
    template <class Executor>
    void describe(Executor &executor, const SearchView &view, const SortedParticles &sorted,
                  const PointSet &particles, bool kept) {
        const Traits before = std::exchange(traits_, {});
        Traits traits{};
        int32_t *ranks = nullptr;
        carve(storage_, [&](Carver &carver) {
            traits.lay_out(carver, view, padded(sorted.count));
            if (view.rule.pairs == NBOR_HALF && view.input.has_ghosts())
                traits.tag_ranks = ranks = carver.take<int32_t>(sorted.count);
        });
        if (ranks)
            executor.run(each(sorted.count, [ranks, of = Attributes{particles}](int64_t i) {
                ranks[i] = Screen::rank_of_tag(of.tag(i));
            }));
        if (traits.any() && !(kept && traits == before))
            executor.run(each(sorted.count, [&](int64_t place) {
                traits.describe(place, sorted.order[place], particles, view);
            }));
        traits_ = traits;
    }

    const Traits &traits() const { return traits_; }

  private:
    Buffer<char> storage_;
    Traits traits_{};
};

} // namespace nbor::cpu
