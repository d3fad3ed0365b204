// What the Screen knows of each particle, in slot order, so that it is gathered with the positions.
#pragma once

#include "lib/cell_index.hpp"
#include "lib/screen.hpp"
#include "lib/state.hpp"
#include "lib/storage.hpp"

namespace nbor::cpu {

// Arrays that the rules do not need are null.
struct Traits {
    float *sizes;
    int32_t *types, *ranks, *bodies, *keys;

    void lay_out(Carver &carver, const Scene &scene, int64_t count) {
        const Input &input = scene.input;
        sizes = input.radii ? carver.take<float>(count) : nullptr;
        types = input.types ? carver.take<int32_t>(count) : nullptr;
        ranks = Screen::uses_ranks(scene.rule, input) ? carver.take<int32_t>(count) : nullptr;
        bodies = input.bodies ? carver.take<int32_t>(count) : nullptr;
        keys = input.exclusions ? carver.take<int32_t>(count) : nullptr;
    }

    bool any() const { return sizes || types || ranks || bodies || keys; }

    bool operator==(const Traits &) const = default;

    void describe(int64_t slot, int32_t j, const Sources &particles, const Scene &scene) const {
        const Frame &frame = scene.frames[particles.systems ? particles.systems[j] : 0];
        const Screen screen(scene.rule, scene.input, frame.grid);
        if (sizes)
            sizes[slot] = screen.size(particles, j);
        if (types)
            types[slot] = particles.type(j);
        if (ranks)
            ranks[slot] = screen.candidate_rank(j);
        if (bodies)
            bodies[slot] = Screen::candidate_body(particles, j);
        if (keys)
            keys[slot] = Screen::key(particles, j);
    }
};

} // namespace nbor::cpu
