// Stores the copy of the particles that nbor_build_index takes, for other points to search.
#pragma once

#include "lib/base/error.hpp"
#include "lib/base/storage.hpp"
#include "lib/ingest/ingested.hpp"

namespace nbor {

// Copies the tags, types and bodies. CopyParticle copies the positions and radii.
struct CopyAttributes {
    Attributes from;
    double *missing_radii;
    int64_t *tags;
    int32_t *types, *bodies;

    NBOR_INLINE void operator()(int64_t i) const {
        if (missing_radii)
            missing_radii[i] = 0;
        if (tags)
            tags[i] = from.tags.integer(i);
        if (types)
            types[i] = static_cast<int32_t>(from.types.integer(i));
        if (bodies)
            bodies[i] = from.body(i);
    }
};

class SourceStore {
  public:
    explicit SourceStore(Pool &pool) : arrays_(pool) {}

    bool is_held() const { return held_; }
    void forget() { held_ = false; }

    // Points `in` at this store, for ingest to fill. The store is held once that has succeeded.
    template <class Executor>
    void receive(Executor &executor, Ingested &in) {
        const Input input = in.as_given();
        const int64_t n = input.total;
        CopyAttributes copy{input, nullptr, nullptr, nullptr, nullptr};
        carve(arrays_, [&](Carver &carver) {
            in.snapshot = {carver.take<Vec3>(n + 1)}; // The CPU loads a position as four doubles.
            in.snapshot.radii = in.rule.uses_radii() ? carver.take<double>(n) : nullptr;
            in.frames.systems = input.is_batch() ? carver.take<int32_t>(n) : nullptr;
            copy.tags = input.tags ? carver.take<int64_t>(n) : nullptr;
            copy.types = input.types ? carver.take<int32_t>(n) : nullptr;
            copy.bodies = input.bodies ? carver.take<int32_t>(n) : nullptr;
        });
        copy.missing_radii = input.radii ? nullptr : in.snapshot.radii;
        if (copy.missing_radii || copy.tags || copy.types || copy.bodies)
            executor.run(each(n, copy));
        view_ = {{packed(copy.tags), packed(in.snapshot.radii), packed(copy.types),
                  packed(copy.bodies), input.index_base},
                 in.snapshot.positions,
                 in.frames.systems,
                 input.total};
        shape_ = input;
        rule_ = in.rule;
    }

    void hold() { held_ = true; }

    // Throws unless these points can search the sources under this rule. The points then get the
    // sources' periodic axes.
    void admit(Input &points, const Rule &rule, const nbor_options &options) const {
        // A new table may have equal entries where the old one had not.
        require(
            (rule.kind == rule_.kind || rule.type_count > 0) &&
                rule.type_count == rule_.type_count && options.index_base == view_.index_base,
            "options.radius_rule, type_count or index_base has changed since the particles were "
            "taken; call nbor_build_index again");
        require(!points.has_ghosts(), "points.ghost_count must be 0");
        const auto same = [](const char *name, int32_t own, int32_t theirs) {
            require(own == theirs, "points.", name, " is ", own,
                    ", but nbor_build_index was given ", theirs, "; they must agree");
        };
        same("precision", points.precision, shape_.precision);
        same("dimensions", points.dimensions, shape_.dimensions);
        same("system_count", points.systems, shape_.systems);
        points.axes = shape_.axes;
    }

    const PointSet &view() const { return view_; }
    const Shape &shape() const { return shape_; }

  private:
    template <class T>
    static Column packed(const T *array) {
        return {reinterpret_cast<const char *>(array), sizeof(T), sizeof(T)};
    }

    Buffer<char> arrays_;
    PointSet view_;
    Shape shape_;
    Rule rule_;
    bool held_ = false;
};

} // namespace nbor
