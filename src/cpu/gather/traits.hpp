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
    int32_t *types, *ranks, *bodies, *keys;

    void lay_out(Carver &carver, const SearchView &view, int64_t count) {
        const Input &input = view.input;
        sizes = input.radii ? carver.take<float>(count) : nullptr;
        types = input.types ? carver.take<int32_t>(count) : nullptr;
        ranks = Screen::uses_ranks(view.rule, input) ? carver.take<int32_t>(count) : nullptr;
        bodies = input.bodies ? carver.take<int32_t>(count) : nullptr;
        keys = input.exclusions ? carver.take<int32_t>(count) : nullptr;
    }

    bool any() const { return sizes || types || ranks || bodies || keys; }

    bool operator==(const Traits &) const = default;

    void describe(int64_t place, int32_t j, const PointSet &particles,
                  const SearchView &view) const {
        const Frame &frame = view.frames[particles.system_of(j)];
        const Screen screen(view.rule, view.input, frame.grid);
        if (sizes)
            sizes[place] = screen.size(particles, j);
        if (types)
            types[place] = particles.type(j);
        if (ranks)
            ranks[place] = screen.candidate_rank(j);
        if (bodies)
            bodies[place] = Screen::candidate_body(particles, j);
        if (keys)
            keys[place] = Screen::key(particles, j);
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
        carve(storage_,
              [&](Carver &carver) { traits.lay_out(carver, view, padded(sorted.count)); });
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
