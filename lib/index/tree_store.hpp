// Stores a TreeIndex, and defines the stages that fill it.
#pragma once

#include "lib/base/call_state.hpp"
#include "lib/index/body_census.hpp"
#include "lib/index/key_sort.hpp"
#include "lib/index/tree_index.hpp"
#include "lib/ingest/frame.hpp"
#include "lib/plan/plan.hpp"

namespace nbor {

// The alignment lets a gather read each point from a single cache line.
struct alignas(32) CurvePoint {
    SplitPoint point;
    float extent;
    int32_t root;
};

// Holds what the stages need to sort one set of particles along the curve.
struct CurveJob {
    Gate storing, sorting;
    const Plan *plan;
    Frames frames;
    Cutoff rule;
    PointSet particles;
    int32_t first_ghost;
    bool are_rows;     // The particles are the query points of a second set.
    bool are_sparse;   // They are far fewer than the sources.
    bool forms_groups; // The particles have rows, and those are searched in groups.
    CurveParticles curve;
    const TypeFacts *types; // These two are null if there was no such census.
    const BodyCensus *bodies;
    CurvePoint *points = nullptr; // The points are in the caller's order.
    KeySort sort{};

    NBOR_INLINE const Frame &frame_of(int32_t i) const {
        return frames.all[particles.system_of(i)];
    }
    NBOR_INLINE int32_t root_of(int32_t i) const {
        return particles.systems ? particles.systems[i] : i >= first_ghost ? 1 : 0;
    }
    NBOR_INLINE ParticleRange range_of(int32_t root) const {
        if (particles.systems)
            return are_rows ? frames.all[root].particles : frames.sources_of(root);
        return root == 0 ? ParticleRange{0, first_ghost} : ParticleRange{first_ghost, curve.count};
    }
};

struct LocateOnCurve : CurveJob {
    static constexpr int weight = 4;

    NBOR_INLINE void operator()(int64_t item) const {
        const auto i = static_cast<int32_t>(item);
        if (!*storing) {
            sort.set_key(i, 0);
            return;
        }
        const Grid grid = frame_of(i).tree_grid();
        Location location = grid.locate(particles.positions[i]);
        if (!*sorting)
            stay_near(points[i].point.whole(), grid, location);
        points[i] = {SplitPoint::of(location.point), 0, root_of(i)};
        curve.wraps[i] = grid.shift_of(location.wraps);
        const KeyFormat format = plan->key_format;
        sort.set_key(i, CellKey{add_size(i, grid, format)} << 3 * format.levels |
                            curve_key(location.cell, format.levels));
    }

    // Stores the extent, and returns the key's digits above the curve's.
    NBOR_INLINE uint64_t add_size(int32_t i, const Grid &grid, KeyFormat format) const {
        auto digits = static_cast<uint64_t>(points[i].root);
        if (!curve.extents && !bodies)
            return digits;
        if (curve.extents) {
            const double extent = grid.ticks_per_length * rule.extent(particles, i);
            points[i].extent = static_cast<float>(clamped(extent, 0.0, 2 * tree_growth));
            if (format.class_digits > 0)
                digits = digits << 3 * format.class_digits |
                         (types ? types[particles.type(i)].kind
                                : size_class(rule.averages() ? 2 * extent : extent));
        }
        return format.body_digits > 0 ? digits << 3 | bodies->digit_of(particles.body(i)) : digits;
    }

    // Each size class spans a factor of 4 and has a subtree of its own, so a few large particles do
    // not widen the reach of every node. Small ones come first, so that a half list finds a pair
    // from the side that has few others to look at.
    NBOR_INLINE static uint32_t size_class(double size) {
        const auto exponent = static_cast<int32_t>(to_bits(clamped(size, 0x1p-16, 0.5)) >> 52);
        return static_cast<uint32_t>(exponent - (1023 - 16)) / 2;
    }

    // Keeps a particle in the image nearest to its last position. In a refit, one that has wrapped
    // around would otherwise stretch its leaf across the whole brick.
    NBOR_INLINE static void stay_near(Vec3 before, const Grid &grid, Location &location) {
        stay_near_along<2>(before, grid, location);
        stay_near_along<1>(before, grid, location);
        stay_near_along<0>(before, grid, location);
    }

    template <int axis>
    NBOR_INLINE static void stay_near_along(Vec3 before, const Grid &grid, Location &location) {
        const double periods = (location.point[axis] - before[axis]) * grid.inverse_period[axis];
        const double step = nearest_integer(clamped(periods, -1.0, 1.0));
        location.point = location.point - step * grid.periods[axis];
        location.wraps[axis] += step;
    }
};

struct StoreOnCurve : CurveJob {
    Sorted sorted;

