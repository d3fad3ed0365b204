// Holds what the ingest stages leave for the later stages of a call.
#pragma once

#include "lib/ingest/frame.hpp"
#include "lib/rule/input_checks.hpp"

namespace nbor {

struct IngestState {
    SoleFrame frame; // A batch has its frames in the FrameStore instead.
    RadiusRange radii, source_radii;
};

// A snapshot holds the particles as they were when a list was made. Unneeded arrays are null.
struct Snapshot {
    Vec3 *positions = nullptr;
    double *radii = nullptr;
    // The list's shifts include this many wraps of each particle since then.
    Shift *wraps = nullptr;
};

// Tells the host where a call's particles are. Each stage is given only the parts that it reads.
struct Ingested {
    Rule rule;
    Input input;
    Snapshot snapshot;
    Frames frames;
    PointSet sources;
    Column given_types; // The input leaves these out if they change no cutoff.

    Input as_given() const {
        Input given = input;
        given.types = given_types;
        return given;
    }

    // Returns the input's particles. They are the sources too, unless there are two sets.
    PointSet own() const { return {input, snapshot.positions, frames.systems, input.total}; }

    // Ghosts come last, and a second set of points has none.
    int32_t owned_sources() const { return rule.two_sets ? sources.count : input.owned; }
};

} // namespace nbor