    NBOR_INLINE void operator()(int64_t place) const {
        const int32_t i = *sorting ? sorted.order[place] : curve.order[place];
        const CurvePoint own = points[i];
        curve.store(place, {own.point, own.extent, i});
        if (curve.exact)
            curve.exact[place] = {particles.positions[i], curve.wraps[i], i};
        if (!*sorting)
            return;
        curve.order[place] = i;
        curve.splits.heights[place] =
            Splits::height(sorted.keys[larger<int64_t>(place - 1, 0)], sorted.keys[place],
                           place - range_of(own.root).begin);
        if (place + 1 == curve.count)
            curve.splits.heights[place + 1] = Splits::barrier;
    }
};

struct StoreBodies {
    Attributes particles;
    CurveParticles curve;

    NBOR_INLINE void operator()(int64_t place) const {
        curve.bodies[place] = larger(particles.body(curve.order[place]), no_body);
    }
};

// Keeps a row that is far sparser than its candidates out of the group of a distant one before it.
struct PartSparseRows : CurveJob {
    Keys keys;

    NBOR_INLINE void operator()(int64_t place) const {
        const KeyFormat format = plan->key_format;
        const CellKey key = keys[place];
        if (!is_sparse(static_cast<uint32_t>(key >> 3 * format.levels), format) || place == 0 ||
            keys[place - 1] == key)
            return;
        const Frame &frame = frame_of(curve.order[place]);
        const int digit = highest_key_bit(keys[place - 1] ^ key) / 3;
        const double shared_cube =
            ldexp(1 / frame.measures.inverse_width, max_tree_levels - format.levels + digit + 1);
        const double own = rule.is_uniform() ? frame.tiling.radius
                                             : (rule.averages() ? 2.0 : 1.0) * curve.extent(place);
        if (shared_cube > larger(own, plan->widest_group))
            curve.splits.heights[place] = Splits::barrier;
    }

    NBOR_INLINE bool is_sparse(uint32_t classes, KeyFormat format) const {
        return are_sparse || (format.body_digits > 0 && bodies->is_sparse(classes & 7)) ||
               (types && format.class_digits > 0 &&
                (classes >> 3 * format.body_digits & 7) == sparse_kind);
    }
};

struct PlantRoot {
    CurveJob job;
    Topology nodes;
    Generations *generations;
    int32_t roots;

    NBOR_INLINE void operator()(int64_t root) const {
        const ParticleRange range = job.range_of(static_cast<int32_t>(root));
        nodes.set_leaf(root, range.begin, range.end);
        if (root == 0)
            generations->plant(roots);
    }
};

struct FitNode {
    TreeNodes nodes;
    CurveParticles curve;
    Attributes sources;
    const TypeFacts *types;
    int32_t leaf_size;
    int32_t *too_shallow; // This is set if a leaf is far too full, and is null if that is allowed.

    NBOR_INLINE void operator()(int32_t node) const {
        Box box;
        double extent = 0;
        uint32_t branches = 0;
        const int32_t children = nodes.child_counts[node];
        for (int32_t k = 0, child = nodes.first_children[node]; k < children; k++, child++) {
            box.merge(nodes.box(child));
            extent = larger(extent, nodes.extents[child]);
            branches |= nodes.child_counts[child] > 0 ? 1U << k : 0;
        }
        const int32_t begin = nodes.begins[node];
        const int32_t end = children == 0 ? nodes.ends[node] : begin;
        for (int32_t place = begin; place < end; place++) {
            box.add(curve.point(place).whole());
            extent = larger<double>(extent, curve.extent(place));
        }
        if (nodes.bodies)
            nodes.bodies[node] =
                children > 0 ? common_body(nodes.bodies + nodes.first_children[node], children)
                             : common_body(curve.bodies + begin, end - begin);
        if (nodes.kinds)
            nodes.kinds[node] = kinds_of(node, begin, end);
        if (nodes.coincident)
            flag_coincident(node, begin, end);
        nodes.low.x[node] = box.low.x;
        nodes.low.y[node] = box.low.y;
        nodes.low.z[node] = box.low.z;
        nodes.high.x[node] = box.high.x;
        nodes.high.y[node] = box.high.y;
        nodes.high.z[node] = box.high.z;
        nodes.extents[node] = extent;
        nodes.branches[node] = static_cast<uint8_t>(branches);
    }

    NBOR_INLINE KindRange kinds_of(int32_t node, int32_t begin, int32_t end) const {
        KindRange kinds;
        for (int32_t k = 0; k < nodes.child_counts[node]; k++)
            kinds.merge(nodes.kinds[nodes.first_children[node] + k]);
        for (int32_t place = begin; place < end; place++) {
            const uint16_t kind = types[sources.type(curve.order[place])].kind;
            kinds.merge({kind, kind});
        }
        return kinds;
    }

    NBOR_INLINE void flag_coincident(int32_t node, int32_t begin, int32_t end) const {
        const Exact *exact = curve.exact;
        bool coincident = end > begin;
        for (int32_t place = begin + 1; coincident && place < end; place++)
            coincident = exact[place].position == exact[begin].position &&
                         is_zero(exact[place].wraps - exact[begin].wraps) &&
                         exact[place].particle > exact[place - 1].particle;
        nodes.coincident[node] = coincident ? 1 : 0;
        if (too_shallow && !coincident && end - begin > 256 + leaf_size)
            atomic_replace(too_shallow, 0, 1);
    }
};

// A tree that ran out of nodes or levels is still right, but could be slow.
struct CheckTree {
    CallState *call;
    const Generations *grown;
    bool has_all_nodes; // There is room for as many as any keys can make.

    NBOR_HD void operator()() const {
        if ((grown->overflowed && !has_all_nodes) || grown->too_shallow)
            call->passes({FaultKind::tree_overflow});
    }
};

// Says which of the optional arrays a tree has.
struct TreeArrays {
    bool extents, bodies;
    bool exact; // These two serve a search for nearest neighbors.
    bool kinds;
};

class CurveStore {
  public:
    explicit CurveStore(Pool &pool) : arrays_(pool), scratch_(pool) {}

    template <class Executor>
    void reserve(const Executor &executor, int32_t count, TreeArrays wanted, int32_t key_bits) {
        const int64_t n = padded(count);
        view_.count = count;
        carve(arrays_, [&](Carver &carver) {
            view_.order = carver.take<int32_t>(n);
            points_ = carver.take<CurvePoint>(count);
            view_.wraps = carver.take<Shift>(count);
            // The extra cache line keeps arrays of a round length out of each other's cache sets.
            for (float **array : {&view_.high.x, &view_.high.y, &view_.high.z, &view_.low.x,
                                  &view_.low.y, &view_.low.z})
                *array = Executor::queues ? nullptr : carver.take<float>(n + 16);
            view_.records = Executor::queues ? carver.take<CurveRecord>(n) : nullptr;
            view_.extents = wanted.extents ? carver.take<float>(n) : nullptr;
            view_.exact = wanted.exact ? carver.take<Exact>(count) : nullptr;
            view_.bodies = wanted.bodies ? carver.take<int32_t>(n) : nullptr;
            view_.splits.heights = carver.take<uint8_t>(n);
        });
        sort_ = KeySort::in(scratch_, executor, count, key_bits);
    }

    const CurveParticles &view() const { return view_; }

    // Returns the sorted keys, which last until the next call.
    template <class Executor>
    Keys fill(Executor &executor, CurveJob job, bool may_sort) {
        job.points = points_;
        job.sort = sort_;
        executor.run(each(view_.count, executor.own_form(LocateOnCurve{job})));
        const Sorted sorted = may_sort ? sort_.queue(executor, job.sorting) : Sorted{};
        executor.run(each(view_.count, StoreOnCurve{job, sorted}, job.storing));
        if (view_.bodies)
            executor.run(each(view_.count, StoreBodies{job.particles, view_}, job.storing));
        if (may_sort && job.forms_groups && (job.are_sparse || job.types || job.bodies))
            executor.run(each(view_.count, PartSparseRows{job, sorted.keys}, job.sorting));
        return sorted.keys;
    }

  private:
    Buffer<char> arrays_, scratch_;
    CurveParticles view_;
    CurvePoint *points_ = nullptr;
    KeySort sort_{};
};

class NodeStore {
  public:
    explicit NodeStore(Pool &pool) : arrays_(pool) {}

    template <class Executor>
    void reserve(const Executor &executor, int32_t capacity, int32_t roots, TreeArrays wanted) {
        carve(arrays_, [&](Carver &carver) {
            grower_.lay_out(carver, executor, capacity, roots);
            for (double **array : {&view_.low.x, &view_.low.y, &view_.low.z, &view_.high.x,
                                   &view_.high.y, &view_.high.z, &view_.extents})
                *array = carver.take<double>(capacity + 8);
            view_.branches = carver.take<uint8_t>(capacity);
            view_.bodies = wanted.bodies ? carver.take<int32_t>(capacity) : nullptr;
            view_.coincident = wanted.exact ? carver.take<uint8_t>(capacity) : nullptr;
            view_.kinds = wanted.kinds ? carver.take<KindRange>(capacity) : nullptr;
        });
        static_cast<Topology &>(view_) = grower_.nodes();
    }

    const TreeNodes &view() const { return view_; }
    TreeGrower &grower() { return grower_; }

  private:
    Buffer<char> arrays_;
    TreeGrower grower_;
    TreeNodes view_{};
};

} // namespace nbor
